// Package standing finds out whether MCP servers serve what was pinned.
//
// It answers for its own connection at one moment. A server can answer Claude
// Code differently, or change later; only the relay sees that.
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

// Options say how servers are listed. The zero value is fine.
type Options struct {
	// Timeout is each server's deadline; zero means the policy's.
	Timeout time.Duration
	// Progress, if set, is told which servers are still awaited; in the end, none.
	Progress func(waiting []string)
	// Session holds all the servers that run together, if that is more than those checked.
	Session []claude.Server
}

// Check compares servers with their pins, all at once. It starts only a launch
// that matches its pin and that the policy does not deny. Disabled servers are left out.
// A server that passes has changed all the same if a running relay is served something else.
func Check(ctx context.Context, m *machine.Machine, layers policy.Layers, servers []claude.Server, options Options) []Result {
	results := Inspect(m, layers, servers, options.Session)
	var start []*Result
	for i := range results {
		if r := &results[i]; r.Startable() {
			start = append(start, r)
		}
	}
	List(ctx, m, layers, start, options)
	for _, r := range start {
		if r.Status != policy.PinOK {
			continue
		}
		if s := r.Sighting(m); s != nil && s.Live {
			r.Judge(s.Served)
			r.Relayed = true
		}
	}
	return results
}

// Inspect returns what can be known without starting anything. A result that
// is Startable stays unverified until it has been through List.
func Inspect(m *machine.Machine, layers policy.Layers, servers, session []claude.Server) []Result {
	var results []Result
	names := Names(slices.Concat(servers, session))
	for _, s := range servers {
		if s.Disabled {
			continue
		}
		r := Result{Server: s, Slot: pin.SlotOf(m, s.Name, s.Source), Status: policy.PinUnverified}
		r.Skipped = layers.PinSkips(Subject(m, policy.Server{Name: s.Name, Source: s.Source}))
		r.Launch = pin.Launch(m, s.Launch)
		r.Stamp = r.Slot.Stamp() // before the read, so that a pin written in between is read again
		r.Pinned, r.Cause = r.Slot.Load()
		if s.Problem == nil && layers.HasServers() {
			r.Objection = Objection(layers, Launch(m, s), names)
		}
		switch change, differs := r.Pinned.Judge(r.Launch); {
		case r.Cause != nil:
			r.Broken = true
		case s.Problem != nil:
			r.Cause = s.Problem
			if problem, ok := errors.AsType[claude.Problem](s.Problem); ok {
				r.Cause = show.Hint(fmt.Errorf("its entry at %s:%d is unusable: %s", m.Short(problem.File), problem.Line, problem.Message), problem.Hint)
			}
		case r.Pinned == nil:
			r.Status = policy.PinUnpinned
		case differs:
			r.Status, r.Drift = policy.PinChanged, pin.Drift{change}
		}
		results = append(results, r)
	}
	return results
}

// Subject returns a server as the policy should see it. Under "hookpin run"
// every server is dynamic, and counts as the project's unless its pin is personal.
func Subject(m *machine.Machine, server policy.Server) policy.Server {
	if m.RunDir != "" && server.Source == claude.Dynamic && !pin.SlotOf(m, server.Name, server.Source).Personal {
		server.Source = claude.Project
	}
	return server
}

// Launch returns what a policy's [servers] judges: the launch as it will run.
func Launch(m *machine.Machine, s claude.Server) policy.Launch {
	expanded, _ := s.Expand(m)
	return policy.Launch{Name: s.Name, Command: expanded.Words(), URL: expanded.URL}
}

// Names returns the names of the servers that Claude Code would run.
func Names(servers []claude.Server) []string {
	var names []string
	for _, s := range servers {
		if !s.Disabled && s.Problem == nil {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// List starts the servers of results, all at once, and fills in what they
// serve. The caller answers for consent. A signal ends every server first.
func List(ctx context.Context, m *machine.Machine, layers policy.Layers, results []*Result, options Options) {
	if len(results) == 0 {
		return
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	var waiting []string
	for _, r := range results {
		waiting = append(waiting, r.Server.Name)
	}
	var mu sync.Mutex
	done := func(name string) {
		mu.Lock()
		defer mu.Unlock()
		waiting = slices.DeleteFunc(waiting, func(s string) bool { return s == name })
		if options.Progress != nil {
			options.Progress(waiting)
		}
	}
	done("")
	var wg sync.WaitGroup
	for _, r := range results {
		wg.Go(func() {
			r.list(ctx, m, cmp.Or(options.Timeout, layers.PinTimeout()))
			done(r.Server.Name)
		})
	}
	wg.Wait()
	if ctx.Err() != nil {
		for _, r := range results {
			r.Status, r.Served, r.Drift, r.Cause = policy.PinUnverified, nil, nil, ErrInterrupted
		}
	}
}

// ErrInterrupted is the cause when a check was ended from outside.
var ErrInterrupted = errors.New("the check was interrupted")

func (r *Result) list(ctx context.Context, m *machine.Machine, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	served, err := r.fetch(ctx, m)
	if err != nil {
		if ctx.Err() != nil {
			err = show.Hint(err, fmt.Sprintf("if the server needs more than %v to start, raise [pins] timeout", timeout))
		}
		r.Status, r.Drift, r.Cause = policy.PinUnverified, nil, oauth.Advise(err, r.Server.Name)
		return
	}
	r.Judge(served)
	// The history is a record, not a guard: losing a line of it changes no verdict.
	r.Unrecorded = r.Slot.Record(pin.Listed, served, time.Now())
}

func (r *Result) fetch(ctx context.Context, m *machine.Machine) (*pin.Pin, error) {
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
