package ci

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/store/audit"
)

func TestInvocation(t *testing.T) {
	for _, c := range []struct{ line, want, settings, servers string }{
		{"claude -p go", "claude -p go ADDED", "", ""},
		{"claude -p -- --bare", "claude -p ADDED -- --bare", "", ""},
		{"npm exec -- claude --print go", "npm exec -- claude --print go ADDED", "", ""},
		{"claude -p --allowedTools Bash --settings a go", "claude -p --allowedTools Bash --print go ADDED", "a", ""},
		{"claude --settings=a --settings b -p", "claude --print --print -p ADDED", "a b", ""},
		{"claude --mcp-config a b -p --mcp-config=c go", "claude --print -p --print go ADDED", "", "a b c"},
		{"claude -p --append-system-prompt --settings=a go", "claude -p --append-system-prompt --settings=a go ADDED", "", ""},
		{"claude -cp go", "claude -cp go ADDED", "", ""},
	} {
		in, err := parseInvocation(strings.Fields(c.line))
		if err != nil {
			t.Errorf("%s: %v", c.line, err)
			continue
		}
		got := strings.Join(in.with("ADDED"), " ")
		if got != c.want || !slices.Equal(in.settings, strings.Fields(c.settings)) || !slices.Equal(in.servers, strings.Fields(c.servers)) {
			t.Errorf("%s: got %q with settings %q and servers %q", c.line, got, in.settings, in.servers)
		}
	}
}

func TestInvocationRefused(t *testing.T) {
	for line, want := range map[string]string{
		"claude go":                 "does not have -p",
		"claude -p go --bare":       "switches hooks off",
		"claude --safe-mode -p":     "switches hooks off",
		"claude -p --cloud=task":    "another process",
		"claude -p go --mcp-config": "needs a value",
	} {
		if _, err := parseInvocation(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestEmptySettingSourcesLoadNothing(t *testing.T) {
	in, err := parseInvocation([]string{"claude", "-p", "--setting-sources", ""})
	if err != nil || in.loads(claude.User) || in.loads(claude.Project) {
		t.Errorf("got %+v, %v", in, err)
	}
}

func TestMergeSettings(t *testing.T) {
	settings, err := mergeSettings(claude.Settings{Files: []claude.SettingsFile{
		claude.ParseSettings("", "a", []byte(`{"model": "a", "env": {"A": "1", "CLAUDE_CODE_SIMPLE": "1"}, "permissions": {"deny": ["Bash"]}}`)),
		claude.ParseSettings("", "empty", nil),
		claude.ParseSettings("", "b", []byte(`{"model": "b", "permissions": {"deny": ["Edit"]}, "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "theirs"}]}]}}`)),
	}}, "ours", "runs/1")
	if err != nil {
		t.Fatal(err)
	}
	merged, _ := json.Marshal(settings)
	got := gjson.GetBytes(merged, "[model,env.A,env.CLAUDE_CODE_SIMPLE,permissions.deny,hooks.PreToolUse.#.hooks.0.command,disableAllHooks]|@ugly").Raw
	if want := `["b","1","0",["Bash","Edit"],["theirs","ours"],false]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestJudge(t *testing.T) {
	start := audit.Entry{Event: audit.EventSession}
	ask := audit.Entry{Event: audit.EventCall, Decision: "ask"}
	audited := audit.Entry{Event: audit.EventCall, Decision: "allow", AuditOnly: "deny"}
	withheld := audit.Entry{Event: audit.EventRelay, Decision: "deny"}
	for name, c := range map[string]struct {
		log         []audit.Entry
		agent, want int
		failOnDeny  bool
	}{
		"quiet":                     {log: []audit.Entry{start}},
		"the agent's status":        {log: []audit.Entry{start, ask}, failOnDeny: true, agent: 7, want: 7},
		"no hook":                   {want: 2},
		"a relay is not a hook":     {log: []audit.Entry{withheld}, want: 2},
		"held":                      {log: []audit.Entry{{Event: "UserPromptSubmit", Decision: "deny"}}, want: 1},
		"denials pass by default":   {log: []audit.Entry{ask}},
		"an ask is a denial":        {log: []audit.Entry{ask}, failOnDeny: true, want: 1},
		"withholding is a denial":   {log: []audit.Entry{start, withheld}, failOnDeny: true, want: 1},
		"audit mode denies nothing": {log: []audit.Entry{audited}, failOnDeny: true},
	} {
		counted := newTally()
		for _, entry := range c.log {
			counted.add(entry)
		}
		if got, why := counted.judge(c.agent, c.failOnDeny); got != c.want {
			t.Errorf("%s: got %d (%s), want %d", name, got, why, c.want)
		}
	}
}

func TestACallSeenByTwoHooksCountsOnce(t *testing.T) {
	counted := newTally()
	for _, line := range []string{"a allow", "a allow", "b allow", "b ask", "c deny", "c deny"} {
		id, decision, _ := strings.Cut(line, " ")
		counted.add(audit.Entry{Event: audit.EventCall, CallID: id, Decision: decision})
	}
	if got := counted.headline(); got != "3 calls, 2 denied" {
		t.Errorf("got %q", got)
	}
}

func TestMarkupInASummaryStaysText(t *testing.T) {
	counted := newTally()
	counted.add(audit.Entry{Event: audit.EventCall, Decision: "deny", Tool: "<b>|\n::error::\x1b[2J"})
	if got := counted.markdown() + counted.text(); strings.Contains(counted.markdown(), "<b>|") || strings.Contains(got, "\n::") || strings.Contains(got, "\x1b") {
		t.Errorf("got %q", got)
	}
}
