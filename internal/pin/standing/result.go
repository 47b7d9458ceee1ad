package standing

import (
	"errors"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/parse/runner"
	"hookpin/internal/pin"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// EventCheck is the audit log's event for a check at any time but the start of a session.
const EventCheck = "check"

// errNotListed is the cause for a server whose launch is the pinned one, until it is started.
var errNotListed = errors.New("it was not started")

// A Result is how a check found one server, with the evidence.
// It is a value: each step of a check returns a new one.
type Result struct {
	Facts policy.PinFacts

	Server claude.Server
	Slot   pin.Slot
	Launch pin.Item
	Pinned *pin.Pin  // nil if there is none, or it is broken
	Served *pin.Pin  // nil if the server was not listed
	Drift  pin.Drift // how Served, or else Launch, differs from Pinned
	Cause  error     // for PinUnverified and PinBroken; it may quote the server, which Facts never does

	// Release is what List starts: the pinned one, unless the command differs.
	Release    pin.Release
	NewRelease bool // List is to start the newest release instead, and put that in Release

	// ToStart tells List to start the server. Inspect sets it for the pinned launch, unless the policy
	// denies or skips the server. Before List, a caller that needs the person's consent clears or sets it.
	ToStart bool
	ToRelay bool // the caller is about to put the server behind the relay

	Relayed    bool  // Served is what a relay was served, and not what the check was
	Unrecorded error // why the history could not be written

	fetch   runner.Command // how the launch gets its code
	layers  policy.Layers
	subject policy.Server
	stamp   string // of the pin file, taken before it is read, so that a pin written in between is read again

	forReview bool // see Options
}

// newResult reads a server's pin, and returns the result for a server of which nothing else is known yet.
func newResult(m *machine.Machine, layers policy.Layers, s claude.Server) Result {
	slot := pin.SlotOf(m, s.Name, s.Source)
	r := Result{
		Facts:   policy.PinFacts{Basis: policy.ByRecord}, // there is no launch for [servers] to judge
		Server:  s,
		Slot:    slot,
		layers:  layers,
		subject: Subject(m, Identity(s)),
		stamp:   slot.Stamp(),
	}
	pinned, err := slot.Load()
	r.Pinned = pinned
	r.Facts.Status = StatusByPin(pinned, err, policy.PinUnverified)
	switch {
	case err != nil:
		return r.withCause(r.Facts.Status, err)
	case pinned != nil:
		r.Cause = errNotListed
	}
	return r
}

// Decision returns the policy's answer to the server as it stands.
func (r Result) Decision() policy.ServerDecision { return r.layers.DecideServer(r.subject, r.Facts) }

// LeftOut reports whether there is nothing to say of the server: [pins] skips it, and [servers] does not deny it.
func (r Result) LeftOut() bool {
	d := r.Decision()
	return d.Skipped && d.Denial == ""
}

// lacksOnlyListing reports whether the pin is sound, and nothing that can be known without a listing differs from it.
func (r Result) lacksOnlyListing() bool { return errors.Is(r.Cause, errNotListed) }

// withDrift returns the result for a server that could be compared with its pin, or has none.
func (r Result) withDrift(status policy.PinStatus, drift pin.Drift) Result {
	r.Facts.Status = status
	r.Facts.Detail = drift.String()
	r.Drift = drift
	r.Cause = nil
	return r
}

// withCause returns the result for a server that could not be compared with its pin.
func (r Result) withCause(status policy.PinStatus, cause error) Result {
	r.Facts.Status = status
	r.Facts.Detail, _ = mcp.SplitCause(cause)
	r.Served = nil
	r.Drift = nil
	r.Cause = cause
	return r
}

// withServed returns the result of comparing served with the pin.
func (r Result) withServed(served *pin.Pin) Result {
	r.Served = served
	drift := pin.Compare(r.Pinned, served)
	status := policy.PinOK
	if len(drift) > 0 {
		status = policy.PinChanged
	}
	// Only "hookpin pin" lists a server whose pin is broken, and it reviews that one as if it had none.
	return r.withDrift(StatusByPin(r.Pinned, nil, status), drift)
}

// Overdue reports whether the pin's review date has passed.
func (r Result) Overdue(now time.Time) bool {
	return r.Pinned != nil && r.Pinned.ReviewBy != "" && r.Pinned.ReviewBy < now.Format(time.DateOnly)
}

// Entry returns the result as a line for the audit log.
func (r Result) Entry(m *machine.Machine, event string) audit.Entry {
	entry := audit.Entry{
		Event:   event,
		Project: m.Root,
		Server:  r.Server.Name,
		Status:  r.Facts.Status.String(),
		Pinned:  r.Pinned.Hash(),
		Served:  r.Served.Hash(),
		Note:    r.Drift.String(),
	}
	if decision := r.Decision(); decision.Denial != "" {
		entry.Decision = decision.Effect.String()
		entry.Rules = decision.Rules()
		entry.Note = "not started"
	}
	return entry
}

// Log adds a line for each result to the audit log.
func Log(m *machine.Machine, results []Result) error {
	for _, r := range results {
		if r.LeftOut() {
			continue
		}
		if err := audit.Append(m.StateDir, r.Entry(m, EventCheck)); err != nil {
			return err
		}
	}
	return nil
}
