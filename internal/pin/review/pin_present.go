package review

import (
	"fmt"
	"strings"

	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
)

// present shows what the person is about to accept: a summary of what decides it, and then the text.
// If the pager takes the text, only the summary stays on the screen.
func (rv reviewer) present(r standing.Result, changes pin.Drift, found []scan.Finding) {
	if rv.style.NamesOnly {
		rv.printSummary(r, changes, found, everyName)
		rv.printNamesOnly(changes, nil)
		return
	}
	var text strings.Builder
	page{w: &text, style: rv.style}.printText(r, changes, found)
	if rv.Pager != nil && rv.Pager(rv.pagerHeading(r, changes, found), text.String()) {
		rv.printSummary(r, changes, found, oneLine)
		return
	}
	rv.printSummary(r, changes, found, everyName)
	fmt.Fprintln(rv.w, text.String())
	rv.say("", plain, "%s: %s; %s.", show.Line(r.Server.Name), describe(r, changes), scan.Tally(found))
}

// pagerHeading returns the launch and the summary, which the pager hides while it has the screen.
func (rv reviewer) pagerHeading(r standing.Result, changes pin.Drift, found []scan.Finding) string {
	var heading strings.Builder
	rv.w = &heading
	rv.say("", show.Bold, "%s", rv.title(r.Server))
	rv.printLaunch(r)
	rv.printEntryFindings(entryFindings(r))
	rv.blank()
	rv.printSummary(r, changes, found, everyName)
	return heading.String()
}

// hasPinnedText reports whether there is an earlier text to show a difference from.
func hasPinnedText(r standing.Result) bool { return r.Pinned != nil && !r.Pinned.Script }

// describe counts the changes, or the items if no text is pinned.
func describe(r standing.Result, changes pin.Drift) string {
	if r.Upgraded() {
		return strings.TrimSuffix("release changed, "+changes.String(), ", ")
	}
	if hasPinnedText(r) {
		return changes.String()
	}
	return countItems(r.Pinned.Apply(r.Server.Name, changes))
}

// printSummary prints how a server stands, its findings, and its tools by what they can do.
func (p page) printSummary(r standing.Result, changes pin.Drift, found []scan.Finding, l length) {
	standsAs := " differs from its pin"
	if !hasPinnedText(r) {
		standsAs = ""
	}
	p.say("", show.Bold, "%s%s: %s; %s.", show.Line(r.Server.Name), standsAs, describe(r, changes), scan.Tally(found))
	if r.Pinned != nil && r.Pinned.Script {
		p.say("  ", show.Yellow, "It has a hash-only pin, which holds no text.")
		for _, c := range r.Drift {
			p.say("  ", show.Yellow, "%s %s since that pin", escapeLine(p.itemToShow(c).String()), c.How)
		}
	}
	p.printRelease(r, l)
	p.printFindingsInBrief(found, l)
	p.printAbilities(r.Server.Name, changes, l)
}

// printText prints the difference from the pinned text, or the whole text if none is pinned.
func (p page) printText(r standing.Result, changes pin.Drift, found []scan.Finding) {
	if hasPinnedText(r) {
		p.printDriftToReview(changes, found)
		return
	}
	var items []pin.Item
	for _, c := range changes {
		if c.Served.Kind != pin.KindLaunch { // The launch was shown before the server was started.
			items = append(items, c.Served)
		}
	}
	p.printItems(items, found)
}
