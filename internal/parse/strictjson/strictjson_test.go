package strictjson

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

func TestParse(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	tests := map[string]struct{ src, cause string }{
		"at the depth limit":       {nested(MaxDepth), ""},
		"past the depth limit":     {nested(MaxDepth + 1), "nested"},
		"brackets in a string":     {`"\"` + strings.Repeat("[", 500) + `"`, ""},
		"depth after a backslash":  {`["\\",` + nested(MaxDepth) + `]`, "nested"},
		"empty":                    {" \n", "empty"},
		"cut":                      {`{"a":"b`, "cut short"},
		"cut at the opening quote": {`{"a":"`, "cut short"},
		"two values":               {`{}{}`, "not valid"},
	}
	for name, tt := range tests {
		_, err := Parse(tt.src)
		namesCause := err == nil || strings.Contains(err.Error(), tt.cause)
		if (err == nil) != (tt.cause == "") || !namesCause {
			t.Errorf("%s: got %v, want %q", name, err, tt.cause)
		}
	}
}

func TestCompactSize(t *testing.T) {
	if got, want := CompactSize("{ \"a b\" : [1,\n 2] }"), len(`{"a b":[1,2]}`); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestFieldsRefusesOneKeyInTwoSpellings(t *testing.T) {
	object, _ := Parse(`{"a":1,"\u0061":2}`)
	if _, err := Fields(object); err == nil {
		t.Error("no error")
	}
}

func TestWalk(t *testing.T) {
	var got []string
	for n := range Walk(gjson.Parse(`{"a": [1, {"b\u0041": "x\"]"}, []], "a": {}, "c": null}`)) {
		if !n.IsKey {
			got = append(got, fmt.Sprint(n.Keys, n.Text(), " ", n.Element))
		}
	}
	want := []string{
		`[a]1 true`, `[a bA]x"] false`, `[a]{"b\u0041": "x\"]"} true`, `[a][] true`,
		`[a][1, {"b\u0041": "x\"]"}, []] false`,
		`[a]{} false`, `[c]null false`, `[]{"a": [1, {"b\u0041": "x\"]"}, []], "a": {}, "c": null} false`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

// FuzzWalk holds the walk against encoding/json: the same texts are valid, and hold the same strings.
func FuzzWalk(f *testing.F) {
	for _, seed := range []string{`{"a":[1,"\\",{"b":"\u00e9\ud83d\ude00"}]}`, `"\ud800\u0041"`, ` -1e5 `, `[[],{}]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		if _, err := Parse(src); err != nil || !utf8.ValidString(src) {
			return
		}
		var got, want []string
		for n := range Walk(gjson.Parse(src)) {
			if n.IsString() {
				got = append(got, n.Text())
			}
		}
		decoder := json.NewDecoder(strings.NewReader(src))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			if s, ok := token.(string); ok {
				want = append(want, s)
			}
		}
		if !json.Valid([]byte(src)) || !slices.Equal(got, want) || CompactSize(src) < 1 {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestPrintedJSONKeepsItsValueAndCannotAct(t *testing.T) {
	const text = "\u009b2J \u202e\U000E0041 ##[error] ##vso[task] é # [a]\n::error::"
	const want = `"\u009b2J \u202e\udb40\udc41 ##\u005berror] ##vso\u005btask] é # [a]\n::error::"`
	var b strings.Builder
	if err := WriteIndented(&b, text); err != nil || b.String() != want+"\n" || gjson.Parse(want).Str != text {
		t.Errorf("got %s, %v", b.String(), err)
	}
}
