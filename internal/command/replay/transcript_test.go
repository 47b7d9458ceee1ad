package replay

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func FuzzTranscript(f *testing.F) {
	f.Add(`{"type":"assistant","cwd":"/p","timestamp":"2027-01-02T03:04:05Z","message":{"content":` +
		`[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"ls"}}]}}`)
	f.Fuzz(func(t *testing.T, content string) {
		tr := newTranscript("", strings.NewReader(content))
		for {
			err := tr.fillQueue()
			if err != nil || len(tr.queue) == 0 {
				return
			}
			u := tr.take()
			isBadCall := u.tool != "" && !gjson.Valid(u.input)
			if isBadCall || u.line < 1 {
				t.Fatalf("read %+v", u)
			}
		}
	})
}
