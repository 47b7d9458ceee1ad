package hook

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/footprint"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/policy"
)

// MaxInput is the most bytes that one hook input may have.
const MaxInput = 64 << 20

// An input is what the client sends, in Claude Code's form. Keys that are not read here are ignored.
type input struct {
	name      string // of the event
	sessionID string
	agentID   string
	cwd       string
	useID     string      // of the tool call
	call      policy.Call // on the events of a tool call
	fields    map[string]gjson.Result

	// calls are all that the event's call amounts to, and call is the first. Only Copilot's can be several.
	calls   []policy.Call
	copilot bool   // the client is GitHub Copilot CLI
	content string // under Copilot, a digest that a call and its result have in common
}

// BadInput returns the error for a hook input that cannot be used.
func BadInput(cause error) error {
	return show.Hint(fmt.Errorf("the hook's input cannot be used: %w", cause),
		`the hook takes one JSON object from Claude Code on stdin; "hookpin explain" tries a call by hand`)
}

// parseInput reads a hook input.
func parseInput(data []byte) (in input, err error) {
	if len(data) > MaxInput {
		return in, fmt.Errorf("%w: the limit is %d MiB", files.ErrTooLarge, MaxInput>>20)
	}
	src := string(data) // a copy, so that no reply refers to the memory of the caller
	if err := strictjson.Check(src); err != nil {
		return in, err
	}
	in.fields, err = strictjson.Fields(gjson.Parse(src))
	if err != nil {
		return in, err
	}
	in.readFields()
	switch {
	case in.name == "":
		return in, errors.New("it has no hook_event_name")
	case isCall(in.name) && in.call.Tool == "":
		return in, errors.New("it has no tool_name")
	case isCall(in.name) && !in.fields["tool_input"].IsObject() && !in.isPatch():
		return in, errors.New("its tool_input is not an object")
	}
	return in, nil
}

// readCalls completes calls, and refuses a call that no rule could judge.
func (in *input) readCalls() error {
	var err error
	if in.copilot {
		err = in.readCopilotCall()
	}
	if !isCall(in.name) {
		return nil // the result is checked, whatever the call was
	}
	for _, call := range in.calls {
		err = cmp.Or(err, checkPath(call))
	}
	return err
}

// wholeInput returns the arguments for the log. For several calls that is the input as it came.
func (in *input) wholeInput() string {
	if len(in.calls) > 1 {
		return in.fields["tool_input"].Raw
	}
	return in.call.Input
}

// checkPath refuses a file tool without its path, which would pass every rule on paths.
// That is how the call of a client looks that has other names for the arguments.
func checkPath(call policy.Call) error {
	argument, required := footprint.PathArgument(call.Tool)
	if !required || strings.TrimSpace(gjson.Get(call.Input, argument).Str) != "" {
		return nil
	}
	return show.Hint(fmt.Errorf("the call of %s has no path: %s is missing, empty or not text", call.Tool, argument),
		"name the file; if the call did, this client is not one that hookpin can guard")
}

// skimInput reads what names the event and its call from an input that may be broken or cut short.
func skimInput(data []byte) input {
	in := input{fields: map[string]gjson.Result{}}
	keys := []string{
		"hook_event_name", "session_id", "agent_id", "cwd", "tool_use_id", "tool_name", "mcp_server",
		"timestamp", "transcript_path",
	}
	for _, key := range keys {
		in.fields[key] = gjson.GetBytes(data, key)
	}
	in.readFields()
	return in
}

func (in *input) readFields() {
	in.name = in.text("hook_event_name")
	in.sessionID = in.text("session_id")
	in.agentID = in.text("agent_id")
	in.cwd = in.text("cwd")
	in.useID = in.text("tool_use_id")
	in.call = policy.Call{
		Tool:   in.text("tool_name"),
		Input:  in.fields["tool_input"].Raw,
		Cwd:    in.cwd,
		Server: parseServer(in.fields["mcp_server"]),
	}
	// The Agent SDK can offer a server's tools under their bare names, and one may then be called "Read".
	isBare := in.call.Server.Name != "" && in.call.Tool != "" && !in.call.IsMCP()
	if isBare {
		in.call.Tool = claude.ToolName(in.call.Server.Name, in.call.Tool)
	}
	in.calls = []policy.Call{in.call}
	in.copilot = in.isFromCopilot()
}

func parseServer(object gjson.Result) policy.Server {
	server := policy.Server{Name: object.Get("name").Str, Source: object.Get("source").Str}
	if server.Source == "enterprise" {
		server.Source = claude.Managed
	}
	return server
}

// text returns a member of the input if it is a string.
func (in *input) text(key string) string { return in.fields[key].Str }
