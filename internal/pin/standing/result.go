package standing

import (
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// A Result is the answer for one server.
type Result struct {
	Server claude.Server
	Slot   pin.Slot
	Stamp  string // of the pin file when it was read
	Launch pin.Item

	Status policy.PinStatus
	Pinned *pin.Pin  // nil if there is none, or it is broken
	Served *pin.Pin  // nil if the server was not listed
	Drift  pin.Drift // if changed
	Cause  error     // if unverified; it may quote the server, see mcp.Cause

	Relayed    bool   // Served is what a relay is being served, and not what the check was
	Broken     bool   // the cause is the pin file
	Skipped    bool   // by [pins] skip
	Objection  string // why [servers] denies the server, if it does
	Unrecorded error  // why the history could not be written
}

// Startable reports whether only a listing is missing: the launch is the
// pinned one, and the policy neither denies nor skips the server.
func (r *Result) Startable() bool {
	return r.Status == policy.PinUnverified && r.Cause == nil && r.Objection == "" && !r.Skipped
}

// LeftOut reports whether there is nothing to say of the server: [pins] skips it, and [servers] does not deny it.
func (r *Result) LeftOut() bool { return r.Skipped && r.Objection == "" }

// Judge compares served with the pin, and makes that the result.
func (r *Result) Judge(served *pin.Pin) {
	r.Served, r.Drift, r.Cause = served, pin.Compare(r.Pinned, served), nil
	switch {
	case r.Pinned == nil:
		r.Status = policy.PinUnpinned
	case len(r.Drift) > 0:
		r.Status = policy.PinChanged
	default:
		r.Status = policy.PinOK
	}
}

// Objection returns why the policy's [servers] denies a launch among the
// servers of a session, or "" if it does not.
func Objection(layers policy.Layers, launch policy.Launch, session []string) string {
	for _, verdict := range layers.ServerVerdicts(launch, session) {
		if !verdict.Audit {
			return "it " + verdict.Problem
		}
	}
	return ""
}

// Overdue reports whether the pin's review date has passed.
func (r *Result) Overdue(now time.Time) bool {
	return r.Pinned != nil && r.Pinned.ReviewBy != "" && r.Pinned.ReviewBy < now.Format(time.DateOnly)
}

// Entry returns the result as a line for the audit log.
func (r *Result) Entry(m *machine.Machine, event string) audit.Entry {
	e := audit.Entry{
		Event: event, Project: m.Root, Server: r.Server.Name,
		Status: r.Status.String(), Pinned: r.Pinned.Hash(), Served: r.Served.Hash(), Note: r.Drift.String(),
	}
	if r.Objection != "" {
		e.Decision, e.Rules, e.Note = policy.Deny.String(), []string{"servers"}, "not started"
	}
	return e
}

// EventCheck is the audit log's event for a verdict at any time but the start of a session.
const EventCheck = "check"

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

// ExitCode returns the status of a check: 2 for a broken pin; else 1 for drift
// or a server that is unpinned or denied; else 3 for one that is unverified.
func ExitCode(results []Result) int {
	code := 0
	for _, r := range results {
		switch {
		case r.LeftOut():
		case r.Broken:
			return 2
		case r.Objection != "", r.Status == policy.PinChanged, r.Status == policy.PinUnpinned:
			code = 1
		case r.Status != policy.PinOK && code == 0:
			code = 3
		}
	}
	return code
}
