package jsonv

import (
	"strings"
	"testing"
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
		if (err == nil) != (tt.cause == "") || err != nil && !strings.Contains(err.Error(), tt.cause) {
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
