package tomledit

import (
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"pgregory.net/rapid"
)

// Each layout is the document after "x" was added to path.w.allow. What was added stands between « and ».
var layouts = map[string]string{
	"one line":               "[path.w]\nallow = ['a'«, \"x\"»] # why\n",
	"one line, comma":        "[path.w]\nallow = [ 'a'«, \"x\"», ]\n",
	"empty":                  "[path.w]\nallow = [«\"x\"»]\n",
	"lines":                  "[path.w]\nallow = [\n\t'a', # ]\n\t# 'b',\n«\t\"x\",\n»]\n",
	"lines, no comma":        "[path.w]\nallow = [\n    'a'«,» # one, two\n«    \"x\"\n»  ]\n",
	"lines, empty":           "[path.w]\nallow = [\n  # none\n«  \"x\",\n»]\n",
	"lines, bracket hugs":    "[path.w]\nallow = ['a',\n         'b'«, \"x\"»]\n",
	"lines, first one hugs":  "[path.w]\nallow = ['a',\n«  \"x\",\n»]\n",
	"CRLF":                   "[path.w]\r\nallow = [\r\n  'a',\r\n«  \"x\",\r\n»]\r\n",
	"dotted":                 "path.w.allow = ['a'«, \"x\"»]\n[tools]\nallow = []\n",
	"quoted":                 "[ \"path\" . 'w' ]\n\"al\\u006cow\" = ['a'«, \"x\"»]\n",
	"inline":                 "[path]\nw = { allow = ['a'«, \"x\"»], max = 1 }\n",
	"no key":                 "[path.w]\n  deny = [\n  'a',\n  ] # why\n«  allow = [\"x\"]\n»\n# next\n[url.u]\n",
	"no key, CRLF":           "[path.w]\r\nmax = 1 # why\r\n«allow = [\"x\"]\r\n»",
	"no key, no newline":     "[path.w]\nmax = 1 # why«\nallow = [\"x\"]\n»",
	"no key, empty table":    "[path.w] # why\n«allow = [\"x\"]\n»[url.u]\n",
	"no key, dotted":         "[path]\nw.max = 1\n«w.allow = [\"x\"]\n»v.max = 2\n",
	"no key, inline":         "path.w = { max = 1«, allow = [\"x\"]» }\n",
	"no key, empty inline":   "path.w = {«allow = [\"x\"]»}\n",
	"no table":               "version = 1\n«\n[path.w]\nallow = [\"x\"]\n»",
	"no table, no newline":   "a = 1\r\n# end«\r\n\r\n[path.w]\r\nallow = [\"x\"]\r\n»",
	"no table, inline above": "path = { v = { max = 1 }«, w.allow = [\"x\"]» }\n",
	"no table, dotted above": "path.v.max = 1\n\n«[path.w]\nallow = [\"x\"]\n»",
	"byte order mark":        "\ufeff[path.w]\nallow = [«\"x\"»]",
	"only a mark":            "\xff\xfe«\n\n[path.w]\nallow = [\"x\"]\n»",
	"nothing":                "«[path.w]\nallow = [\"x\"]\n»",
	"look-alikes": "a = \"\"\"\n[path.w]\nallow = [\\\"\"\"]\"\"\"\"\nb = '''\\'''\n" +
		"# [path.w]\n['path.w']\nallow = []\n" +
		"[[t.after]]\nat = 2020-01-01 10:00:00Z\nin = [{ path = { w = 1 } }]\n«\n[path.w]\nallow = [\"x\"]\n»",
}

var keys = []string{"path", "w", "allow"}

func beforeAndAfter(layout string) (before, after string) {
	for part := range strings.SplitSeq(layout, "»") {
		kept, added, _ := strings.Cut(part, "«")
		before += kept
		after += kept + added
	}
	return before, after
}

func TestAppendKeepsTheLayout(t *testing.T) {
	for name, layout := range layouts {
		before, want := beforeAndAfter(layout)
		if got, err := Append(before, keys, "x"); got != want {
			t.Errorf("%s: got %q, %v\nwant %q", name, got, err, want)
		}
	}
}

func TestAppendRefusesWhatIsNoList(t *testing.T) {
	for _, text := range []string{"[path.w]\nallow = 'a'", "path = 1", "[[path.w]]", "[path.w.allow]", "[path"} {
		if got, err := Append(text, keys, "x"); err == nil {
			t.Errorf("%q became %q", text, got)
		}
	}
}

// Append checks its own result, so it is enough that it never refuses.
func TestAnyEntriesGoIntoAnyLayout(t *testing.T) {
	for _, layout := range layouts {
		rapid.Check(t, func(t *rapid.T) {
			text, _ := beforeAndAfter(layout)
			for range 3 {
				name := rapid.SampledFrom([]string{"w", "v", "a.b", `it's "é"`}).Draw(t, "name")
				list := rapid.SampledFrom([]string{"allow", "deny"}).Draw(t, "list")
				edited, err := Append(text, []string{"path", name, list}, rapid.String().Draw(t, "entry"))
				if err != nil || !keepsEveryByte(text, edited) {
					t.Fatalf("%q became %q, %v", text, edited, err)
				}
				text = edited
			}
		})
	}
}

func keepsEveryByte(before, after string) bool {
	for i := range len(after) {
		if before != "" && before[0] == after[i] {
			before = before[1:]
		}
	}
	return before == ""
}

func FuzzAppend(f *testing.F) {
	for _, layout := range layouts {
		before, _ := beforeAndAfter(layout)
		f.Add(before)
	}
	f.Fuzz(func(t *testing.T, text string) {
		edited, err := Append(text, keys, "x")
		if err != nil {
			return
		}
		meta, err := toml.Decode(edited, new(struct{}))
		if err != nil || !meta.IsDefined(keys...) || !keepsEveryByte(text, edited) {
			t.Errorf("%q became %q, %v", text, edited, err)
		}
	})
}

func TestSeveralEntriesAreAddedAsOneAfterAnother(t *testing.T) {
	keys := []string{"t", "list"}
	for _, text := range []string{
		"", "[t]\n", "t = {}\n", "[t]\nlist = ['x']\n", "[t]\nlist = [\n]\n",
		"[t]\r\nlist = [\r\n\t'x',\r\n]\r\n", "[t]\nlist = [\n    'x' # why\n]\n",
	} {
		first, _ := Append(text, keys, "a")
		want, _ := Append(first, keys, "b")
		if got, err := Append(text, keys, "a", "b"); got != want || err != nil {
			t.Errorf("%q: got %q and %v, want %q", text, got, err, want)
		}
	}
}
