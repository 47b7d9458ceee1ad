// Package doctor tells whether hookpin would guard a session started here, and
// how to repair what is off or weak.
//
// It reads the files that Claude Code reads, and runs the registered hook
// command as Claude Code would. It starts no server, and cannot see the flags
// that a session will be given.
package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// A Status is how one check came out.
type Status string

// The statuses.
const (
	OK   Status = "ok"
	Warn Status = "warn" // the guard is weaker than it could be
	Fail Status = "fail" // the guard is off, or blocks everything
)

// A Check is one thing that was looked at.
type Check struct {
	ID      string `json:"id"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// A Report is every check.
type Report struct {
	Version int     `json:"version"`
	OK      bool    `json:"ok"` // no check failed
	Checks  []Check `json:"checks"`
}

type exam struct {
	machine *machine.Machine
	config  claude.Config
	checks  []Check
}

func (e *exam) add(status Status, id, fix, format string, args ...any) {
	if c := (Check{id, status, fmt.Sprintf(format, args...), fix}); !slices.Contains(e.checks, c) {
		e.checks = append(e.checks, c)
	}
}

// addError takes the fix from the error's hint, if it has one.
func (e *exam) addError(status Status, id, fix string, err error) {
	message, hint := show.SplitHint(err)
	if hint != "" {
		fix = hint
	}
	e.add(status, id, fix, "%s", message)
}

// Examine checks a session that would start in h.Start.
func Examine(ctx context.Context, m *machine.Machine) Report {
	e := exam{machine: m, config: claude.Load(m)}
	live := e.checkRegistrations()
	for _, r := range live {
		e.checkCanary(ctx, r)
	}
	e.checkSettings()
	e.checkClient(ctx)
	e.checkFiles(ctx, live)
	e.checkPolicy(slices.ContainsFunc(live, func(r claude.Registration) bool {
		return r.Source == claude.Plugin || slices.Contains(r.Args, "--user")
	}))
	return Report{Version: 1, Checks: e.checks, OK: !slices.ContainsFunc(e.checks, func(c Check) bool { return c.Status == Fail })}
}

// Write prints the report for a terminal.
func (r Report) Write(w io.Writer, style show.Style) {
	count := map[Status]int{}
	for _, c := range r.Checks {
		count[c.Status]++
		colour := map[Status]show.Colour{OK: show.Green, Warn: show.Yellow, Fail: show.Red}[c.Status]
		fmt.Fprintf(w, "%s  %s\n", style.Paint(colour, fmt.Sprintf("%-4s", c.Status)), show.Line(c.Message))
		if c.Fix != "" {
			fmt.Fprintf(w, "      fix: %s\n", show.Line(c.Fix))
		}
	}
	switch {
	case !r.OK:
		fmt.Fprintf(w, "\nThe guard is not working: %s, %s.\n", show.Count(count[Fail], "failure"), show.Count(count[Warn], "warning"))
	case count[Warn] > 0:
		fmt.Fprintf(w, "\nThe guard is on, with %s.\n", show.Count(count[Warn], "warning"))
	default:
		fmt.Fprintln(w, "\nThe guard is on.")
	}
}
