// Package doctor tells whether hookpin would guard a session started here, and
// how to repair what is off or weak.
//
// It reads the files that Claude Code reads, and runs the registered hook
// command as Claude Code would. It starts no server, and cannot see the flags
// that a session will be given.
package doctor

import (
	"cmp"
	"context"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// Examine checks a session that would start in m.Start.
func Examine(ctx context.Context, m *machine.Machine) Report {
	e := exam{machine: m, config: claude.Load(m)}
	running := e.checkRegistrations()
	for _, r := range running {
		e.checkCanaries(ctx, r)
	}
	e.checkSettings()
	e.checkClient(ctx)
	e.checkFiles(ctx, running)
	e.checkPolicy(running)

	report := Report{Version: reportVersion, Checks: e.checks}
	report.OK = report.count(Fail) == 0
	return report
}

// An exam collects the checks of one session.
type exam struct {
	machine *machine.Machine
	config  claude.Config
	checks  []Check
}

func (e *exam) ok(id, message string)        { e.add(OK, id, message, "") }
func (e *exam) warn(id, message, fix string) { e.add(Warn, id, message, fix) }
func (e *exam) fail(id, message, fix string) { e.add(Fail, id, message, fix) }

// addError adds a check whose fix is the error's hint, or defaultFix if it has none.
func (e *exam) addError(status Status, id string, err error, defaultFix string) {
	message, hint := show.SplitHint(err)
	e.add(status, id, message, cmp.Or(hint, defaultFix))
}

// add adds a check, unless the very same one is there already.
func (e *exam) add(status Status, id, message, fix string) {
	check := Check{ID: id, Status: status, Message: message, Fix: fix}
	if !slices.Contains(e.checks, check) {
		e.checks = append(e.checks, check)
	}
}
