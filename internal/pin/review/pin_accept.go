package review

import (
	"errors"
	"fmt"
	"slices"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/policy"
)

// review shows what one started server serves, asks whether to accept it, and saves the pin.
func (rv reviewer) review(r standing.Result) (Outcome, error) {
	defer rv.blank()

	r = rv.chooseListing(r)
	if r.Served == nil {
		rv.say("", show.Yellow, "%s could not be listed: %v", show.Line(r.Server.Name), r.Cause)
		return outcomeOf(r, Unlisted), nil
	}
	changes, err := rv.changesToAccept(r)
	if err != nil {
		return Outcome{}, err
	}
	if len(changes) == 0 && !r.Upgraded() {
		return rv.reviewUnchanged(r)
	}
	return rv.reviewChanges(r, changes)
}

// chooseListing returns the result to review, and says why if the relay has seen other text than r holds.
// It takes the relay's text only if hookpin's own connection has nothing new to show.
func (rv reviewer) chooseListing(r standing.Result) standing.Result {
	sighting := r.Sighting(rv.machine)
	if sighting == nil {
		return r
	}
	name := show.Line(r.Server.Name)
	when := sighting.When()

	ownListingIsNew := r.Served != nil && r.Facts.Status != policy.PinOK
	if ownListingIsNew {
		rv.say("", show.Yellow, "On %s, %s served Claude Code something other than the text below. "+
			"If the relay still withholds it afterwards, run this again.", when, name)
		return r
	}

	// The relay may have seen a poisoned text that the server has since been rid of. So --yes
	// accepts it only if the person named the server and a running relay is still served that text.
	namedAndStillServed := rv.Named && sighting.Live
	if !rv.Attended && !namedAndStillServed {
		rv.say("", show.Yellow, "On %s, %s served Claude Code something else, through the relay. "+
			"That is not accepted.", when, name)
		rv.say("", plain, "hint: to review it, answer the questions in a terminal: %s", r.Slot.Command("pin"))
		return r
	}

	if r.Served == nil {
		rv.say("", show.Yellow, "%s could not be listed: %v\n"+
			"Below is what it served to Claude Code, through the relay, on %s.", name, r.Cause, when)
	} else {
		rv.say("", show.Yellow, "%s matches its pin now, but on %s it served Claude Code something else. "+
			"Below is what the relay saw.", name, when)
	}
	return r.WithSighting(sighting)
}

// changesToAccept returns the server's drift, or with --tool a part of it.
func (rv reviewer) changesToAccept(r standing.Result) (pin.Drift, error) {
	if r.Pinned != nil && r.Pinned.Script {
		if len(rv.Tools) > 0 {
			err := errors.New("a hash-only pin cannot be changed tool by tool")
			return nil, show.Hint(err, "pin the whole server once: "+r.Slot.Command("pin"))
		}
		// Such a pin covers only part of each tool, so everything is reviewed as new.
		return pin.Compare(nil, r.Served), nil
	}
	if len(rv.Tools) == 0 {
		return r.Drift, nil
	}

	if err := rv.checkToolNames(r); err != nil {
		return nil, err
	}
	var changes pin.Drift
	for _, c := range r.Drift {
		item := c.Item()
		isNamedTool := item.Kind == pin.KindTool && slices.Contains(rv.Tools, item.Name)
		neededByEveryTool := item.Kind == pin.KindLaunch || item.Kind == pin.KindInstructions
		if isNamedTool || neededByEveryTool {
			changes = append(changes, c)
		}
	}
	return changes, nil
}

// checkToolNames returns an error for the first name after --tool that is neither served nor pinned.
func (rv reviewer) checkToolNames(r standing.Result) error {
	var served []string
	for _, tool := range r.Served.Of(pin.KindTool) {
		served = append(served, tool.Name)
	}
	for _, name := range rv.Tools {
		_, isPinned := r.Pinned.Find(pin.KindTool, name)
		if isPinned || slices.Contains(served, name) {
			continue
		}
		hint := "leave out --tool to see them all"
		if nearest, ok := spelling.Nearest(name, served); ok && !rv.style.NamesOnly {
			hint = fmt.Sprintf("did you mean %q?", nearest)
		}
		return show.Hint(fmt.Errorf("%s has no tool called %q", r.Server.Name, name), hint)
	}
	return nil
}

// reviewUnchanged says that there is nothing to accept.
// The pin may still gain an owner, a review date or accepted findings.
func (rv reviewer) reviewUnchanged(r standing.Result) (Outcome, error) {
	name := show.Line(r.Server.Name)
	if len(r.Drift) > 0 {
		rv.say("", plain, "%s: nothing to accept in the tools named.", name)
	} else {
		rv.say("", show.Green, "%s matches its pin: %s.", name, countItems(r.Pinned))
	}
	rv.printRelease(r, oneLine)

	var found []scan.Finding
	if rv.AcceptFindings {
		found = scan.Without(scan.Definitions(r.Server.Name, r.Pinned.Listing()), r.Pinned.Accepted)
		rv.printFindings(found)
	}
	saved, err := rv.save(r, nil, found)
	return Outcome{Server: r.Server, State: Unchanged, Pin: saved}, err
}

// reviewChanges shows changes with their findings, and pins them if the person accepts.
func (rv reviewer) reviewChanges(r standing.Result, changes pin.Drift) (Outcome, error) {
	found := scanDrift(r.Pinned, r.Served, changes)
	rv.present(r, changes, found)
	runsSameCode := len(pin.ComparePart(r.Pinned, []pin.Item{r.Launch})) == 0 && !r.Upgraded()
	if runsSameCode && mayBeVariant(r, found) && !rv.Add {
		rv.say("", plain, "hint: %s", addHint(r))
	}
	accepted, err := rv.askToAccept(r, found)
	if err != nil {
		return Outcome{}, err
	}
	if !accepted {
		rv.record(r, pin.Refused, r.Served)
		return outcomeOf(r, Refused), nil
	}

	saved, err := rv.save(r, changes, found)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Server: r.Server, State: Accepted, Pin: saved, FirstPin: r.Pinned == nil}
	isDuplicated := func(c pin.Change) bool { return c.How == pin.Duplicated }
	if slices.ContainsFunc(changes, isDuplicated) {
		rv.say("", show.Yellow, "A name that is served twice cannot be pinned, and stays blocked.")
		outcome.State = Refused
	}
	return outcome, nil
}

// askToAccept asks whether to pin what was shown. After a high finding it refuses without asking.
func (rv reviewer) askToAccept(r standing.Result, found []scan.Finding) (bool, error) {
	name := show.Line(r.Server.Name)
	if scan.Worst(found) == scan.High && !rv.AcceptFindings {
		rv.say("", show.Red, "%s was not pinned, because of a high finding.", name)
		rv.say("", plain, "hint: if you have read it in a terminal and trust it: %s --accept-findings",
			r.Slot.Command("pin"))
		return false, nil
	}
	question := "Accept " + name + "?"
	if rv.Add {
		question = "Accept this for " + name + " too, and keep what its pin holds?"
	}
	accepted, err := rv.ask(question)
	if err == nil && !accepted {
		rv.say("", plain, "%s was not pinned.", name)
	}
	return accepted, err
}
