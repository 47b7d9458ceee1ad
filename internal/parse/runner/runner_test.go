package runner

import (
	"strings"
	"testing"
)

// lineOf splits a command line at spaces. "·" stands for a space within a word.
func lineOf(text string) (line []string) {
	for word := range strings.FieldsSeq(text) {
		line = append(line, strings.ReplaceAll(word, "·", " "))
	}
	return line
}

func TestFind(t *testing.T) {
	for _, tt := range []struct {
		line, name, marked, override string // marked is the line with a + before each spec that may be changed
	}{
		{"node server.js", "", "node server.js", ""},
		{"npx -y a@latest --before x", "npx", "npx -y +a@latest --before x", ""},
		{"/opt/node/bin/npx --registry r a", "npx", "/opt/node/bin/npx --registry r +a", ""},
		{"npx -p a --package=b c", "npx", "npx -p +a --package=+b c", ""},
		{"npm --yes exec -- a", "npm exec", "npm --yes exec -- +a", ""},
		{"env A=1 npx -p a -c a·--b", "npx", "env A=1 npx -p +a -c a·--b", ""},
		{"cmd /d /c npx.cmd a", "npx", "cmd /d /c npx.cmd +a", ""},
		{`cmd /c C:\Program·Files\npx.cmd a`, "npx", `cmd /c C:\Program·Files\npx.cmd +a`, ""},
		{"bash -lc cd·x·&&·npx·-y·a@1 name", "npx", "bash -lc cd·x·&&·npx·-y·+a@1 name", ""},
		{"sh -c cd·a;npx·a", "npx", "sh -c cd·a;npx·a", ""},
		{"npx --unknown value a", "npx", "npx --unknown value a", ""},
		{"npx --no-install a", "npx", "npx --no-install a", ""},
		{"npx --before 2030-01-01 a", "npx", "npx --before 2030-01-01 +a", "--before"},
		{"uv --directory d tool run -q a", "uv tool run", "uv --directory d tool run -q +a", ""},
		{"uvx --exclude-newer=P7D --from a b", "uvx", "uvx --exclude-newer=P7D --from +a b", "--exclude-newer"},
		{"docker run -i -e A image npx a", "docker run", "docker run -i -e A +image npx a", ""},
		{"uv run a.py", "", "uv run a.py", ""},
		{"npm", "", "npm", ""},
		{"npx -p", "npx", "npx -p", ""},
	} {
		c := Find(lineOf(tt.line))
		marked := strings.Join(c.WithSpecs(func(spec string) string { return "+" + spec }), "|")
		if c.Name != tt.name || marked != strings.Join(lineOf(tt.marked), "|") || c.Override != tt.override {
			t.Errorf("%s: got %q, %s, %q", tt.line, c.Name, marked, c.Override)
		}
	}
}

func TestWithProgram(t *testing.T) {
	for line, want := range map[string]string{
		"uvx a@latest --port 1":         "uvx --from a@latest python",
		"env A=1 uvx --from a -- b x":   "env A=1 uvx --from a python",
		"uv tool run --index url a":     "uv tool run --index url --from a python",
		"uvx --unknown-option value a":  "",
		"sh -c export·UV_INDEX=x;uvx·a": "",
	} {
		if got := strings.Join(Find(lineOf(line)).WithProgram("python"), " "); got != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestUsesFindsARunnerBehindAnother(t *testing.T) {
	if c := Find(lineOf("npx gateway --stdio uvx·a")); !c.Uses(NPM) || !c.Uses(UV) {
		t.Error("a runner was missed")
	}
	if Find(lineOf("npx uv-helper")).Uses(UV) {
		t.Error("a package was taken for uv")
	}
}

func TestPackageName(t *testing.T) {
	for spec, want := range map[string]string{
		"a": "a", "a@latest": "a", "@scope/a@^1.2": "@scope/a", "a[extra]==1.0": "a", "a>=1": "a",
		"": "", "@": "", ".": "", "./a": "", "a.tgz": "", "owner/repository": "", "github:o/r": "", "a@npm:b": "",
		"git+https://example.com/a": "", "${NAME}": "", "a @ https://example.com/a": "",
	} {
		if got := PackageName(spec); got != want {
			t.Errorf("%q: got %q", spec, got)
		}
	}
}

// FuzzFind shows that no line makes it panic, and that a rewrite changes nothing but the specs.
func FuzzFind(f *testing.F) {
	f.Add("sh -c npx·-p·a·--package=b·c")
	f.Add("uv -q tool run --from")
	f.Fuzz(func(t *testing.T, text string) {
		line := lineOf(text)
		c := Find(line)
		c.Uses(UV)
		c.WithProgram("python")
		c.WithArguments("--help")
		same := c.WithSpecs(func(spec string) string { PackageName(spec); return spec })
		if strings.Join(same, "|") != strings.Join(line, "|") {
			t.Errorf("%q became %q", line, same)
		}
	})
}
