package hook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
)

// withheld is what the model reads in place of a result that could not be checked.
const withheld = "hookpin withheld this result, because it could not check it. The call has run. " +
	"Ask the tool for less, or for a simpler form."

// emptyResults are the results of Claude Code's own tools with nothing in them but TEXT.
// The client ignores a replacement that does not have the tool's own shape, and sends the original.
var emptyResults = []struct{ tools, result string }{
	{"Bash PowerShell", `{"stdout":TEXT,"stderr":"","interrupted":false}`},
	{"Read", `{"type":"text","file":{"filePath":"","content":TEXT,"numLines":1,"startLine":1,"totalLines":1}}`},
	{"Grep", `{"mode":"content","numFiles":0,"filenames":[],"content":TEXT,"numLines":1}`},
	{"Glob", `{"durationMs":0,"numFiles":1,"filenames":[TEXT],"truncated":false}`},
	{"WebFetch", `{"bytes":0,"code":200,"codeText":"OK","result":TEXT,"durationMs":0,"url":""}`},
	{"WebSearch", `{"query":"","results":[TEXT],"durationSeconds":0}`},
	{"ReadMcpResourceTool", `{"contents":[{"uri":"","text":TEXT}]}`},
}

// Abandon returns the reply to an input that the hook could not finish, of which data may be only the start.
// It blocks a call, holds a prompt and withholds a result. It reads no file, so it cannot hang.
func Abandon(data []byte, cause error) Reply {
	in := skimInput(data)
	reply := Failure(cause)
	reply.Event = cmp.Or(in.name, reply.Event)
	reply.copilot = in.copilot
	if in.name != audit.EventResult {
		return reply
	}
	reply.Result = in.emptyResult() // blocking would still show the result to the model
	notice := "the result of " + show.Line(in.call.Tool) + " was withheld, because it could not be checked: "
	if reply.Result == "" {
		reply.Result = blanked(gjson.GetBytes(data, "tool_response").Raw)
		reply.Stop = true // the client may not take that replacement
		notice = "the turn was stopped, because the result of " + show.Line(in.call.Tool) + " could not be checked. " +
			"Your next prompt may send it, unless you /clear or /rewind: "
	}
	reply.Notices = []string{notice + cause.Error()}
	return reply
}

// LogAbandoned writes the audit line for an input that was answered by Abandon, if the state folder can be found.
func LogAbandoned(data []byte, options Options) {
	e := &event{input: skimInput(data), options: options}
	e.logFailure()
}

// emptyResult returns "" for a tool whose shape is not known.
func (in *input) emptyResult() string {
	text := strictjson.Quote(withheld)
	if in.call.IsMCP() || in.copilot {
		return text
	}
	for _, empty := range emptyResults {
		if slices.Contains(strings.Fields(empty.tools), in.call.Tool) {
			return strings.Replace(empty.result, "TEXT", text, 1)
		}
	}
	return ""
}

// blanked returns a result with its shape but without its texts, or "" if it cannot be read.
// A short word stays, since it may be one of the few that the client takes there, such as "completed".
func blanked(result string) string {
	const longestWord = 16
	if strictjson.Check(result) != nil {
		return ""
	}
	var edits []strictjson.Edit
	for n := range strictjson.Walk(gjson.Parse(result)) {
		isWord := len(n.Str) <= longestWord && strings.Trim(n.Str, "abcdefghijklmnopqrstuvwxyz_") == ""
		if n.IsString() && !n.IsKey && !isWord {
			edits = append(edits, strictjson.Edit{Old: n.Result, New: `"[withheld by hookpin]"`})
		}
	}
	return strictjson.Edited(result, edits)
}
