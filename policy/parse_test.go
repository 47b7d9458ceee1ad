package policy_test

import (
	"errors"
	"strings"
	"testing"

	"hookpin/policy"
)

func TestParseErrors(t *testing.T) {
	const v = "version = 1\n"
	tests := []struct{ name, source, want string }{
		{"no version", "[tools]\n", `p.toml:1: the version is missing`},
		{"newer version", "version = 2\n[future]\n", "p.toml:1: unknown version 2\nhint: this hookpin reads version 1"},
		{"CR line ends", "version = 1\r[tools]\r", "with LF or CRLF line ends"},
		{"no-break space", "version =\u00a01\n", "that is a no-break space"},
		{"syntax", v + "\n[tools]\nallow = [\"a\" \"b\"]\n", "p.toml:4: "},
		{
			"unknown key", v + "[recipient.company]\ntools = [\"a\"]\nalow = []\n",
			"p.toml:4: recipient.company: unknown key \"alow\"\nhint: did you mean \"allow\"?",
		},
		{"wrongly cased key", v + "[tools]\nallow = []\nAllow = []\n", `p.toml:4: tools: unknown key "Allow"`},
		{
			"unknown kind", v + "\n[paths.x]\ndeny = [\"a\"]\n",
			"p.toml:3: unknown key \"paths\"\nhint: did you mean \"path\"?",
		},
		{
			"key of another kind", v + "[path.x]\ndeny = [\"a\"]\napprove = [\"b\"]\n",
			`p.toml:4: path.x: unknown key "approve"`,
		},
		{"setting below a table", v + "[tools]\nmode = \"audit\"\n", "move it to the top"},
		{
			"rule without a name", v + "[path]\ndeny = [\"a\"]\n",
			"p.toml:3: path: the table has no name\nhint: write [path.NAME]",
		},
		{"array of tables", v + "[[path.x]]\ndeny = [\"a\"]\n", "single brackets"},
		{"text for a list", v + "[tools]\ndeny = \"Bash\"\n", "p.toml:3: tools: deny must be a list, not text"},
		{"number in a list", v + "[tools]\ndeny = [1]\n", "must be text, not a number"},
		{"bad effect", v + "[tools]\nunlisted = \"block\"\n", `p.toml:3: tools: unlisted cannot be "block"`},
		{"bad glob", v + "[tools]\nallow = [\n  \"a\",\n  \"b[\",\n]\n", `p.toml:5: tools: bad allow entry "b["`},
		{"permission syntax", v + "[tools]\ndeny = [\"Bash(rm:*)\"]\n", "use a command or path rule"},
		{"whole server", v + "[tools]\ndeny = [\"mcp__github\"]\n", `write "mcp__github__*"`},
		{"two tools in one", v + "[tools]\ndeny = [\"Bash, Read\"]\n", "an entry is one name"},
		{"two hosts in one", v + "[url.x]\ndeny = [\"a.example,b.example\"]\n", "write one host"},
		{"display name", v + "[recipient.x]\ntools = [\"a\"]\ndeny = [\"Pat <p@example.com>\"]\n", "one bare address"},
		{"regex flag", v + "[secret.x]\npatterns = [\"/a/i\"]\n", "(?i)"},
		{"empty flow", v + "[flow.x]\nprivate = []\noutbound = [\"a\"]\n", "all empty"},
		{
			"bad regex", v + "[value.x]\ntools = [\"a\"]\nargs = [\"q\"]\ndeny = ['/(/']\n",
			"p.toml:5: value.x: bad deny entry",
		},
		{"backspace", v + "[value.x]\ntools = [\"a\"]\nargs = [\"q\"]\ndeny = [\"/\\bdrop\\b/\"]\n", "single quotes"},
		{"variable in a path", v + "[path.x]\ndeny = [\"$HOME/x\"]\n", "variables and ~user are not expanded"},
		{"unknown placeholder", v + "[path.x]\ndeny = [\"{temp}/x\"]\n", "no placeholder"},
		{"indexed argument", v + "[path.x]\nargs = [\"a[0]\"]\ndeny = [\"a\"]\n", "arrays are walked through"},
		{"bad size", v + "[size.x]\nmax = \"1,5 MB\"\n", `p.toml:3: size.x: max "1,5 MB" is not a size`},
		{"bad rate", v + "[rate.x]\nmax = \"10/day\"\n", "is not a rate"},
		{"bad timeout", v + "[pins]\ntimeout = \"5m\"\n", "at most 50s"},
		{"bad strip", v + "[output.x]\nstrip = [\"html\"]\n", "one of hidden, escapes, markup"},
		{
			"recipient without tools", v + "[recipient.x]\nallow = []\n",
			"p.toml:2: recipient.x: a recipient rule needs tools",
		},
		{"misspelt built-in", v + "[path.secret]\nenabled = false\n", "name a built-in rule"},
		{"no tools at all", v + "[size.x]\ntools = []\nmax = 1\n", "would never speak"},
		{"server allowed by name", v + "[servers]\nallow = [{ name = \"a\" }]\n", "cannot be allowed by name"},
		{"test without want", v + "[test.x]\ntool = \"Bash\"\n", "a test needs want"},
		{
			"bad entry added to a built-in", v + "[path.writes]\nallow = [\"a[\"]\n",
			"p.toml:3: path.writes: bad allow entry",
		},
		{
			"swallowed tool", v + "[tools]\nallow = [\"mcp__a__x\"]\ndeny = [\"mcp__*\"]\n",
			`p.toml:3: tools: the deny entry "mcp__*" swallows the allow entry "mcp__a__x"`,
		},
		{"swallowed path", v + "[path.x]\nallow = [\"./src/a\"]\ndeny = [\"./src\"]\n", "swallows"},
		{"path swallowed by the project", v + "[path.x]\nallow = [\"./src\"]\ndeny = [\".\"]\n", "swallows"},
		{"path swallowed by a name", v + "[path.x]\nallow = [\"./a/b.pem\"]\ndeny = [\"*.pem\"]\n", "swallows"},
		{"path swallowed from anywhere", v + "[path.x]\nallow = [\"./a/key\"]\ndeny = [\"**/a\"]\n", "swallows"},
		{
			"swallowed recipient",
			v + "[recipient.x]\ntools = [\"a\"]\nallow = [\"a@example.com\"]\ndeny = [\"*@example.com\"]\n", "swallows",
		},
		{
			"swallowed URL", v + "[url.x]\nallow = [\"https://a.example.com/x\"]\ndeny = [\"*.example.com\"]\n",
			"swallows",
		},
		{"swallowed approval", v + "[command.x]\napprove = [\"git status\"]\ndeny = [\"git\"]\n", "swallows"},
		{
			"many braces", v + "[path.x]\ndeny = [" + strings.Repeat(`"`+strings.Repeat("{a,b}", 8)+`",`, 1000) + "]",
			"more than 100000 patterns",
		},
		{"deep", v + "a = " + strings.Repeat("{a=", 100_000), "p.toml:2: it is nested more than 200 deep"},
		{"large", v + strings.Repeat("#", policy.MaxSize), "the limit is 4 MiB"},
	}
	for _, tt := range tests {
		_, err := policy.Parse("p.toml", tt.source, nil)
		if e, ok := errors.AsType[*policy.Error](err); !ok || !strings.Contains(e.Error(), tt.want) || e.Hint == "" {
			t.Errorf("%s: got %v\nwant %s", tt.name, err, tt.want)
		}
	}
}

