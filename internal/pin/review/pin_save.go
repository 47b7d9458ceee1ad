package review

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// save writes and returns the pin with the accepted changes, and with the findings that were shown for them.
// It leaves the file alone if the pin would be the same.
func (rv reviewer) save(r standing.Result, changes pin.Drift, shown []scan.Finding) (*pin.Pin, error) {
	next, err := rv.withChanges(r, changes)
	if err != nil {
		return nil, err
	}
	next, refreshed := next.Refreshed(r.Served)
	next.Release = r.Release
	next.Owner = cmp.Or(rv.Owner, next.Owner)
	next.ReviewBy = cmp.Or(rv.ReviewBy, next.ReviewBy)
	if len(changes) > 0 || rv.AcceptFindings {
		next.Accepted = rv.acceptedKeys(r.Server, next, shown)
	}

	sameItems := next.Hash() == r.Pinned.Hash() && !refreshed
	if sameItems && sameReviewDetails(next, r.Pinned) {
		// The pin may be a colleague's. The history records that this person has agreed to its launch too.
		if !r.Slot.AcceptedHere(r.Launch) {
			rv.record(r, pin.Accepted, next)
		}
		return next, nil
	}
	if rv.DryRun {
		return next, nil
	}

	if err := r.Slot.Save(next); err != nil {
		return nil, err
	}
	rv.record(r, pin.Accepted, next)
	rv.say("", show.Green, "Pinned %s in %s.", show.Line(r.Server.Name), show.Line(rv.machine.Short(r.Slot.Path)))
	if rest := pin.Compare(next, r.Served); len(rest) > 0 {
		rv.say("", show.Yellow, "Still not accepted: %s.", rest)
	}
	if r.Upgraded() {
		rv.say("", plain, "A running Claude Code gets the new release when you reconnect the server with /mcp.")
	}
	return next, nil
}

// withChanges returns the pin with the changes, which replace what it held or with --add are kept beside it.
func (rv reviewer) withChanges(r standing.Result, changes pin.Drift) (*pin.Pin, error) {
	if rv.Add {
		return r.Pinned.Add(changes), nil
	}
	next := r.Pinned.Apply(r.Server.Name, changes)
	if !rv.DropVariants || !next.HasVariants() {
		return next, nil
	}
	// Colleagues may depend on the variants, so a yes to something else does not cover this.
	drop, err := rv.Confirm("Drop the variants that " + show.Line(r.Server.Name) + " does not serve here?")
	if drop {
		next = next.Only(r.Served)
	}
	return next, err
}

// sameReviewDetails reports whether two pins have the same release, owner, review date and accepted findings.
func sameReviewDetails(a, b *pin.Pin) bool {
	sameUpkeep := a.Owner == b.Owner && a.ReviewBy == b.ReviewBy
	return sameUpkeep && sameCutOff(a.Release, b.Release) && slices.Equal(a.Accepted, b.Accepted)
}

func sameCutOff(a, b pin.Release) bool { return a.Before.Equal(b.Before) && a.Obstacle == b.Obstacle }

// acceptedKeys returns the sorted keys of the findings that p is to accept: those
// that it accepted before and those that were shown. A finding that is gone loses its key.
func (rv reviewer) acceptedKeys(server claude.Server, p *pin.Pin, shown []scan.Finding) []string {
	accepted := map[string]bool{}
	for _, key := range p.Accepted {
		accepted[key] = true
	}
	for _, f := range shown {
		accepted[f.Key()] = true
	}

	var keys []string
	if p.HasVariants() {
		keys = slices.Collect(maps.Keys(accepted)) // Listing leaves out the variants, whose findings are not gone
	} else if len(accepted) > 0 {
		for _, f := range scan.Definitions(server.Name, p.Listing()) {
			if accepted[f.Key()] {
				keys = append(keys, f.Key())
			}
		}
	}
	// Findings in the server's entry were shown with its launch. A high one is accepted only on request.
	for _, f := range scan.Entry(server) {
		acceptedNow := f.Severity < scan.High || rv.AcceptFindings
		if acceptedNow || accepted[f.Key()] {
			keys = append(keys, f.Key())
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// record keeps the person's answer in the history and the audit log.
// The answer stands even if they cannot be written, so that is only a warning.
func (rv reviewer) record(r standing.Result, answer pin.What, p *pin.Pin) {
	if rv.DryRun {
		return
	}
	entry := r.Entry(rv.machine, audit.EventPin)
	entry.Decision = policy.Deny.String()
	if answer == pin.Accepted {
		entry.Decision = policy.Approve.String()
	}
	if r.Upgraded() {
		entry.Note = strings.TrimSuffix("release changed, "+entry.Note, ", ")
	}
	historyErr := r.Slot.Record(answer, p, time.Now())
	logErr := audit.Append(rv.machine.StateDir, entry)
	if err := errors.Join(historyErr, logErr); err != nil {
		rv.say("", show.Yellow, "warning: this could not be recorded: %v", err)
	}
}
