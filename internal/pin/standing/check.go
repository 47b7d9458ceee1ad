// Package standing finds out how MCP servers stand, as policy.PinFacts. What
// that means for a server is for policy.Layers.DecideServer to say.
//
// The facts have three sources:
//
//   - a check, on a connection of hookpin's own (check.go, result.go);
//   - a check that a session has saved (saved.go);
//   - the record of a running relay (relayrecord.go).
//
// A Tracker chooses among them for the hook.
//
// A check answers for its own connection at one moment. A server can answer
// Claude Code differently, or change later; only the relay sees that.
package standing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/mcp/oauth"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// ErrInterrupted is the cause when a check was ended from outside.
var ErrInterrupted = errors.New("the check was interrupted")

// Options say how servers are listed. The zero value is fine.
type Options struct {
	// Timeout is each server's deadline; zero means the policy's.
	Timeout time.Duration
	// Progress, if set, is told which servers are still awaited; in the end, none.
	Progress func(waiting []string)
	// Session holds all the servers that run together, if that is more than those checked.
	Session []claude.Server
	// CatchSignals makes an interrupt during the listing end the servers, and not the process.
	CatchSignals bool
}

// A Chooser is shown what is known of a server before it is started, and says whether to start it.
type Chooser func(Result) (start bool, err error)

// Examine is the way of every check. It inspects the servers, puts each to
// choose, and lists the chosen ones all at once. Disabled servers are left out.
// The only error is one of choose, and then nothing has been started.
func Examine(
	ctx context.Context, m *machine.Machine, layers policy.Layers,
	servers []claude.Server, choose Chooser, options Options,
) ([]Result, error) {
	results := Inspect(m, layers, servers, options.Session)
	var chosen []*Result
	for i, r := range results {
		start, err := choose(r)
		if err != nil {
			return nil, err
		}
		if start {
			chosen = append(chosen, &results[i])
		}
	}
	if len(chosen) > 0 {
		options.Timeout = cmp.Or(options.Timeout, layers.PinTimeout())
		listAll(ctx, m, chosen, options)
	}
	return results, nil
}

// Check is Examine for "hookpin check" and "hookpin run", which ask nobody. It
// starts only a launch that matches its pin and that the policy does not deny.
// A server that passes has changed all the same if a running relay is served something else.
func Check(
	ctx context.Context, m *machine.Machine, layers policy.Layers, servers []claude.Server, options Options,
) []Result {
	options.CatchSignals = true
	choose := func(r Result) (bool, error) { return r.needsListing(), nil }
	results, _ := Examine(ctx, m, layers, servers, choose, options) // choose never fails
	for i, r := range results {
		if r.Facts.Status != policy.PinOK {
			continue
		}
		if sighting := r.Sighting(m); sighting != nil && sighting.Live {
			results[i] = r.WithSighting(sighting)
		}
	}
	return results
}

// Inspect returns what can be known without starting anything. A server whose
// launch is the pinned one is unverified until it has been listed.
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
		r.Facts = policy.PinFacts{Basis: policy.ByLaunch, Launch: Launch(m, s), Others: others}
	}
	pinned, err := r.Slot.Load()
	r.Pinned = pinned
	launchDrift := pin.ComparePart(pinned, []pin.Item{r.Launch})
	switch {
	case err != nil:
		return r.withCause(policy.PinBroken, err)
	case s.Problem != nil:
		return r.withCause(policy.PinUnverified, unusableEntry(m, s.Problem))
	case pinned == nil:
		return r.withDrift(policy.PinUnpinned, nil)
	case len(launchDrift) > 0:
		return r.withDrift(policy.PinChanged, launchDrift)
	}
	return r.awaitingListing()
}

func unusableEntry(m *machine.Machine, cause error) error {
	problem, ok := errors.AsType[claude.Problem](cause)
	if !ok {
		return cause
	}
	err := fmt.Errorf("its entry at %s:%d is unusable: %s", m.Short(problem.File), problem.Line, problem.Message)
	return show.Hint(err, problem.Hint)
}

// listAll starts the servers of results, all at once, and replaces each result by that of its listing.
func listAll(ctx context.Context, m *machine.Machine, results []*Result, options Options) {
	if options.CatchSignals {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
	}
	var (
		mu      sync.Mutex // guards waiting, and the calls of Progress
		waiting []string
	)
	report := func() {
		if options.Progress != nil {
			options.Progress(waiting)
		}
	}
	for _, r := range results {
		waiting = append(waiting, r.Server.Name)
	}
	report()

	var wg sync.WaitGroup
	for _, r := range results {
		wg.Go(func() {
			*r = list(ctx, m, *r, options.Timeout)
			mu.Lock()
			defer mu.Unlock()
			waiting = slices.DeleteFunc(waiting, func(name string) bool { return name == r.Server.Name })
			report()
		})
	}
	wg.Wait()
	if ctx.Err() != nil {
		for _, r := range results {
			*r = r.withCause(policy.PinUnverified, ErrInterrupted)
		}
	}
}

// list starts one server, and compares what it serves with its pin.
func list(ctx context.Context, m *machine.Machine, r Result, timeout time.Duration) Result {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	served, err := fetch(ctx, m, r)
	if err != nil {
		if ctx.Err() != nil {
			hint := fmt.Sprintf("if the server needs more than %v to start, raise [pins] timeout", timeout)
			err = show.Hint(err, hint)
		}
		return r.withCause(policy.PinUnverified, oauth.Advise(err, r.Server.Name))
	}
	r = r.withServed(served)
	// No decision depends on the history, so a failure to write it is only reported.
	r.Unrecorded = r.Slot.Record(pin.Listed, served, time.Now())
	return r
}

func fetch(ctx context.Context, m *machine.Machine, r Result) (*pin.Pin, error) {
	endpoint, err := r.Server.Endpoint(ctx, m)
	if err != nil {
		return nil, err
	}
	listing, err := mcp.List(ctx, oauth.Attach(m, endpoint))
	if err != nil {
		return nil, err
	}
	return pin.New(r.Server.Name, r.Launch, listing, pin.PlacesOf(m, endpoint.Env))
}
