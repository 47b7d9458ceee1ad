package mcp

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
)

// Each frame is followed by what it is read as: the method, "result", "error" or "refused".
var frames = [][2]string{
	{`{"jsonrpc":"2.0","id":1,"method":"ping"}`, "ping"},
	{`{"id":1,"\u006dethod":"tools\/l\u0069st"}`, "tools/list"},
	{`{"id":1,"result":{},"error":null}`, "result"},
	{`{"id":null,"error":{}}`, "error"},
	{"{\"method\":\"a\",\"params\":\r{\"id\":1,\"result\":{}}\n}", "a"},
	{`[{"method":"a"},{"id":1,"result":{}},[{"method":"b"}],7]`, "a result refused refused"},
	{`[]`, ""},
	{`{"id":1,"id":2,"result":{}}`, "refused"},
	{`{"id":1,"result":{},"r\u0065sult":{}}`, "refused"},
	{`{"id":1,"result":{},"Result":{}}`, "refused"},
	{`{"id":1,"method":"a","reſult":{}}`, "refused"},
	{`{"method":"a","__proto__":{"id":1,"result":{}}}`, "refused"},
	{`{"id":1,"method":"a","result":{}}`, "refused"},
	{`{"id":1,"result":{},"error":{}}`, "refused"},
	{`{"id":[1],"result":{}}`, "refused"},
	{`{"id":true,"result":{}}`, "refused"},
	{`{"id":1,"method":["tools/call"]}`, "refused"},
	{`{"method":"a"}{"id":1,"result":{}}`, "refused"},
	{"\ufeff" + `{"id":1,"result":{}}`, "refused"},
	{`{"id":1,"result":{}`, "refused"},
	{`listening on stdio`, "refused"},
}

func TestParse(t *testing.T) {
	for _, c := range frames {
		var got []string
		for _, m := range Parse(c[0]) {
			switch {
			case m.Err != nil:
				got = append(got, "refused")
			case m.Result.Exists():
				got = append(got, "result")
			case m.Error.Exists():
				got = append(got, "error")
			default:
				got = append(got, m.Method)
			}
		}
		if strings.Join(got, " ") != c[1] {
			t.Errorf("%s is read as %q, want %q", c[0], got, c[1])
		}
	}
}

func TestLineLimit(t *testing.T) {
	longest := strings.Repeat("x", MaxMessage)
	lines := NewLineReader(io.MultiReader(strings.NewReader(longest), strings.NewReader("\r\n\n"), strings.NewReader(longest), strings.NewReader("x\n")))
	if line, err := lines.Next(); err != nil || len(line) != MaxMessage {
		t.Errorf("at the limit: %d bytes, %v", len(line), err)
	}
	if _, err := lines.Next(); !errors.Is(err, errTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}

// FuzzMessages holds the reader to encoding/json, which takes the last of two
// keys, in any letter case: what is accepted must mean the same to both.
func FuzzMessages(f *testing.F) {
	for _, c := range frames {
		f.Add(c[0] + "\n" + c[0])
	}
	f.Fuzz(func(t *testing.T, stream string) {
		for lines := NewLineReader(strings.NewReader(stream)); ; {
			line, err := lines.Next()
			if err != nil {
				return
			}
			for _, m := range Parse(line) {
				if m.Err == nil {
					checkAgreement(t, m)
				}
			}
		}
	})
}

func checkAgreement(t *testing.T, m Message) {
	t.Helper()
	var other struct {
		Method                    string
		ID, Params, Result, Error json.RawMessage
	}
	if err := json.Unmarshal([]byte(m.Raw), &other); err != nil || strings.ContainsAny(m.Raw, "\r\n") {
		t.Fatalf("%q is not one line of JSON: %v", m.Raw, err)
	}
	ascii := func(s string) bool { return !strings.ContainsFunc(s, func(r rune) bool { return r > 127 }) }
	if m.Method != other.Method && (ascii(m.Method) || ascii(other.Method)) {
		t.Errorf("%q has the method %q, not %q", m.Raw, other.Method, m.Method)
	}
	for i, ours := range []string{m.ID.Raw, m.Params.Raw, m.Result.Raw, m.Error.Raw} {
		if theirs := string([]json.RawMessage{other.ID, other.Params, other.Result, other.Error}[i]); ours != theirs && theirs+ours != "null" {
			t.Errorf("%q has %q, not %q", m.Raw, theirs, ours)
		}
	}
}
