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
	"hookpin/internal/pin/release"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// ErrInterrupted says that a check was ended from outside.
var ErrInterrupted = errors.New("the check was interrupted")

// Options say how servers are listed. The zero value is fine.
type Options struct {
	// Timeout is each server's deadline; zero means the policy's.
	Timeout time.Duration
	// Progress, if set, is told which servers are still awaited; in the end, none.
	Progress func(waiting []string)
	// Session is for Check, and holds all the servers that run together, if that is more than those checked.
	Session []claude.Server
	// CatchSignals makes an interrupt during the listing end the servers, and not the process.
	CatchSignals bool
	// ForReview makes the listing wait a moment for tools that no pin has yet.
	ForReview bool

	// heedRelays makes a server that passes count as changed if a running relay is served something else.
	heedRelays bool
}

// List starts the servers that are marked ToStart, all at once, and returns the final result for each of inspected.
//
// The only error is ErrInterrupted. The servers that had answered by then have their
// results all the same, and the others are unverified, with that error as the cause.
func List(ctx context.Context, m *machine.Machine, inspected []Result, options Options) ([]Result, error) {
	for _, r := range inspected {
		r.Slot.KeepPrivate()
	}
	results := slices.Clone(inspected)
	waiting := toStart(inspected)
	if len(waiting) == 0 {
		return results, nil
	}
	if options.CatchSignals {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
	}
	report := func() {
		if options.Progress != nil {
			options.Progress(waiting)
		}
	}
	report()

	var (
		wg sync.WaitGroup
		mu sync.Mutex // guards waiting, and the calls of Progress
	)
	for i, r := range inspected {
		if !r.ToStart {
			continue
		}
		wg.Go(func() {
			results[i] = listOne(ctx, m, r, options)
			mu.Lock()
			defer mu.Unlock()
			waiting = slices.DeleteFunc(waiting, func(name string) bool { return name == r.Server.Name })
			report()
		})
	}
	wg.Wait()
	if ctx.Err() != nil {
		return results, ErrInterrupted
	}
	return results, nil
}

// toStart returns the names of the servers that List will start.
func toStart(results []Result) (names []string) {
	for _, r := range results {
		if r.ToStart {
			names = append(names, r.Server.Name)
		}
	}
	return names
}

// listOne starts one server, and compares what it serves with its pin.
func listOne(ctx context.Context, m *machine.Machine, r Result, options Options) Result {
	timeout := cmp.Or(options.Timeout, r.layers.PinTimeout())
	r.forReview = options.ForReview
	if r.NewRelease {
		return listNewRelease(ctx, m, r, timeout)
	}
	served, err := fetch(ctx, m, r, release.Of(r.Release), timeout)
	if err == nil {
		err = r.VerifyRelease(m)
	}
	r = r.withListing(ctx, served, err)
	if options.heedRelays && r.Facts.Status == policy.PinOK {
		if sighting := r.Sighting(m); sighting != nil && sighting.Live {
			return r.WithSighting(sighting)
		}
	}
	return r
}

// withListing returns the result for what fetch returned.
func (r Result) withListing(ctx context.Context, served *pin.Pin, err error) Result {
	if err != nil && ctx.Err() != nil {
		return r.withCause(policy.PinUnverified, ErrInterrupted)
	}
	if err != nil {
		return r.withCause(policy.PinUnverified, oauth.Advise(r.adviseOnCutOff(err), r.Server.Name))
	}
	// No decision depends on the history, so a failure to write it is only reported.
	r.Unrecorded = r.Slot.Record(pin.Listed, served, time.Now())
	return r.withServed(served)
}

func fetch(
	ctx context.Context, m *machine.Machine, r Result, cutOff release.CutOff, timeout time.Duration,
) (*pin.Pin, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	endpoint, err := r.Server.Endpoint(ctx, m)
	if err != nil {
		return nil, err
	}
	endpoint.Linger = r.linger
	listing, err := mcp.List(ctx, oauth.Attach(m, cutOff.Apply(m, endpoint)))
	if err != nil && ctx.Err() != nil {
		hint := fmt.Sprintf("if the server needs more than %v to start, raise [pins] timeout", timeout)
		return nil, show.Hint(err, hint)
	}
	if err != nil {
		return nil, err
	}
	return pin.New(r.Server.Name, r.Launch, listing, pin.PlacesOf(m, endpoint.Env))
}
