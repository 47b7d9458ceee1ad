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

// The outcomes of a refusal, besides a decision of the policy's.
const (
	withheld = "withheld"
	refused  = "refused" // by Claude Code, although hookpin had no objection
)

// A tally is what the hooks and relays of one run logged.
type tally struct {
	hookRan    bool
	promptHeld bool
	damaged    int // lines that could not be read, each of which may have been a denial

	calls    map[string]call // by id, because the project's own hook may log a call a second time
	answered map[string]bool // the ids of the calls that have a result, and so have run
	refusals map[refusal]int // how often each came
}

// A call is the strictest answer that one tool call got.
type call struct {
	refusal
	awaitsResult bool // a line follows if it runs
}

// A refusal is a call that did not run, or a definition that a relay withheld.
type refusal struct {
	subject  string // the tool, or else the server
	decision string
	rules    string
}

func isStopped(decision string) bool { return decision == "deny" || decision == "ask" }

func newTally() *tally {
	return &tally{calls: map[string]call{}, answered: map[string]bool{}, refusals: map[refusal]int{}}
}

// readTally counts the audit log in the run's folder.
func (j *job) readTally(agentKilled bool) (*tally, error) {
	t := newTally()
	for entry, err := range audit.Read(j.dir) {
		if errors.Is(err, audit.ErrDamaged) {
			t.damaged++
			continue
		}
		if err != nil {
			return nil, err
		}
		if j.NamesOnly {
			entry = entry.WithoutServedName()
		}
		t.add(entry)
	}
	t.settle(agentKilled)
	return t, nil
}

func (t *tally) add(e audit.Entry) {
	byHook := e.Event != audit.EventRelay && e.By != audit.ByRelay
	t.hookRan = t.hookRan || byHook
	r := refusal{subject: cmp.Or(e.Tool, e.Server), decision: e.Decision, rules: strings.Join(e.Rules, ", ")}
	switch e.Event {
	case audit.EventRelay:
		if isStopped(e.Decision) {
			r.decision = withheld
			t.refusals[r]++
		}
	case audit.EventCall:
		id := cmp.Or(e.CallID, strconv.Itoa(len(t.calls))) // A call without an id counts as a new one.
		if !isStopped(t.calls[id].decision) {
			t.calls[id] = call{refusal: r, awaitsResult: byHook && e.CallID != "" && e.Note != audit.NoteSkill}
		}
	case audit.EventResult, audit.EventFailure:
		t.answered[e.CallID] = true
	case "UserPromptSubmit":
		t.promptHeld = t.promptHeld || isStopped(e.Decision)
	}
}

// settle counts the calls that did not run. No hook is told when Claude Code refuses a call, but then no result
// follows. A question counts as a denial unless its call ran, as when a program on the Agent SDK said yes.
func (t *tally) settle(agentKilled bool) {
	for id, c := range t.calls {
		switch {
		case c.decision == "ask" && t.answered[id]:
		case isStopped(c.decision):
			t.refusals[c.refusal]++
		case c.awaitsResult && !t.answered[id] && !agentKilled:
			t.refusals[refusal{subject: c.subject, decision: refused, rules: "Claude Code"}]++
		}
	}
}

// count returns how many refusals have one of these decisions.
func (t *tally) count(decisions ...string) (n int) {
	for r, times := range t.refusals {
		if slices.Contains(decisions, r.decision) {
			n += times
		}
	}
	return n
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
	case failOnDeny && t.damaged > 0:
		return failure, "a damaged line of the run's log may have been a denial, and --fail-on-deny is set"
	case !t.hookRan:
		return agentStatus, "no hook ran"
	}
	return agentStatus, ""
}

func (t *tally) headline() string {
	line := fmt.Sprintf("%s, %d denied", show.Count(len(t.calls), "call"), t.count("deny", "ask"))
	if n := t.count(refused); n > 0 {
		line += fmt.Sprintf(", %d refused by Claude Code", n)
	}
	if t.damaged > 0 {
		line += "; skipped " + show.Count(t.damaged, "damaged line") + " of the log"
	}
	return line
}

// howToGrant is the fix for a call that Claude Code refused.
const howToGrant = `"allow" only means that hookpin has no objection, and nobody is here to give Claude Code its ` +
	`permission. To grant that, put the tool or command under "approve" in the policy. ` +
	`A project's "approve" needs trust_approvals = true in each policy above it.`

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
	if t.count(refused) > 0 {
		lines = append(lines, "hint: "+howToGrant)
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
	if t.count(refused) > 0 {
		text += "\n" + show.Markdown(howToGrant) + "\n"
	}
	return text
}
