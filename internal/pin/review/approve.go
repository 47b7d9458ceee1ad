package review

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// review takes one listed server from its text to its pin.
func (rv reviewer) review(r *standing.Result) (Outcome, error) {
	outcome := Outcome{Server: r.Server, State: Refused, Pin: r.Pinned}
	if errors.Is(r.Cause, standing.ErrInterrupted) {
		return outcome, r.Cause
	}
	defer rv.blank()
	r = rv.offerRelayed(r)
	if r.Served == nil {
		rv.say("", show.Yellow, "%s could not be listed: %v", show.Line(r.Server.Name), r.Cause)
		outcome.State, outcome.Cause = Unlisted, r.Cause
		return outcome, nil
	}
	changes, err := rv.choose(r)
	if err != nil {
		return outcome, err
	}
	found := scanDrift(r.Pinned, r.Served, changes)
	if len(changes) == 0 {
		found, outcome.State = rv.unchanged(r), Unchanged
	} else {
		rv.show(r, changes, found)
		if ok, err := rv.ask(r, changes, found); err != nil {
			return outcome, err
		} else if !ok {
			rv.record(r, pin.Refused, r.Served)
			return outcome, nil
		}
		outcome.State = Approved
	}
	if outcome.Pin, err = rv.save(r, changes, found); err != nil {
		return outcome, err
	}
	if slices.ContainsFunc(changes, func(c pin.Change) bool { return c.How == pin.Duplicated }) {
		rv.say("", show.Yellow, "A name that is served twice cannot be pinned, and stays blocked.")
		outcome.State = Refused
	}
	return outcome, nil
}

// offerRelayed returns the result to review. That is what Claude Code was served
// if hookpin's own connection has nothing new to show, and otherwise r.
func (rv reviewer) offerRelayed(r *standing.Result) *standing.Result {
	s := r.Sighting(rv.m)
	switch name := show.Line(r.Server.Name); {
	case s == nil:
	case r.Served != nil && r.Facts.Status != policy.PinOK:
		rv.say("", show.Yellow, "On %s, %s served Claude Code something other than the text below. If the relay still withholds it afterwards, run this again.", s.When(), name)
	case !rv.Attended && (!rv.Named || !s.Live):
		// It may be the very text that the server was restored to be rid of.
		rv.say("", show.Yellow, "On %s, %s served Claude Code something else, through the relay. That stays unapproved.", s.When(), name)
		rv.say("", "", "hint: to review it, run this without --yes: %s", r.Slot.Command("pin"))
	case r.Served == nil:
		rv.say("", show.Yellow, "%s could not be listed: %v\nBelow is what it served to Claude Code, through the relay, on %s.", name, r.Cause, s.When())
		return new(r.WithSighting(s))
	default:
		rv.say("", show.Yellow, "%s matches its pin now, but on %s it served Claude Code something else. Below is what the relay saw.", name, s.When())
		return new(r.WithSighting(s))
	}
	return r
}

// choose returns the changes that are up for approval. The launch and the
// instructions always are, since no tool works without them.
func (rv reviewer) choose(r *standing.Result) (pin.Drift, error) {
	script := r.Pinned != nil && r.Pinned.Script
	switch {
	case script && len(rv.Tools) > 0:
		return nil, show.Hint(errors.New("a pin of the Python script cannot be changed tool by tool"), "pin the whole server once: "+r.Slot.Command("pin"))
	case script: // it vouched for only part of each tool, so all is new
		return pin.Compare(nil, r.Served), nil
	case len(rv.Tools) == 0:
		return r.Drift, nil
	}
	var names []string
	for _, it := range r.Served.Of(pin.KindTool) {
		names = append(names, it.Name)
	}
	for _, tool := range rv.Tools {
		if _, pinned := r.Pinned.Find(pin.KindTool, tool); !pinned && !slices.Contains(names, tool) {
			hint := "leave out --tool to see them all"
			if nearest, ok := spelling.Nearest(tool, names); ok {
				hint = fmt.Sprintf("did you mean %q?", nearest)
			}
			return nil, show.Hint(fmt.Errorf("%s has no tool called %q", r.Server.Name, tool), hint)
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Drift), func(c pin.Change) bool {
		it := c.Item()
		return it.Kind == pin.KindPrompt || it.Kind == pin.KindTool && !slices.Contains(rv.Tools, it.Name)
	}), nil
}

// unchanged says so, and returns the findings that the person thereby accepts.
func (rv reviewer) unchanged(r *standing.Result) []scan.Finding {
	if len(r.Drift) > 0 {
		rv.say("", "", "%s: nothing to approve in the tools named.", show.Line(r.Server.Name))
	} else {
		rv.say("", show.Green, "%s matches its pin: %s.", show.Line(r.Server.Name), contents(r.Pinned))
	}
	if !rv.AcceptFindings {
		return nil
	}
	found := scan.Without(scan.Definitions(r.Server.Name, r.Pinned.Listing()), r.Pinned.Accepted)
	rv.findings(found)
	return found
}

