package ci

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hookpin/internal/show"
	"hookpin/internal/store/audit"
)

// maxRefusals keeps a summary within what a CI service shows.
const maxRefusals = 50

// A tally is what the hooks and relays of one run logged. An ask counts as a denial, since nobody is there to answer.
type tally struct {
	hookRan    bool
	promptHeld bool

	// These are sets of call ids, because the project's own hook may log a call a second time.
	calls       map[string]bool
	deniedCalls map[string]bool

	refusals map[refusal]int // how often each came
}

// A refusal is a call that was denied, or a definition that a relay withheld.
type refusal struct {
	subject  string // the tool, or else the server
	decision string
	rules    string
}

func newTally() *tally {
	return &tally{calls: map[string]bool{}, deniedCalls: map[string]bool{}, refusals: map[refusal]int{}}
}

// readTally counts the audit log in a run's folder, less any damaged lines.
func readTally(dir string) (*tally, error) {
	t := newTally()
	for entry, err := range audit.Read(dir) {
		if errors.Is(err, audit.ErrDamaged) {
			continue
		}
		if err != nil {
			return nil, err
		}
		t.add(entry)
	}
	return t, nil
}

func (t *tally) add(e audit.Entry) {
	if e.Event != audit.EventRelay && e.By != audit.ByRelay {
		t.hookRan = true
	}
	stopped := e.Decision == "deny" || e.Decision == "ask"
	r := refusal{subject: cmp.Or(e.Tool, e.Server), decision: e.Decision, rules: strings.Join(e.Rules, ", ")}
	switch e.Event {
	case audit.EventRelay:
		if stopped {
			r.decision = "withheld"
			t.refusals[r]++
		}
	case audit.EventCall:
		id := cmp.Or(e.CallID, strconv.Itoa(len(t.calls))) // A call without an id counts as a new one.
		t.calls[id] = true
		if stopped && !t.deniedCalls[id] {
			t.deniedCalls[id] = true
			t.refusals[r]++
		}
	case "UserPromptSubmit":
		if stopped {
			t.promptHeld = true
		}
	}
}

// judge returns the run's exit status, which is the agent's if that failed, and what went wrong, if anything.
func (t *tally) judge(agentStatus int, failOnDeny bool) (status int, why string) {
	failure := cmp.Or(agentStatus, statusFound)
	switch {
	case !t.hookRan && agentStatus == 0:
		return statusBroken, "no hook ran, so nothing was guarded; " +
			"check that the command is Claude Code and passes on the flags added to it"
	case t.promptHeld:
		return failure, `a prompt was held, so the agent did not do its work; "hookpin log" shows why`
	case failOnDeny && len(t.refusals) > 0:
		return failure, "something was denied, and --fail-on-deny is set"
	case !t.hookRan:
		return agentStatus, "no hook ran"
	}
	return agentStatus, ""
}

func (t *tally) headline() string {
	return fmt.Sprintf("%s, %d denied", show.Count(len(t.calls), "call"), len(t.deniedCalls))
}

// topRefusals returns up to maxRefusals, the most frequent first.
func (t *tally) topRefusals() []refusal {
	all := slices.SortedFunc(maps.Keys(t.refusals), func(a, b refusal) int {
		return cmp.Or(
			cmp.Compare(t.refusals[b], t.refusals[a]),
			cmp.Compare(a.subject, b.subject),
			cmp.Compare(a.rules, b.rules),
			cmp.Compare(a.decision, b.decision),
		)
	})
	return all[:min(len(all), maxRefusals)]
}

// text returns the tally for the job's log.
func (t *tally) text() string {
	lines := []string{t.headline()}
	for _, r := range t.topRefusals() {
		times := show.Count(t.refusals[r], "time")
		line := fmt.Sprintf("  %s %s (%s), %s", r.decision, show.Line(r.subject), show.Line(r.rules), times)
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// markdown returns the tally for the job's summary.
func (t *tally) markdown() string {
	text := t.headline() + ".\n"
	var rows [][]string
	for _, r := range t.topRefusals() {
		rows = append(rows, []string{r.subject, r.decision, r.rules, strconv.Itoa(t.refusals[r])})
	}
	if len(rows) > 0 {
		text += "\n" + show.MarkdownTable([]string{"Tool or server", "Decision", "Rules", "Times"}, rows, 1)
	}
	if more := len(t.refusals) - len(rows); more > 0 {
		text += fmt.Sprintf("\nThe audit log has %d more.\n", more)
	}
	return text
}
