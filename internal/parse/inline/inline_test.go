package inline

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestSedCommands(t *testing.T) {
	for script, want := range map[string]string{
		"s/[/]/b/gw out":    "s:b w:out ",
		"/w x/d;1r in\n$e":  "r:in e: ",
		":w;# w x\na text":  "a: text ",
		`\,w x,p;y/a/b/;s/`: "y:b s: ",
		"w":                 "",
	} {
		var got strings.Builder
		for command, operand := range SedCommands(script) {
			fmt.Fprintf(&got, "%c:%s ", command, operand)
		}
		if got.String() != want {
			t.Errorf("%q: got %q, want %q", script, got.String(), want)
		}
	}
}

func TestStrings(t *testing.T) {
	for _, c := range []struct {
		interpreter, code string
		want              []String
	}{
		{"python", "# 'x'\nopen(h / 'a' / 'b')", []String{{Text: "a"}, {Text: "b", Joined: true}}},
		{"python", "name == 'a'", []String{{Text: "a", Use: Harmless}}},
		{"node", "see `a`", []String{{Text: "a", Use: Markdown}}},
		{"perl", "x = `a`", []String{{Text: "a", Use: Command, Code: "a"}}},
		{"osascript", `do shell script "a \"b\""`, []String{{Text: `a "b"`, Use: Script}}},
	} {
		if got := slices.Collect(Strings(c.interpreter, c.code)); !slices.Equal(got, c.want) {
			t.Errorf("%q: got %+v, want %+v", c.code, got, c.want)
		}
	}
}

func TestAwkTokens(t *testing.T) {
	got := AwkTokens(`/a|b/ {print $1/2 >> "c d"} # e`)
	want := []string{"/a|b/", "{", "print", "$", "1", "/", "2", ">>", `"c d"`, "}", "# e"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStatements(t *testing.T) {
	got := fmt.Sprint(slices.Collect(Statements("\\c a\nSELECT 'b;c'; /* ; */ DROP TABLE \"d e\"; -- f")))
	if want := "[[select ?] [drop table d_e]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestVariables(t *testing.T) {
	for code, want := range map[string]string{
		`os.environ.get("A") + process.env.B`: "[A B] false",
		"print(dict(os.environ))":             "[] true",
		"env = 1":                             "[] false",
	} {
		if names, takesAll := Variables(code); fmt.Sprint(names, takesAll) != want {
			t.Errorf("%q: got %v %v, want %s", code, names, takesAll, want)
		}
	}
}