func TestParseAccepts(t *testing.T) {
	for _, source := range []string{
		policy.DefaultUser,
		"[tools]\nallow = [\"mcp__a__*\"]\ndeny = [\"mcp__a__delete_*\"]",
		"[tools]\nallow = [\"mcp__a__x\"]\ndeny = [\"mcp__*\", \"!mcp__a__x\"]",
		"[path.x]\nallow = [\"./src\"]\ndeny = [\"./src/*.key\", \"./s\"]",
		"[path.x]\nallow = [\"./src/**/a\"]\ndeny = [\"./src/*/a\"]",
		"[size.x]\r\nmax = \" 1.5 mib \"\r\neffect = \"Ask\"\r\n",
		"[rate.x]\nmax = \"10 / H\"",
		"[path.x] # " + strings.Repeat("[.", 500) + "\ndeny = ['''" + strings.Repeat("a.", 500) + "''']",
		"[servers]\nallow = [{ command = ['C:\\x', '{\"a\":1}'] }]",
	} {
		stack(t, source)
	}
}

func TestAllowFile(t *testing.T) {
	parse := func(list string) (*policy.Policy, error) {
		return policy.Parse(
			"p.toml", "version = 1\n[tools]\nallow_file = \"tools.txt\"\n[pins]\nunpinned = \"allow\"",
			func(string) (string, error) { return list, nil },
		)
	}
	p, err := parse("# approved\r\n\r\n  mcp__a__x  # why\r\nmcp__b__*")
	if err != nil {
		t.Fatal(err)
	}
	layers := policy.Layers{{Scope: policy.Project, Policy: p}}
	for tool, want := range map[string]policy.Effect{
		"mcp__a__x": policy.Allow, "mcp__b__y": policy.Allow, "mcp__a__y": policy.Deny,
	} {
		wantEffect(t, tool, layers.Decide(call(tool, "{}"), linux()), want)
	}
	wantEffect(t, "editing the list", layers.Decide(call("Write", `{"file_path":"tools.txt"}`), linux()), policy.Ask)
	if _, err := parse("a\nb c\n"); err == nil || !strings.HasPrefix(err.Error(), "tools.txt:2: ") {
		t.Errorf("two names on a line: %v", err)
	}
	for _, list := range []string{"a\r# why\rb\r", "a\x00\n\x00"} {
		if _, err := parse(list); err == nil || !strings.Contains(err.Error(), "as UTF-8, with LF or CRLF") {
			t.Errorf("%q: %v", list, err)
		}
	}
}

func TestTheSameFaultIsReportedEveryTime(t *testing.T) {
	const source = "version = 1\n[path.x]\nallow = 1\nask = 2\ndeny = 3\nreason = 4"
	for range 50 {
		if _, err := policy.Parse("p.toml", source, nil); err == nil || !strings.HasPrefix(err.Error(), "p.toml:3: ") {
			t.Fatalf("got %v", err)
		}
	}
}
