package policy_test

import (
	"slices"
	"strings"
	"testing"

	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

func TestAskOnceHoldsForOneValue(t *testing.T) {
	const open = "[pins]\nunpinned = 'allow'\n[tools]\nunlisted = 'allow'\n"
	const once = "\nunlisted = 'ask-once'\n"
	bash := func(command string) policy.Call { return call("Bash", `{"command":"`+command+`"}`) }
	fetch := func(url string) policy.Call { return call("WebFetch", `{"url":"`+url+`"}`) }
	send := func(input string) policy.Call { return call("mcp__a__x", input) }
	for _, tt := range []struct {
		source      string
		first, then policy.Call // the first is asked about, and runs
		want        policy.Effect
	}{
		{"[pins]\nunpinned = 'allow'\n[tools]" + once, send("{}"), send(`{"a":1}`), policy.Allow},
		{"[pins]\nunpinned = 'allow'\n[tools]" + once, send("{}"), call("mcp__a__y", "{}"), policy.Ask},
		{"[pins]\nunpinned = 'allow'\n[tools]\nask = ['mcp__a__x']" + once, send("{}"), send("{}"), policy.Ask},
		{"[pins]\nunpinned = 'allow'\n[tools]\nunlisted = 'ask'", send("{}"), send("{}"), policy.Ask},
		{"[command.x]\nallow = ['ls']" + once, bash("make a"), bash("ls; make  'a'"), policy.Allow},
		{"[command.x]\nallow = ['ls']" + once, bash("make a"), bash("make b"), policy.Ask},
		{"[command.x]\nallow = ['ls']" + once, bash("make $(ls -t)"), bash("make $(ls -t)"), policy.Ask},
		{"[url.x]\nallow = []" + once, fetch("https://example.com/a"), fetch("https://example.com/a"), policy.Allow},
		{"[url.x]\nallow = []" + once, fetch("https://example.com/a"), fetch("https://example.net/a"), policy.Ask},
		{"[url.x]\nallow = []" + once, bash("curl $(cat a)"), bash("curl $(cat a)"), policy.Ask},
		{
			open + "[recipient.x]\ntools = ['*']\nallow = []" + once,
			send(`{"to":"Pat <pat@example.com>"}`), send(`{"cc":"PAT@example.com"}`), policy.Allow,
		},
		{
			open + "[recipient.x]\ntools = ['*']\nallow = []" + once,
			send(`{"to":"pat@example.com"}`), send(`{"to":"pat@example.com, sam@example.com"}`), policy.Ask,
		},
		{
			open + "[value.x]\ntools = ['*']\nargs = ['n']\nmax = 5" + once, send(`{"n":9}`), send(`{"n":9}`),
			policy.Allow,
		},
		{open + "[value.x]\ntools = ['*']\nargs = ['n']\nmax = 5" + once, send(`{"n":9}`), send(`{"n":8}`), policy.Ask},
		{"[path.x]\nallow = ['.']" + once, bash("cat ~/notes/a"), bash("cat ~/notes/b"), policy.Allow},
		{"[path.x]\nallow = ['.']" + once, bash("cat /tmp/a/b"), bash("touch /tmp/a/b"), policy.Ask},
		{"[path.writes]\nunlisted = 'ask'", bash("touch ~/notes/a"), bash("touch ~/notes/a"), policy.Ask},
	} {
		layers, facts, history := stack(t, tt.source), linux(), sessions.NewMemory()
		facts.History = history
		first := layers.Decide(tt.first, facts)
		wantEffect(t, tt.source+tt.first.Input, first, policy.Ask)
		if tt.want == policy.Allow && !strings.Contains(first.Message(), "rest of this session") {
			t.Errorf("the question does not say what it covers: %s", first.Message())
		}
		history.Record(policy.Decision{Marks: first.Consents})
		wantEffect(t, tt.source+tt.then.Input, layers.Decide(tt.then, facts), tt.want)
	}
}

func TestOnlyAQuestionCanBeConsentedTo(t *testing.T) {
	write := call("Bash", `{"command":"touch ~/notes/a"}`)
	for name, d := range map[string]policy.Decision{
		"audit mode": stack(t, "mode = 'audit'").Decide(write, linux()),
		"a denial":   stack(t, "[command.x]\ndeny = ['touch']").Decide(write, linux()),
	} {
		if len(d.Consents) > 0 || d.ConsentNotice() != "" {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func TestAddedFolders(t *testing.T) {
	const lib = "/home/dev/shared-lib"
	for _, tt := range []struct {
		added, command string
		sources        []string
		want           policy.Effect
	}{
		{lib, "touch ../shared-lib/a; rm ../shared-lib/lib.go", nil, policy.Allow},
		{lib, "touch ../shared-lib/a", []string{"", ""}, policy.Allow},
		{lib, "touch ../shared-lib/a", []string{"[path.writes]\nunlisted = 'ask'"}, policy.Allow},
		{"/home/dev/project/link-out", "touch ../notes/a", nil, policy.Allow},
		{lib, "touch ../notes/a", nil, policy.Ask},
		{lib, "rm -r ../shared-lib", nil, policy.Ask},
		{lib, "touch ../shared-lib/.claude/settings.json", nil, policy.Ask},
		{lib, "touch ../shared-lib/a", []string{"", "", ""}, policy.Ask},
		{lib, "touch ../shared-lib/a", []string{"[path.writes]\nunlisted = 'deny'"}, policy.Deny},
		{lib, "touch ../shared-lib/a", []string{"[path.writes]\nask = ['../shared-lib']"}, policy.Ask},
		{"/home/dev", "touch ../notes/a", nil, policy.Ask},
		{"/", "touch ../notes/a", nil, policy.Ask},
		{"/home/dev/.config", "touch ~/.config/a", nil, policy.Ask},
		{"/usr/bin", "touch /usr/bin/a", nil, policy.Ask},
		{"notes", "touch /notes/a", nil, policy.Ask},
	} {
		facts := linux()
		facts.AddedFolders = func() []string { return []string{tt.added} }
		d := stack(t, tt.sources...).Decide(call("Bash", `{"command":"`+tt.command+`"}`), facts)
		wantEffect(t, tt.added+": "+tt.command, d, tt.want)
	}
}

func TestOrdinaryCallAsksForNoFurtherFacts(t *testing.T) {
	facts := linux()
	facts.AddedFolders = func() []string { panic("the settings were read") }
	facts.Tool = func() policy.ToolFacts { panic("the pin was read") }
	layers := stack(t, "[pins]\nunpinned = 'allow'\n[tools]\nallow = ['mcp__*']")
	for _, c := range []policy.Call{call("Bash", `{"command":"touch a"}`), call("mcp__a__run", `{"n":1}`)} {
		wantEffect(t, c.Input, layers.Decide(c, facts), policy.Allow)
	}
}

func TestFirstLineHasTheRuleAndTheValue(t *testing.T) {
	for input, want := range map[string][]string{
		`{"command":"cat .env"}`:    {"path.secrets", "/.env"},
		`{"command":"touch ~/a.b"}`: {"path.writes", "/a.b"},
	} {
		line, _, _ := strings.Cut(stack(t).Decide(call("Bash", input), linux()).Message(), "\n")
		if slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(line, part) }) {
			t.Errorf("%s: %s", input, line)
		}
	}
}