func (rv reviewer) show(r *standing.Result, changes pin.Drift, found []scan.Finding) {
	name := show.Line(r.Server.Name)
	switch {
	case r.Pinned == nil:
		rv.say("", show.Bold, "%s is not pinned. It serves %s.", name, contents(r.Served))
	case r.Pinned.Script:
		rv.say("", show.Bold, "%s has a pin of the Python script, which holds no text. It serves %s.", name, contents(r.Served))
		for _, c := range r.Drift {
			rv.say("  ", show.Yellow, "%s %s since that pin", line(c.Item().String()), c.How)
		}
	default:
		rv.say("", show.Bold, "%s differs from its pin: %s.", name, changes)
		rv.drift(changes, place(found))
		return
	}
	var items []pin.Item
	for _, c := range changes {
		if c.Served.Kind != pin.KindLaunch { // that was shown before it ran
			items = append(items, c.Served)
		}
	}
	rv.full(items, place(found))
}

func (rv reviewer) ask(r *standing.Result, changes pin.Drift, found []scan.Finding) (bool, error) {
	rv.blank()
	name := show.Line(r.Server.Name)
	summary := changes.String()
	if r.Pinned == nil || r.Pinned.Script {
		summary = contents(r.Pinned.Apply(r.Server.Name, changes))
	}
	rv.say("", "", "%s: %s; %s.", name, summary, scan.Tally(found))
	if scan.Worst(found) == scan.High && !rv.AcceptFindings {
		rv.say("", show.Red, "%s was not pinned, because of a high finding.", name)
		rv.say("", "", "hint: if you have read it and trust it: %s --accept-findings", r.Slot.Command("pin"))
		return false, nil
	}
	ok, err := rv.Confirm("Approve " + name + "?")
	if err == nil && !ok {
		rv.say("", "", "%s was not pinned.", name)
	}
	return ok, err
}

// save writes the pin with the approved changes, unless that is the pin as it is.
func (rv reviewer) save(r *standing.Result, changes pin.Drift, found []scan.Finding) (*pin.Pin, error) {
	next := r.Pinned.Apply(r.Server.Name, changes)
	if rv.Owner != "" {
		next.Owner = rv.Owner
	}
	if rv.ReviewBy != "" {
		next.ReviewBy = rv.ReviewBy
	}
	if len(changes) > 0 || rv.AcceptFindings {
		entry := scan.Entry(r.Server)
		for _, f := range entry {
			if f.Severity < scan.High || rv.AcceptFindings {
				found = append(found, f)
			}
		}
		next.Accepted = acceptedKeys(append(scan.Definitions(r.Server.Name, next.Listing()), entry...), next.Accepted, found)
	}
	same := len(changes) == 0 && next.Owner == r.Pinned.Owner && next.ReviewBy == r.Pinned.ReviewBy && slices.Equal(next.Accepted, r.Pinned.Accepted)
	if same && !r.Slot.ApprovedHere(r.Launch) {
		rv.record(r, pin.Approved, next) // a colleague's pin, whose launch this person has now agreed to
	}
	if same || rv.DryRun {
		return next, nil
	}
	if err := r.Slot.Save(next); err != nil {
		return r.Pinned, err
	}
	rv.record(r, pin.Approved, next)
	rv.say("", show.Green, "Pinned %s in %s.", show.Line(r.Server.Name), show.Line(rv.m.Short(r.Slot.Path)))
	if left := pin.Compare(next, r.Served); len(left) > 0 {
		rv.say("", show.Yellow, "Still not approved: %s.", left)
	}
	return next, nil
}

// record keeps a person's answer in the history and the audit log. Neither can undo it.
func (rv reviewer) record(r *standing.Result, what pin.What, p *pin.Pin) {
	if rv.DryRun {
		return
	}
	entry := r.Entry(rv.m, audit.EventPin)
	entry.Decision = policy.Deny.String()
	if what == pin.Approved {
		entry.Decision = policy.Approve.String()
	}
	if err := errors.Join(r.Slot.Record(what, p, time.Now()), audit.Append(rv.m.StateDir, entry)); err != nil {
		rv.say("", show.Yellow, "warning: this could not be recorded: %v", err)
	}
}

// contents returns "14 tools" or "2 tools, 1 prompt and instructions".
func contents(p *pin.Pin) string {
	s := show.Count(len(p.Of(pin.KindTool)), "tool")
	if n := len(p.Of(pin.KindPrompt)); n > 0 {
		s += ", " + show.Count(n, "prompt")
	}
	if _, ok := p.Find(pin.KindInstructions, ""); ok {
		s += " and instructions"
	}
	return s
}
