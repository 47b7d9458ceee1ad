package jsonedit

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAddFollowsTheLayout(t *testing.T) {
	for _, tc := range []struct{ name, src, want string }{
		{"tabs", "{\n\t\"a\": 1\n}", "{\n\t\"a\": 1,\n\t\"k\": [\n\t\t2\n\t]\n}"},
		{
			"BOM and CRLF",
			"\ufeff{\r\n    \"a\": 1\r\n}\r\n",
			"\ufeff{\r\n    \"a\": 1,\r\n    \"k\": [\r\n        2\r\n    ]\r\n}\r\n",
		},
		{"one line", `{"a":1,"b":9007199254740993}`, `{"a":1,"b":9007199254740993,"k": [2]}`},
		{"empty", "{}\n", "{\n  \"k\": [\n    2\n  ]\n\n}\n"},
	} {
		d, err := Parse(tc.src)
		if err != nil {
			t.Fatal(err)
		}
		d.Add("k", "[2]")
		if d.String() != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, d, tc.want)
		}
	}
}

func TestTheLastOfEqualKeysIsEdited(t *testing.T) {
	d, _ := Parse(`{"a": 1, "\u0061": 2}`)
	d.Replace("3", "a")
	if d.String() != `{"a": 1, "\u0061": 3}` {
		t.Errorf("got %s", d)
	}
}

func TestRemoveTellsAddedFromEmpty(t *testing.T) {
	d, _ := Parse(`{"empty": []}`)
	d.Add("", "1", "empty")
	d.Add("added", "[1]")
	emptyIsVacant := d.Remove("empty", "0")
	addedIsVacant := d.Remove("added", "0")
	missingIsVacant := d.Remove("missing", "0")
	if emptyIsVacant || !addedIsVacant || missingIsVacant {
		t.Errorf("wrong answer on the way to %s", d)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, src := range []string{"", "[]", `{"a": 1,}`, "{} // note", "\xff\xfe{\x00}\x00"} {
		if _, err := Parse(src); err == nil {
			t.Errorf("%q was accepted", src)
		}
	}
}

func TestRemoveRestoresTheBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		gap := func() string {
			return rapid.SampledFrom([]string{"", " ", "\n", "\n  ", "\r\n\t", "\n\n", "  "}).Draw(t, "gap")
		}
		list := func(items []string) string {
			for i := range items {
				items[i] = gap() + items[i] + gap()
			}
			return strings.Join(items, ",") + gap()
		}
		n := rapid.IntRange(0, 3).Draw(t, "n")
		array := "[" + list([]string{`"x"`, "1e2", "null"}[:n]) + "]"
		object := "{" + list([]string{`"p":true`, `"q" : "}"`, `"r":{}`}[:n]) + "}"
		src := gap() + "{" + list([]string{`"array":` + gap() + array, `"object":` + object}) + "}" + gap()

		d, err := Parse(src)
		if err != nil {
			t.Fatal(err)
		}
		d.Add("k", `{"a":[1]}`, "object")
		d.Add("k", `"<&>"`)
		undo := [][]string{{"k"}, {"object", "k"}, {"array", "0"}, {"array", "0"}}
		if rapid.Bool().Draw(t, "prepend") {
			d.Prepend([]string{"1", "2"}, "array")
		} else {
			d.Add("", "{}", "array")
			undo = append(undo[:2], []string{"array", strconv.Itoa(n)})
		}
		if !json.Valid([]byte(d.String())) || d.Get("object", "k", "a", "0").Raw != "1" {
			t.Fatalf("edited to %q", d)
		}
		for _, path := range undo {
			vacant := d.Remove(path...)
			if vacant {
				t.Fatalf("%v: a container that was there is called vacant", path)
			}
		}
		if d.String() != src {
			t.Fatalf("got %q, want %q", d, src)
		}
	})
}
