package replay

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hookpin/internal/parse/strictjson"
)

// maxLineMiB is twice the hook's limit on input, since a line may hold a result twice.
const maxLineMiB = 128

// A toolUse is one tool call in a transcript.
type toolUse struct {
	id    string
	tool  string
	input string // JSON
	cwd   string
	time  time.Time
	file  string
	line  int
}

// A transcript reads one of Claude Code's session files, which has a JSON object on each line.
// The format is not documented. A call is a "tool_use" block in the
// message.content of a line whose type is "assistant".
type transcript struct {
	path    string
	lines   *bufio.Scanner
	line    int       // the number of the last line read
	queue   []toolUse // read and not yet taken
	damaged int       // how many lines were wanted and were not a JSON object
}

func newTranscript(path string, r io.Reader) *transcript {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineMiB<<20)
	return &transcript{path: path, lines: lines}
}

// nextWith returns the next line that holds text and is an object, or io.EOF.
// A line without the text is not parsed, so it never counts as damaged.
func (t *transcript) nextWith(text string) (gjson.Result, error) {
	for t.lines.Scan() {
		t.line++
		line := t.lines.Text()
		if !strings.Contains(line, text) {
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

// head returns when and in which folder the session began, or io.EOF if
// nothing was said in it. The folder is empty in an excerpt that does not name it.
func (t *transcript) head() (began time.Time, folder string, err error) {
	for {
		object, err := t.nextWith(`"`) // any object with a key
		if err != nil {
			return began, "", err
		}
		if began.IsZero() {
			began = timeOf(object)
		}
		// The folder is a slice of the line, and would keep all of that line in memory.
		folder = strings.Clone(object.Get("cwd").Str)
		if folder != "" || isFromModel(object) {
			return began, folder, nil
		}
	}
}

func isFromModel(object gjson.Result) bool { return object.Get("type").Str == "assistant" }

// timeOf returns the time of a line, which is zero if it has none.
func timeOf(object gjson.Result) time.Time {
	t, _ := time.Parse(time.RFC3339, object.Get("timestamp").Str)
	return t
}

// fillQueue reads on until the queue holds a call or the file ends.
func (t *transcript) fillQueue() error {
	for len(t.queue) == 0 {
		object, err := t.nextWith(`"tool_use"`)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if isFromModel(object) {
			t.queueUses(object)
		}
	}
	return nil
}

// queueUses queues the calls in the line that was read last.
func (t *transcript) queueUses(object gjson.Result) {
	cwd := object.Get("cwd").Str
	when := timeOf(object)
	for _, block := range object.Get("message.content").ForEach {
		tool := block.Get("name").Str
		if block.Get("type").Str != "tool_use" || tool == "" {
			continue
		}
		if tool == "Task" {
			tool = "Agent" // the name under which hooks see this tool
		}
		t.queue = append(t.queue, toolUse{
			id:    block.Get("id").Str,
			tool:  tool,
			input: cmp.Or(block.Get("input").Raw, "{}"),
			cwd:   cwd,
			time:  when,
			file:  t.path,
			line:  t.line,
		})
	}
}

// take removes the first call from the queue, which must not be empty.
func (t *transcript) take() toolUse {
	first := t.queue[0]
	t.queue = t.queue[1:]
	return first
}
