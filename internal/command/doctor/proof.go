package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/show"
)

const (
	proofID    = "proof"
	startEvent = "SessionStart"
	// startTimeout leaves time for the folder's other start-up hooks.
	startTimeout = 20 * time.Second
)

// prove has the client start up here, and sees whether the hook fires. unasked is the error of Settings.Ask.
func (e *exam) prove(ctx context.Context, running []claude.Registration, unasked error) {
	if err := e.checkProbeIsSafe(ctx, running, unasked); err != nil {
		e.notProved(err)
		return
	}
	e.begin(e.program.Path, startTimeout)
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err := e.program.StartUp(ctx, e.machine, e.probe)
	switch {
	case e.probe.TakeAnswer():
		e.ok(proofID, "Claude Code ran the hook when it started here")
	case err != nil:
		e.notProved(err)
	default:
		e.fail(proofID, "Claude Code started here and did not run the hook",
			`"claude doctor", and "/hooks" and "/status" in a session, may show what switches it off`)
	}
}

func (e *exam) notProved(cause error) {
	e.addError(Warn, proofID, fmt.Errorf("not proved that Claude Code runs the hook: %w", cause),
		`see that "claude doctor" works, or look for hookpin under "/hooks" in a session`)
}

// checkProbeIsSafe returns why the client must not be started here, or why its start would prove nothing.
func (e *exam) checkProbeIsSafe(ctx context.Context, running []claude.Registration, unasked error) error {
	switch {
	case e.program.Path == "":
		return show.Hint(claude.ErrNoProgram, "run this in a terminal in which \"claude\" starts Claude Code")
	case unasked != nil:
		return unasked
	case e.hasPipe:
		return show.Hint(errors.New("it could wait on the named pipe"), "remove that, and run this again")
	case !claude.Trusted(e.machine):
		return show.Hint(errors.New("you have not yet told it to trust this folder"),
			"start Claude Code here once, and run this again")
	}
	atStart := slices.DeleteFunc(e.registrations(), func(r claude.Registration) bool {
		return r.Event != startEvent || r.Off != ""
	})
	// The start says something about calls only if the hook for both comes from one file.
	vouchesForCalls := func(start claude.Registration) bool {
		sameFile := func(call claude.Registration) bool { return call.File == start.File }
		return start.Narrow == "" && slices.ContainsFunc(running, sameFile)
	}
	if !slices.ContainsFunc(atStart, vouchesForCalls) {
		return show.Hint(errors.New("it is not registered for every "+startEvent), howToRegister(running[0].Source))
	}
	for _, r := range atStart {
		// An older hookpin would take the probe for a real session, and start servers. After a compaction none does.
		_, err := e.send(ctx, r, canary{call: `"source": "compact"`})
		if !e.probe.TakeAnswer() {
			cause := errors.New("the hook in " + e.machine.Short(r.File) + " does not answer a probe")
			return show.Hint(errors.Join(cause, err), "if it runs an older hookpin, "+howToRegister(r.Source))
		}
	}
	return nil
}
