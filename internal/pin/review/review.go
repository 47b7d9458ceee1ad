// Package review shows a person what an MCP server serves, or how that differs
// from its pin, and pins what they approve.
//
// Every word that a pin gains is shown first, escaped, with hidden characters
// spelled out. No server is started without consent. Findings are a first
// filter: a review with none proves nothing.
package review

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/parse/secret"
	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// Options are the terminal that a review uses, and what the person asked for.
type Options struct {
	Out      io.Writer
	Style    show.Style
	Confirm  func(question string) (bool, error)
	Progress func(waiting []string)
	Timeout  time.Duration   // zero means the policy's
	Session  []claude.Server // all the servers that run together, if that is more than those reviewed

	Attended  bool // a person answers the questions, and not a flag
	Named     bool // the person named the servers, so [pins] skip does not leave them out
	Consented bool // the person gave the command, so it starts without a question
	DryRun    bool // write no pin and no approval

	Tools          []string // approve only these
	Owner          string
	ReviewBy       string
	AcceptFindings bool
}

// A State is how the review of one server ended.
type State int

// The ends of a review.
const (
	Unchanged State = iota + 1 // the pin was already right
	Approved
	Refused   // by the person, or for a high finding, or in part for a name served twice
	Unlisted  // the server could not be listed
	Forbidden // by [servers]
	Skipped   // by [pins] skip
)

// An Outcome is the end of one server's review.
type Outcome struct {
	Server claude.Server
	State  State
	Pin    *pin.Pin // in force afterwards, or would be but for DryRun; nil if there is none
	Cause  error    // if Unlisted
}

type reviewer struct {
	page
	Options
	m *machine.Machine
}

// Run asks which servers may be started, lists those at once, and then reviews
// each in turn. Disabled servers are left out. After an error, the pins written so far stay.
func Run(ctx context.Context, m *machine.Machine, layers policy.Layers, servers []claude.Server, options Options) ([]Outcome, error) {
	rv := reviewer{page{options.Out, options.Style}, options, m}
	var outcomes []Outcome // one for each result
	choose := func(r standing.Result) (start bool, err error) {
		state, err := rv.consent(&r)
		outcome := Outcome{Server: r.Server, State: state, Pin: r.Pinned}
		if state == Unlisted {
			outcome.Cause = r.Cause
		}
		outcomes = append(outcomes, outcome)
		return state == 0, err
	}
	results, err := standing.Examine(ctx, m, layers, servers, choose, standing.Options{
		Timeout:      options.Timeout,
		Progress:     options.Progress,
		Session:      options.Session,
		CatchSignals: true,
	})
	if err != nil {
		return nil, err
	}
	for i := range results {
		if outcomes[i].State != 0 {
			continue
		}
		outcomes[i], err = rv.review(&results[i])
		if err != nil {
			return outcomes[:i], err
		}
	}
	return outcomes, nil
}

// consent shows a launch and asks whether to start it. It returns 0 for yes, or else how the review ends.
func (rv reviewer) consent(r *standing.Result) (State, error) {
	rv.say("", show.Bold, "%s", title(rv.m, r.Server))
	defer rv.blank()
	decision := r.Decision()
	switch {
	case decision.Denial != "":
		rv.say("  ", show.Red, "denied by the rule servers, and not started: %s", decision.Denial)
		return Forbidden, nil
	case decision.Skipped && !rv.Named:
		rv.say("  ", "", "skipped by [pins] skip")
		return Skipped, nil
	case r.Server.Problem != nil, errors.Is(r.Cause, pin.ErrNewer):
		rv.say("  ", show.Yellow, "cannot be listed: %v", r.Cause)
		return Unlisted, nil
	case r.Facts.Status == policy.PinBroken:
		cause, _ := show.SplitHint(r.Cause)
		rv.say("  ", show.Yellow, "%s\nThis review replaces it.", cause)
	}
	rv.launch(r)
	if rv.Consented {
		return 0, nil
	}
	question := "Start it?"
	if r.Server.Launch.URL != "" {
		question = "Connect to it?"
	}
	ok, err := rv.Confirm(question)
	if err != nil || ok {
		return 0, err
	}
	return Refused, nil
}

// launch shows all that starting a server involves, but for its secrets.
func (rv reviewer) launch(r *standing.Result) {
	l, live := r.Server.Launch, secret.NewLive(rv.m.Env)
	row := func(label, value string) {
		if value = secret.Mask(value, live.Find(value)); value != "" {
			rv.wrap(span{fmt.Sprintf("  %-9s", label), show.Dim}, span{text: strings.Repeat(" ", 11)}, span{text: line(value)})
		}
	}
	row("command", pin.Masked(claude.Launch{Command: l.Command, Args: l.Args}))
	row("url", pin.Masked(claude.Launch{URL: l.URL}))
	row("env", strings.Join(slices.Sorted(maps.Keys(l.Env)), ", "))
	row("headers", strings.Join(slices.Sorted(maps.Keys(l.Headers)), ", "))
	row("runs", pin.Masked(claude.Launch{URL: l.HeadersHelper}))
	_, unset := r.Server.Expand(rv.m)
	row("not set", strings.Join(unset, ", "))
	if r.Drift.Whole() {
		rv.say("  ", show.Yellow, "This is not the launch that was pinned:")
		rv.edits(editsOf(r.Drift[0]))
	}
	rv.findings(scan.Without(scan.Entry(r.Server), accepted(r.Pinned)))
}

// title names a server and where it is configured.
func title(m *machine.Machine, s claude.Server) string {
	where := s.Source + " server"
	if s.File != "" && s.Line > 0 {
		where += fmt.Sprintf(", %s:%d", m.Short(s.File), s.Line)
	}
	return show.Line(fmt.Sprintf("%s (%s)", s.Name, where))
}
