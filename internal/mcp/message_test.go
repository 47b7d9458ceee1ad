package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode"

	"github.com/tidwall/gjson"
)

// readAs has for each message of the frame its method, "result", "error" or "refused".
var frames = []struct{ text, readAs string }{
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
	{"\ufeff" + `{"id":1,"result":{}}`, "result"},
	{`{"id":1,"result":{}`, "refused"},
	{`listening on stdio`, "refused"},
}

func TestParse(t *testing.T) {
	for _, c := range frames {
		var got []string
		for _, m := range Parse(c.text) {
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
		if strings.Join(got, " ") != c.readAs {
			t.Errorf("%s is read as %q, want %q", c.text, got, c.readAs)
		}
	}
}

func TestLineLimit(t *testing.T) {
	longest := strings.Repeat("x", maxMessage)
	lines := NewLineReader(io.MultiReader(
		strings.NewReader(longest), strings.NewReader("\r\n\n"),
		strings.NewReader(longest), strings.NewReader("x\n"),
	))
	line, err := lines.Next()
	if err != nil || len(line) != maxMessage {
		t.Errorf("at the limit: %d bytes, %v", len(line), err)
	}
	_, err = lines.Next()
	if !errors.Is(err, errTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
	if limit := fmt.Sprintf(" %d MiB", maxMessage>>20); !strings.HasSuffix(errTooLarge.Error(), limit) {
		t.Errorf("%q does not name the limit of%s", errTooLarge, limit)
	}
}

func TestInstructionsKeepTheEscapeAfterHalfASurrogatePair(t *testing.T) {
	opening, err := ReadOpening(gjson.Parse(`{"instructions":"\ud800\u0041"}`))
	if err != nil || opening.Instructions != "\ufffdA" {
		t.Errorf("got %q, %v", opening.Instructions, err)
	}
}

// FuzzMessages holds the reader to encoding/json, which takes the last of two
// keys, in any letter case: what is accepted must mean the same to both.
func FuzzMessages(f *testing.F) {
	for _, c := range frames {
		f.Add(c.text + "\n" + c.text)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		lines := NewLineReader(strings.NewReader(stream))
		for {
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
	isASCII := func(s string) bool {
		return !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
	}
	// The readers replace invalid UTF-8 differently, which cannot make a method of the protocol.
	mustAgree := isASCII(m.Method) || isASCII(other.Method)
	if mustAgree && m.Method != other.Method {
		t.Errorf("%q has the method %q, not %q", m.Raw, other.Method, m.Method)
	}
	for _, member := range []struct{ ours, theirs string }{
		{m.ID.Raw, string(other.ID)},
		{m.Params.Raw, string(other.Params)},
		{m.Result.Raw, string(other.Result)},
		{m.Error.Raw, string(other.Error)},
	} {
		isNullAndAbsent := member.ours+member.theirs == "null"
		if member.ours != member.theirs && !isNullAndAbsent {
			t.Errorf("%q has %q, not %q", m.Raw, member.theirs, member.ours)
		}
	}
}
