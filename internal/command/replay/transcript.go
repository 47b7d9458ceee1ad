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

// maxLine is twice the hook's limit on input, since a line may hold a result twice.
const maxLine = 128 << 20

// A use is one tool call in a transcript.
type use struct {
	id, tool, input, cwd string
	time                 time.Time
	file                 string
	line                 int
}

// A transcript reads one of Claude Code's session files, a JSON object a line.
// The format is not documented. A call is a "tool_use" block in the
// message.content of a line whose type is "assistant".
type transcript struct {
	path    string
	lines   *bufio.Scanner
	line    int
	queue   []use // read and not yet taken
	damaged int
}

func newTranscript(path string, r io.Reader) *transcript {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	return &transcript{path: path, lines: lines}
}

// next returns the next line that holds the text marker, as an object.
func (t *transcript) next(marker string) (gjson.Result, error) {
	for t.lines.Scan() {
		t.line++
		if line := t.lines.Text(); strings.Contains(line, marker) {
			if object, err := strictjson.Parse(line); err == nil && object.IsObject() {
				return object, nil
			}
			t.damaged++
		}
	}
	if errors.Is(t.lines.Err(), bufio.ErrTooLong) {
		return gjson.Result{}, fmt.Errorf("%s:%d: the line is longer than %d MiB", t.path, t.line+1, maxLine>>20)
	}
	return gjson.Result{}, cmp.Or(t.lines.Err(), io.EOF)
}

// head returns when and in which folder the session began, or io.EOF if
// nothing was said in it. The folder is empty in an excerpt that does not name it.
func (t *transcript) head() (began time.Time, folder string, err error) {
	for folder == "" {
		object, err := t.next(`"`)
		if err != nil {
			return began, "", err
		}
		if began.IsZero() {
			began = timeOf(object)
		}
		if folder = strings.Clone(object.Get("cwd").Str); object.Get("type").Str == "assistant" {
			break
		}
	}
	return began, folder, nil
}

func timeOf(object gjson.Result) time.Time {
	t, _ := time.Parse(time.RFC3339, object.Get("timestamp").Str)
	return t
}

// fill reads on until queue holds a call or the file ends.
func (t *transcript) fill() error {
	for len(t.queue) == 0 {
		object, err := t.next(`"tool_use"`)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if object.Get("type").Str != "assistant" {
			continue
		}
		u := use{cwd: object.Get("cwd").Str, time: timeOf(object), file: t.path, line: t.line}
		for _, block := range object.Get("message.content").ForEach {
			if u.id, u.tool = block.Get("id").Str, block.Get("name").Str; block.Get("type").Str != "tool_use" || u.tool == "" {
				continue
			}
			if u.tool == "Task" {
				u.tool = "Agent" // as the hook is told
			}
			u.input = cmp.Or(block.Get("input").Raw, "{}")
			t.queue = append(t.queue, u)
		}
	}
	return nil
}
