package policy_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hookpin/policy"
)

// The built-in rules are switched off, and the same text is given under other names.
func TestBuiltinRulesFollowFromTheirKeys(t *testing.T) {
	header := regexp.MustCompile(`(?m)^\[(\w+\.[\w-]+)\]$`)
	renamed := header.ReplaceAllString(policy.BuiltinSource, "[$1]\nenabled = false\n[${1}-copy]")
	builtin, copied := stack(t, ""), stack(t, renamed)
	facts := linux()
	objections := 0
	for _, suite := range []string{"defaults", "spellings", "everyday", "shell/forbidden"} {
		for _, c := range readCases(t, "testdata/"+suite+".jsonl") {
			want, got := builtin.Decide(c.call(), facts), copied.Decide(c.call(), facts)
			if got.Effect != want.Effect || !slices.Equal(objectionsOf(got), objectionsOf(want)) {
				t.Errorf("%s %.200s:\n%s\nbecame\n%s", c.Tool, c.Input, want.Message(), got.Message())
			}
			objections += len(want.Rules())
		}
	}
	if objections < 500 {
		t.Errorf("only %d objections were compared", objections)
	}
}

// objectionsOf returns a decision's objections in an order, and under ids, that do not depend on "-copy".
func objectionsOf(d policy.Decision) (all []string) {
	for _, v := range d.Verdicts {
		if !v.Effect.Passes() {
			v.Rule = strings.TrimSuffix(v.Rule, "-copy")
			all = append(all, fmt.Sprint(v.Effect, v, v.Reason, v.Instead, v.Covers, v.View))
		}
	}
	slices.Sort(all)
	return all
}

func TestAnyRuleCanGuardThePolicy(t *testing.T) {
	const source = `version = 1
tools.allow_file = "tools.txt"
path.guard.enabled = false
path.own = { ask = ["./x"], guards_policy = true }`
	p, err := policy.Parse("p.toml", source, func(string) (string, error) { return "", nil })
	if err != nil {
		t.Fatal(err)
	}
	d := policy.Layers{{Scope: policy.Project, Policy: p}}.Decide(call("Write", `{"file_path":"tools.txt"}`), linux())
	wantEffect(t, "editing the list", d, policy.Ask)
}

func TestTablesThatPassALimitOnlyTogetherDeny(t *testing.T) {
	entries := strings.Repeat(`"./`+strings.Repeat("{a,b}", 8)+`",`, 200)
	table := "[path.secrets]\ndeny = [" + entries + "]"
	d := stack(t, table, table).Decide(call("Read", `{"file_path":"README.md"}`), linux())
	if d.Effect != policy.Deny || !strings.Contains(d.Message(), "more than 100000 patterns") {
		t.Errorf("got %s", d.Message())
	}
}
