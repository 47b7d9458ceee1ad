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

// A tally is what the hooks and relays of one run logged.
type tally struct {
	hookRan bool
	held    bool // a prompt
	// Sets of call ids, since the project's own hook may log a call too.
	calls  map[string]bool
	denied map[string]bool // Nobody is there to answer an ask, so those count.

	refused map[refused]int // denied calls and withheld definitions
}

type refused struct{ subject, decision, rules string }

func newTally() *tally {
	return &tally{calls: map[string]bool{}, denied: map[string]bool{}, refused: map[refused]int{}}
}

func readTally(dir string) (*tally, error) {
	t := newTally()
	for entry, err := range audit.Read(dir) {
		if err != nil && !errors.Is(err, audit.ErrDamaged) {
			return t, err
		}
		if err == nil {
			t.add(entry)
		}
	}
	return t, nil
}

func (t *tally) add(e audit.Entry) {
	stopped := e.Decision == "deny" || e.Decision == "ask"
	what := refused{cmp.Or(e.Tool, e.Server), e.Decision, strings.Join(e.Rules, ", ")}
	switch e.Event {
	case audit.EventRelay:
		if stopped {
			what.decision = "withheld"
			t.refused[what]++
		}
		return
	case audit.EventCall:
		id := cmp.Or(e.CallID, strconv.Itoa(len(t.calls)))
		if t.calls[id] = true; stopped && !t.denied[id] {
			t.denied[id] = true
			t.refused[what]++
		}
	case "UserPromptSubmit":
		t.held = t.held || stopped
	}
	t.hookRan = true
}

// judge returns the run's exit status, and why if that is not the agent's own.
func (t *tally) judge(agent int, failOnDeny bool) (status int, why string) {
	switch {
	case !t.hookRan && agent == 0:
		return statusBroken, "no hook ran, so nothing was guarded; check that the command is Claude Code and passes on the flags added to it"
	case t.held:
		return cmp.Or(agent, statusFound), `a prompt was held, so the agent did not do its work; "hookpin check" shows why`
	case failOnDeny && len(t.refused) > 0:
		return cmp.Or(agent, statusFound), "something was denied, and --fail-on-deny is set"
	case !t.hookRan:
		return agent, "no hook ran"
	}
	return agent, ""
}

func (t *tally) headline() string {
	return fmt.Sprintf("%s, %d denied", show.Count(len(t.calls), "call"), len(t.denied))
}

// refusals returns the most frequent first.
func (t *tally) refusals() []refused {
	all := slices.SortedFunc(maps.Keys(t.refused), func(a, b refused) int {
		return cmp.Or(t.refused[b]-t.refused[a], cmp.Compare(a.subject, b.subject), cmp.Compare(a.rules, b.rules), cmp.Compare(a.decision, b.decision))
	})
	return all[:min(len(all), maxRefusals)]
}

func (t *tally) text() string {
	lines := []string{t.headline()}
	for _, r := range t.refusals() {
		lines = append(lines, fmt.Sprintf("  %s %s (%s), %s", r.decision, show.Line(r.subject), show.Line(r.rules), show.Count(t.refused[r], "time")))
	}
	return strings.Join(lines, "\n")
}

func (t *tally) markdown() string {
	var b strings.Builder
	b.WriteString(t.headline() + ".\n")
	if len(t.refused) > 0 {
		b.WriteString("\n| Tool or server | Decision | Rules | Times |\n|---|---|---|--:|\n")
	}
	for _, r := range t.refusals() {
		fmt.Fprintf(&b, "| %s | %s | %s | %d |\n", show.Markdown(r.subject), r.decision, show.Markdown(r.rules), t.refused[r])
	}
	if more := len(t.refused) - maxRefusals; more > 0 {
		fmt.Fprintf(&b, "\nThe audit log has %d more.\n", more)
	}
	return b.String()
}
