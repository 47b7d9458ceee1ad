package replay

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/invisible"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/strictjson"
)

// maxLineMiB is twice the hook's limit on input, since a line may hold a result twice.
const maxLineMiB = 128

// An event is a tool call in a transcript, or a change in the folders that the session may use.
type event struct {
	time time.Time
	file string
	line int

	id       string
	tool     string // empty if it is no call
	input    string // JSON
	cwd      string
	isReport bool // it is a subagent's call as its parent's transcript reports it

	addedFolder string // by /add-dir
	worktree    string // that Claude Code entered, from cwd
}

// A transcript reads one of Claude Code's session files, which has a JSON object on each line.
// The format is not documented. These types of line matter:
//
//   - "assistant": each "tool_use" block in message.content is a call.
//   - "progress": data.message is a subagent's line, without its cwd. The subagent's own file may have it too.
//   - "user" and "system": message.content, or content, is a string with the output of a command such as /add-dir.
//   - "worktree-state": worktreeSession has the worktreePath that was entered, and the originalCwd.
type transcript struct {
	path    string
	lines   *bufio.Scanner
	line    int     // the number of the last line read
	queue   []event // read and not yet taken
	damaged int     // how many lines were wanted and were not a JSON object
}

func newTranscript(path string, r io.Reader) *transcript {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineMiB<<20)
	return &transcript{path: path, lines: lines}
}

// nextWith returns the next line that holds one of texts and is an object, or io.EOF.
// A line without them is not parsed, so it never counts as damaged.
func (t *transcript) nextWith(texts ...string) (gjson.Result, error) {
	for t.lines.Scan() {
		t.line++
		line := t.lines.Text()
		if !spelling.Contains(line, texts...) {
			continue
		}
		object, err := strictjson.Parse(line)
		if err == nil && object.IsObject() {
			return object, nil
		}
		t.damaged++
	}
	if errors.Is(t.lines.Err(), bufio.ErrTooLong) {
		return gjson.Result{}, fmt.Errorf("%s:%d: the line is longer than %d MiB", t.path, t.line+1, maxLineMiB)
	}
	return gjson.Result{}, cmp.Or(t.lines.Err(), io.EOF)
}

// A head is what the first lines of a transcript say.
type head struct {
	began     time.Time
	folder    string // where the session was started; empty in an excerpt that does not name it
	sessionID string // a subagent's transcript has its parent's
}

// readHead returns io.EOF if nothing was said in the session.
func (t *transcript) readHead() (head, error) {
	var h head
	for {
		object, err := t.nextWith(`"`) // any object with a key
		if err != nil {
			return h, err
		}
		if h.began.IsZero() {
			h.began = timeOf(object)
		}
		h.folder = folderIn(object, "cwd")
		h.sessionID = strings.Clone(object.Get("sessionId").Str)
		if h.folder != "" || isFromModel(object) || isFromModel(object.Get("data.message")) {
			return h, nil
		}
	}
}

// folderIn returns the folder under a key, or "" if that is no absolute path.
func folderIn(object gjson.Result, key string) string { return absolute(object.Get(key).Str) }

func absolute(folder string) string {
	folder = slashed(folder)
	if !path.IsAbs(folder) && !fspath.HasDrive(folder) {
		return ""
	}
	// The folder is a slice of a line, and would keep all of that line in memory.
	return strings.Clone(path.Clean(folder))
}

func isFromModel(object gjson.Result) bool { return object.Get("type").Str == "assistant" }

// timeOf returns the time of a line, which is zero if it has none.
func timeOf(object gjson.Result) time.Time {
	t, _ := time.Parse(time.RFC3339, object.Get("timestamp").Str)
	return t
}

// fillQueue reads on until the queue holds an event or the file ends.
func (t *transcript) fillQueue() error {
	for len(t.queue) == 0 {
		object, err := t.nextWith(`"tool_use"`, `"worktree-state"`, addedFolderEnd)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		t.queueEvents(object)
	}
	return nil
}

// queueEvents queues the events in the line that was read last.
func (t *transcript) queueEvents(object gjson.Result) {
	e := event{time: timeOf(object), file: t.path, line: t.line, cwd: folderIn(object, "cwd")}
	switch object.Get("type").Str {
	case "assistant":
		t.queueCalls(object, e)
	case "progress":
		if inner := object.Get("data.message"); isFromModel(inner) {
			e.time = cmp.Or(timeOf(inner), e.time)
			e.isReport = true
			t.queueCalls(inner, e)
		}
	case "user", "system":
		e.addedFolder = addedFolder(cmp.Or(object.Get("message.content").Str, object.Get("content").Str))
		t.queue = append(t.queue, e)
	case "worktree-state":
		e.worktree = folderIn(object, "worktreeSession.worktreePath")
		e.cwd = folderIn(object, "worktreeSession.originalCwd")
		t.queue = append(t.queue, e)
	}
}

// queueCalls queues the calls in a line of the model's, each as a copy of e.
func (t *transcript) queueCalls(object gjson.Result, e event) {
	for _, block := range object.Get("message.content").ForEach {
		e.tool = block.Get("name").Str
		if block.Get("type").Str != "tool_use" || e.tool == "" {
			continue
		}
		if e.tool == "Task" {
			e.tool = "Agent" // the name under which hooks see this tool
		}
		e.id = strings.Clone(block.Get("id").Str)
		e.input = cmp.Or(block.Get("input").Raw, "{}")
		t.queue = append(t.queue, e)
	}
}

// When /add-dir succeeds, it prints the folder, in bold, between these.
const (
	addedFolderStart = "<local-command-stdout>Added "
	addedFolderEnd   = " as a working directory"
)

// addedFolder returns the folder that a command's output says was added, or "".
func addedFolder(output string) string {
	rest, isOutput := strings.CutPrefix(invisible.StripEscapes(output), addedFolderStart)
	folder, _, wasAdded := strings.Cut(rest, addedFolderEnd)
	if !isOutput || !wasAdded {
		return ""
	}
	return absolute(folder)
}

// take removes the first event from the queue, which must not be empty.
func (t *transcript) take() event {
	first := t.queue[0]
	t.queue = t.queue[1:]
	return first
}
