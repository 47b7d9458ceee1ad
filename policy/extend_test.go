package policy_test

import (
	"strings"
	"testing"

	"hookpin/policy"
)

func TestExtend(t *testing.T) {
	bash := func(command string) policy.Call { return call("Bash", `{"command":"`+command+`"}`) }
	tool := call("mcp__a__x", "{}")
	const pins = "pins.unpinned = 'allow'\n"
	for _, tt := range []struct {
		first, added string
		call         policy.Call
		alone, want  policy.Effect
	}{
		{"", "path.writes.allow = ['../notes']", bash("touch ../notes/a"), policy.Ask, policy.Allow},
		{"path.writes.unlisted = 'deny'", "path.writes.allow = ['~/a']", bash("touch ~/b"), policy.Deny, policy.Deny},
		{"command.x.deny = ['make']", "command.x.deny = ['!make test']", bash("make test"), policy.Deny, policy.Allow},
		{"command.x.deny = ['make']", "command.x.allow = ['make a']", bash("make a; ls"), policy.Deny, policy.Allow},
		{"command.x.deny = ['make']", "command.x.enabled = false", bash("make"), policy.Deny, policy.Allow},
		{"command.x.deny = ['a', '!a b']", "command.x.deny = ['a b c']", bash("a b c"), policy.Allow, policy.Deny},
		{"command.x.allow = ['ls']", "command.x.allow = ['make']", bash("ls; make"), policy.Deny, policy.Allow},
		{"command.x.deny = ['make']", "command.y.deny = ['ls']", bash("make"), policy.Deny, policy.Deny},
		{pins + "tools.allow = []", "tools.allow = ['mcp__a__x']", tool, policy.Deny, policy.Allow},
		{pins + "tools.allow = ['mcp__*']", "tools.deny = ['Bash']", tool, policy.Allow, policy.Allow},
		{"tools.allow = ['mcp__*']\npins.changed = 'ask'", "pins.skip = ['a']", tool, policy.Deny, policy.Allow},
		{pins + "tools.allow = ['mcp__*']", "servers.deny = [{ name = 'a' }]", tool, policy.Allow, policy.Deny},
		{"mode = 'audit'", "", bash("cat .env"), policy.Allow, policy.Allow},
	} {
		layers := stack(t, tt.first)
		sum, err := layers[0].Policy.Extend("local.toml", "version = 1\n"+tt.added, nil)
		if err != nil {
			t.Fatal(err)
		}
		name := tt.first + " + " + tt.added
		wantEffect(t, name, policy.Layers{{Scope: policy.Project, Policy: sum}}.Decide(tt.call, linux()), tt.want)
		wantEffect(t, name+", the first alone", layers.Decide(tt.call, linux()), tt.alone)
	}
}

func TestExtendNamesTheRightFile(t *testing.T) {
	first := stack(t, "[command.x]\ndeny = ['a']\n[pins]\nchanged = 'ask'")[0].Policy
	_, err := first.Extend("local.toml", "version = 1\n\n[command.x]\nalow = []", nil)
	if err == nil || !strings.HasPrefix(err.Error(), "local.toml:4: ") {
		t.Errorf("got %v", err)
	}
	sum, err := first.Extend("local.toml", "version = 1\n\n[command.x]\ndeny = ['b']", nil)
	if err != nil {
		t.Fatal(err)
	}
	rule := sum.Rules()[0]
	got := []string{
		rule.Where("deny", "a").String(), rule.Where("deny", "b").String(), sum.Where("pins", "changed").String(),
	}
	if want := "project.toml:3 local.toml:4 project.toml:5"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
