package standing

import (
	"context"
	"errors"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/policy"
)

var errNoLaunch = errors.New("no configuration file shows its launch")

// currentCheck returns the session's check of a server, and makes one first if there is none that still holds.
func (t *Tracker) currentCheck(ctx context.Context, server policy.Server) savedCheck {
	c, checked := t.loadCheck(server)
	switch {
	case checked && t.stillHolds(c):
		return c
	case !checked && t.pinStamp(server) == "":
		return withoutPin(server)
	}
	return t.recheck(ctx, server)
}

// stillHolds reports whether a saved check can be used as it is. It cannot if the pin file
// has changed, or another try may do better, or the policy may have lifted a denial.
func (t *Tracker) stillHolds(c savedCheck) bool {
	if c.denied() {
		return t.KeepDenials
	}
	return c.Stamp == t.pinStamp(c.server()) && !c.inconclusive()
}

func (t *Tracker) pinStamp(server policy.Server) string {
	return pin.SlotOf(t.Machine, server.Name, server.Source).Stamp()
}

// withoutPin stands for the check of a server that has no pin file, and so nothing to be compared with.
func withoutPin(server policy.Server) savedCheck {
	return savedCheck{Name: server.Name, Source: server.Source, Facts: policy.PinFacts{Status: policy.PinUnpinned}}
}

// recheck checks one server and saves the outcome. Of hooks that ask at the same time, one does so for all.
func (t *Tracker) recheck(ctx context.Context, server policy.Server) savedCheck {
	asked := time.Now().UnixNano()
	t.announceWait()
	unlock := t.lock("server-" + checkFile(server))
	defer unlock()

	earlier, checked := t.loadCheck(server)
	if checked {
		doneMeanwhile := earlier.Time >= asked && earlier.Stamp == t.pinStamp(server)
		if doneMeanwhile || t.stillHolds(earlier) {
			return earlier
		}
	} else {
		// A hook that was killed may have written only the copy in exposedFolder.
		earlier, _ = readCheck(t.Session, exposedFolder+"/"+checkFile(server))
	}

	r := t.checkOne(ctx, server)
	c := followUp(earlier, r)
	now, before := c.Facts, earlier.Facts
	if now.Status != before.Status || now.Detail != before.Detail || now.Denial != before.Denial {
		t.log(r.Entry(t.Machine, EventCheck))
	}
	_ = t.saveCheck(c) // if that fails, the next call checks again
	return c
}

// checkOne checks the server that the client has named, which may have no entry in any file.
func (t *Tracker) checkOne(ctx context.Context, server policy.Server) Result {
	if s, configured := t.entry(server); configured && !s.Disabled {
		results, _ := t.check(ctx, []claude.Server{s}) // if it was interrupted, the result says so
		return results[0]
	}
	r := newResult(t.Machine, t.Layers, claude.Server{Name: server.Name, Source: server.Source})
	if !r.lacksOnlyListing() {
		return r
	}
	// Starting the pinned launch would say nothing about the one that the client runs.
	cause := show.Hint(errNoLaunch, `put it behind "hookpin relay", or use "hookpin run"`)
	return r.withCause(policy.PinUnverified, cause)
}

// check takes the three steps of a check, for all of servers at once. The only error is ErrInterrupted.
func (t *Tracker) check(ctx context.Context, servers []claude.Server) ([]Result, error) {
	inspected := Inspect(t.Machine, t.Layers, servers, t.Config().Servers)
	consented := t.requireConsent(inspected)
	for i, r := range consented {
		consented[i] = r.asTheClientStartsIt(t.Machine)
	}
	if len(toStart(consented)) > 0 {
		t.announceWait()
	}
	return List(ctx, t.Machine, consented, Options{})
}

// assumeAsPinned stands for a check under AsPinned. It inspects the server, and takes it to serve what its pin holds.
func (t *Tracker) assumeAsPinned(server policy.Server) savedCheck {
	if t.pinStamp(server) == "" {
		return withoutPin(server)
	}
	var r Result
	if s, configured := t.entry(server); configured && !s.Disabled {
		r = inspect(t.Machine, t.Layers, s, Names(t.Config().Servers))
	} else {
		r = newResult(t.Machine, t.Layers, claude.Server{Name: server.Name, Source: server.Source})
	}
	if r.lacksOnlyListing() {
		r.Served = r.Pinned
		r = r.withDrift(policy.PinOK, nil)
	}
	return newSavedCheck(r)
}
