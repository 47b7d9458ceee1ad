// Package standing finds out how MCP servers stand, as policy.PinFacts. What
// that means for a server is for policy.Layers.DecideServer to say.
//
// A check has three steps, and each returns new Results:
//
//  1. Inspect (check.go) reads the entry and the pin, and starts nothing.
//  2. The caller settles which servers may be started: the hook in consent.go, "hookpin pin" by asking.
//  3. List (list.go) starts those, and compares what they serve with their pins.
//
// For the hook, a Tracker takes the record of a running relay (relayrecord.go), or else the check that the session
// has saved (saved.go), or else makes one. matching.go says from either how one tool stands.
//
// A check answers for its own connection at one moment. A server can answer
// Claude Code differently, or change later; only the relay sees that.
package standing

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/parse/runner"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// Check is the whole check for "hookpin check" and "hookpin run", which ask nobody: they start every launch that
// Inspect finds fit. The only error is ErrInterrupted, and there are results even then.
func Check(
	ctx context.Context, m *machine.Machine, layers policy.Layers, servers []claude.Server, options Options,
) ([]Result, error) {
	options.CatchSignals = true
	options.heedRelays = true
	return List(ctx, m, Inspect(m, layers, servers, options.Session), options)
}

// Inspect returns what can be known without starting anything. A server whose launch is the pinned one is unverified
// until it has been listed. Disabled servers are left out. session holds any others that run together with these.
func Inspect(m *machine.Machine, layers policy.Layers, servers, session []claude.Server) []Result {
	others := Names(slices.Concat(servers, session))
	var results []Result
	for _, s := range servers {
		if !s.Disabled {
			results = append(results, inspect(m, layers, s, others))
		}
	}
	return results
}

func inspect(m *machine.Machine, layers policy.Layers, s claude.Server, others []string) Result {
	r := newResult(m, layers, s)
	r.Launch = pin.Launch(m, s.Launch)
	if s.Problem == nil {
		r.Facts.Basis = policy.ByLaunch
		r.Facts.Launch = Launch(m, s)
		r.Facts.Others = others
	}
	expanded, _ := s.Expand(m)
	r.fetch = runner.Find(expanded.Words())
	r.Release = r.Pinned.ReleaseFor(r.Launch)
	launchDrift := pin.ComparePart(r.Pinned, []pin.Item{r.Launch})
	switch {
	case r.Facts.Status == policy.PinBroken:
		return r
	case s.Problem != nil:
		return r.withCause(policy.PinUnverified, unusableEntry(m, s.Problem))
	case r.Facts.Status == policy.PinUnpinned:
		return r
	case len(launchDrift) > 0:
		return r.withDrift(policy.PinChanged, launchDrift)
	}
	// The policy is asked this early so that a server which it denies or skips is never started.
	decision := r.Decision()
	r.ToStart = decision.Denial == "" && !decision.Skipped
	return r
}

// StatusByPin returns the status of a server whose pin is broken or missing, and otherwise ifSound.
// pinned and loadErr are what Slot.Load returned.
func StatusByPin(pinned *pin.Pin, loadErr error, ifSound policy.PinStatus) policy.PinStatus {
	switch {
	case loadErr != nil:
		return policy.PinBroken
	case pinned == nil:
		return policy.PinUnpinned
	}
	return ifSound
}

func unusableEntry(m *machine.Machine, cause error) error {
	problem, ok := errors.AsType[claude.Problem](cause)
	if !ok {
		return cause
	}
	err := fmt.Errorf("its entry at %s:%d is unusable: %s", m.Short(problem.File), problem.Line, problem.Message)
	return show.Hint(err, problem.Hint)
}
