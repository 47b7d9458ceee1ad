package policy_test

import (
	"testing"

	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// A call that is asked about is marked only once it has run, so two of them may leave the same mark.
func TestTwoMarksOfOneRepositoryDoNotHideAnother(t *testing.T) {
	layers := stack(t, allowMCP+
		"[flow.x]\nround_trips = true\nprivate = ['mcp__hub__read']\noutbound = ['mcp__hub__write']")
	facts, history := linux(), sessions.NewMemory()
	facts.History = history
	facts.Tool = func() policy.ToolFacts { return policy.ToolFacts{Required: []string{"owner", "repo"}} }
	decide := func(tool, repo string) policy.Decision {
		return layers.Decide(call("mcp__hub__"+tool, `{"owner":"acme","repo":"`+repo+`"}`), facts)
	}

	first, second := decide("read", "shop"), decide("read", "shop")
	history.Record(first)
	history.Record(second)
	wantEffect(t, "back to where it was read", decide("write", "shop"), policy.Allow)

	history.Record(decide("read", "payroll"))
	wantEffect(t, "after a read elsewhere", decide("write", "shop"), policy.Ask)
	if marks := decide("read", "wiki").Marks; len(marks) > 0 {
		t.Errorf("the step is settled, but the history grows by %v", marks)
	}
}
