package review

import (
	"context"
	"errors"
	"io"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// Options are the terminal that a review uses, and what the person asked for.
type Options struct {
	Out      io.Writer
	Style    show.Style
	Pager    show.Pager // nil if the full text is printed
	Confirm  func(question string) (bool, error)
	Progress func(waiting []string)
	Timeout  time.Duration   // zero means the policy's
	Session  []claude.Server // all the servers that run together, if that is more than those reviewed
	// WillRelay, if set, tells the servers that the caller is about to put behind the relay.
	WillRelay func(claude.Server) bool

	Attended  bool // a person answers the questions, and not --yes
	Named     bool // the person named the servers, so [pins] skip does not leave them out
	Consented bool // the person gave the command, so it starts without a question
	DryRun    bool // write no pin, and record no answer

	Tools          []string // accept only these
	Owner          string   // for the pin: who answers for the server
	ReviewBy       string   // for the pin: the date after which its review is overdue
	AcceptFindings bool     // accept despite high findings

	Upgrade      bool // run the newest release in place of the held one
	Add          bool // keep the accepted definitions beside those served now
	DropVariants bool // offer to drop those that Add has kept
}

// A State is how the review of one server ended.
type State int

// The ends of a review.
const (
	underReview State = iota // the server may be started, and its review has not ended

	Unchanged // the pin was already right
	Accepted  // the pin has gained what was shown
	Refused   // by the person, or for a high finding, or in part for a name served twice
	Unlisted  // the server could not be listed
	Forbidden // by [servers]
	Skipped   // by [pins] skip
)

// An Outcome is the end of one server's review.
type Outcome struct {
	Server   claude.Server
	State    State
	Pin      *pin.Pin // in force afterwards, or would be but for DryRun; nil if there is none
	FirstPin bool     // the server had no pin before
	Cause    error    // if Unlisted
}

// outcomeOf returns an outcome that leaves the server's pin as it was.
func outcomeOf(r standing.Result, state State) Outcome {
	outcome := Outcome{Server: r.Server, State: state, Pin: r.Pinned}
	if state == Unlisted {
		outcome.Cause = r.Cause
	}
	return outcome
}

// A reviewer holds the dialogue of "hookpin pin" with the person.
type reviewer struct {
	page
	Options
	machine *machine.Machine
}

// Run asks once whether the servers may be started, lists them at once, and then reviews
// each in turn. Disabled servers are left out. After an error, the pins written so far stay.
func Run(
	ctx context.Context, m *machine.Machine, layers policy.Layers, servers []claude.Server, options Options,
) ([]Outcome, error) {
	rv := reviewer{page: page{w: options.Out, style: options.Style}, Options: options, machine: m}

	inspected := standing.Inspect(m, layers, servers, options.Session)
	states, err := rv.askToStart(inspected)
	if err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(inspected))
	for i, r := range inspected {
		outcomes[i] = outcomeOf(r, states[i])
		inspected[i].ToStart = states[i] == underReview
		inspected[i].ToRelay = options.WillRelay != nil && options.WillRelay(r.Server)
	}

	listing := standing.Options{
		Timeout: options.Timeout, Progress: options.Progress, CatchSignals: true, ForReview: true,
	}
	results, err := standing.List(ctx, m, inspected, listing)
	if err != nil {
		return nil, err
	}

	for i, r := range rv.withholdQuotes(results) {
		if outcomes[i].State != underReview {
			continue
		}
		outcomes[i], err = rv.review(r)
		if err != nil {
			return outcomes[:i], err
		}
	}
	return outcomes, nil
}

// ask puts a question about something that was shown. Where it could not be shown, nobody can answer.
func (rv reviewer) ask(question string) (bool, error) {
	if rv.Attended && rv.style.NamesOnly {
		err := errors.New("a review cannot be held under an agent, since its model would read the text")
		return false, show.Hint(err, "the person runs this command in a terminal of their own")
	}
	return rv.Confirm(question)
}
