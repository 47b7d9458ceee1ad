package policy_test

import (
	"errors"
	"fmt"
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
		sum, err := layers[0].Policy.Extend(localFile("version = 1\n"+tt.added), nil)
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
	_, err := first.Extend(localFile("version = 1\n\n[command.x]\nalow = []"), nil)
	if err == nil || !strings.HasPrefix(err.Error(), "local.toml:4: ") {
		t.Errorf("got %v", err)
	}
	sum, err := first.Extend(localFile("version = 1\n\n[command.x]\ndeny = ['b']"), nil)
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

func localFile(text string) policy.Document { return policy.Document{Name: "local.toml", Text: text} }

// parseAll parses the file "top" among texts, each of which gets its first line.
func parseAll(texts map[string]string) (*policy.Policy, error) {
	return policy.Parse("top", "version = 1\n"+texts["top"], func(name string) (string, error) {
		text, ok := texts[name]
		if !ok {
			return "", errors.New("there is no file " + name)
		}
		return "version = 1\n" + text, nil
	})
}

func TestExtendsAddsEachFileOnceAndInOrder(t *testing.T) {
	p, err := parseAll(map[string]string{
		"top":    "extends = ['a.toml', 'b.toml']\ncommand.x.deny = ['top']",
		"a.toml": "extends = ['c.toml']\ncommand.x = { deny = ['a'], reason = 'a' }",
		"b.toml": "extends = ['c.toml']\ncommand.x.deny = ['b']",
		"c.toml": "mode = 'audit'\ncommand.x = { deny = ['c'], reason = 'c' }",
	})
	if err != nil {
		t.Fatal(err)
	}
	rule := p.Rules()[0]
	got := fmt.Sprint(p.File, " ", p.Audit, " ", rule.Deny, " ", rule.Reason, " ", rule.Where("deny", "b"))
	if want := "top true [c a b top] a b.toml:3"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFaultsOfExtends(t *testing.T) {
	for _, tt := range []struct{ top, base, want string }{
		{"extends = ['gone.toml']", "", "top:2: extends: there is no file gone.toml"},
		{"extends = [\n'a.toml',\n'gone.toml']", "", "top:4: extends: there is no file"},
		{"extends = ['a.toml']", "\n[command.x]\nalow = []", `a.toml:4: command.x: unknown key "alow"`},
		{"extends = ['a.toml']", "= 1", "a.toml:2: "},
		{"extends = ['a.toml']", "extends = ['a.toml']", "cycle: top extends a.toml extends a.toml"},
		{"extends = ['https://example.com/a.toml']", "", "fetches nothing"},
		{"extends = ['../.env']", "", "does not end in .toml"},
		{"extends = 'a.toml'", "", `write extends = ["…"]`},
		{"[tools]\nextends = ['a.toml']", "", "move it to the top of the file"},
	} {
		_, err := parseAll(map[string]string{"top": tt.top, "a.toml": tt.base})
		if !strings.Contains(fmt.Sprint(err), tt.want) {
			t.Errorf("%q, %q: got %v, want %s", tt.top, tt.base, err, tt.want)
		}
	}
}

func TestEndlessExtendsIsRefused(t *testing.T) {
	_, err := policy.Parse("top", "version = 1\nextends = ['a.toml']", func(name string) (string, error) {
		return "version = 1\nextends = ['link/" + name + "']", nil
	})
	if !strings.Contains(fmt.Sprint(err), "more than 100 files") {
		t.Errorf("got %v", err)
	}
}
