// Package doctor tells whether hookpin would guard a session started here, and
// how to repair what is off or weak.
//
// It runs the registered hook command as Claude Code would, asks Claude Code which settings files it loads, and
// has it start up to see the hook fire. It starts no server, and cannot see the flags that a session will be given.
package doctor

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// diskTimeout is how long a step may wait for files, on top of the time that it gives to any program.
const diskTimeout = 8 * time.Second

// Examine checks a session that would start in m.Start. If a step hangs, the report ends there.
func Examine(ctx context.Context, m *machine.Machine) Report {
	e := &exam{machine: m}
	return e.watch(func() { e.run(ctx) })
}

// watch takes the steps, and returns the report when they end or one of them outlasts its time.
func (e *exam) watch(steps func()) Report {
	e.watchdog = time.NewTimer(diskTimeout)
	done := make(chan struct{})
	go func() {
		defer close(done)
		steps()
	}()
	select {
	case <-done:
		return e.report()
	case <-e.watchdog.C: // a read from a hung file system cannot be cancelled
		return e.reportHang()
	}
}

// An exam collects the checks of one session.
type exam struct {
	machine  *machine.Machine
	config   claude.Config
	program  claude.Program
	probe    claude.Probe
	watchdog *time.Timer
	hasPipe  bool // git and the client could wait for ever on a file here

	mu      sync.Mutex
	checks  []Check
	waitsOn string
}

func (e *exam) run(ctx context.Context) {
	m := e.machine
	e.checkFolders()

	e.begin("one of Claude Code's files", claude.AskTimeout)
	settings := claude.LoadSettings(m)
	e.program = settings.FindProgram(m)
	settings, unasked := settings.Ask(ctx, m, e.program)
	e.config = claude.Load(m)
	e.config.Settings = settings
	running := e.checkRegistrations()
	e.checkSettings()

	e.begin(os.TempDir(), 0)
	probe, err := claude.NewProbe() // its state folder also keeps the canaries out of the person's audit log
	defer os.RemoveAll(probe.StateHome)
	if err != nil {
		e.addError(Fail, "canary", err, "set TMPDIR to a folder that you can write")
		return
	}
	e.probe = probe
	for _, r := range running {
		e.checkCanaries(ctx, r)
	}
	e.checkClient(ctx)
	if e.report().OK {
		e.prove(ctx, running, unasked)
	}
	e.checkFiles(ctx, running)
	e.begin("a policy or a pin", 0)
	e.checkPolicy(running)
	e.checkOtherAgents()
}

// begin names what the next step reads or runs, and gives it time. programs is how long it may wait for those.
func (e *exam) begin(waitsOn string, programs time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.waitsOn = waitsOn
	e.watchdog.Reset(diskTimeout + programs)
}

func (e *exam) reportHang() Report {
	e.mu.Lock()
	waitsOn := e.waitsOn
	e.mu.Unlock()
	e.fail("hang", waitsOn+" does not answer; the hook blocks every call that has to wait for it",
		"repair that file system, or move the folder to a local disk")
	return e.report()
}

func (e *exam) report() Report {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := Report{Version: reportVersion, Checks: slices.Clone(e.checks)}
	r.OK = r.count(Fail) == 0
	r.Proved = r.OK && slices.ContainsFunc(r.Checks, func(c Check) bool { return c.ID == proofID && c.Status == OK })
	return r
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
	e.mu.Lock()
	defer e.mu.Unlock()
	check := Check{ID: id, Status: status, Message: message, Fix: fix}
	if !slices.Contains(e.checks, check) {
		e.checks = append(e.checks, check)
	}
}
