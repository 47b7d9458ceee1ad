package ci

import (
	"strings"
	"testing"
	"time"

	"hookpin/internal/store/audit"
)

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
		counted.settle(false)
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
	counted.add(audit.Entry{Event: audit.EventResult, CallID: "a"})
	counted.settle(false)
	if got := counted.headline(); got != "3 calls, 2 denied" {
		t.Errorf("got %q", got)
	}
}

func TestACallWithNoResultWasRefusedUnlessTheAgentWasKilled(t *testing.T) {
	for killed, want := range map[bool]string{false: ", 1 refused by Claude Code", true: ""} {
		counted := newTally()
		counted.add(audit.Entry{Event: audit.EventCall, CallID: "a", Decision: "allow"})
		counted.settle(killed)
		if got := counted.headline(); got != "1 call, 0 denied"+want {
			t.Errorf("killed %v: got %q", killed, got)
		}
	}
}

func TestMarkupInASummaryStaysText(t *testing.T) {
	counted := newTally()
	counted.add(audit.Entry{Event: audit.EventCall, Decision: "deny", Tool: "<b>|\n::error::\x1b[2J"})
	counted.settle(false)
	if got := counted.markdown(); strings.Contains(got, "<b>|") {
		t.Errorf("a tag or a cell's end got through: %q", got)
	}
	// A line that starts with "::" is a command to GitHub's runner.
	if got := counted.markdown() + counted.text(); strings.Contains(got, "\n::") || strings.Contains(got, "\x1b") {
		t.Errorf("a workflow command or a terminal escape got through: %q", got)
	}
}

func TestADamagedLineMayHaveBeenADenial(t *testing.T) {
	j := &job{dir: t.TempDir()}
	start := audit.Entry{Event: audit.EventSession, Time: time.Now()}
	if err := j.write(audit.FileName, start.AppendLine([]byte(`{"version":1,"ti`+"\n"))); err != nil {
		t.Fatal(err)
	}
	counted, err := j.readTally(false)
	if err != nil {
		t.Fatal(err)
	}
	if got := counted.headline(); got != "0 calls, 0 denied; skipped 1 damaged line of the log" {
		t.Errorf("got %q", got)
	}
	for failOnDeny, want := range map[bool]int{false: 0, true: 1} {
		if got, why := counted.judge(0, failOnDeny); got != want {
			t.Errorf("--fail-on-deny=%t: got %d (%s)", failOnDeny, got, why)
		}
	}
}
