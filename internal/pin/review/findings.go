package review

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/show"
)

// An itemID tells an item from the others of its server.
type itemID struct {
	kind pin.Kind
	name string
}

func idOf(item pin.Item) itemID { return itemID{item.Kind, item.Name} }

// itemOfFinding returns the item that a finding in a server's definitions is about.
func itemOfFinding(f scan.Finding) itemID {
	switch {
	case f.Tool != "":
		return itemID{pin.KindTool, f.Tool}
	case f.Prompt != "":
		return itemID{pin.KindPrompt, f.Prompt}
	}
	return itemID{kind: pin.KindInstructions}
}

// scanDrift returns the findings in the changed parts of served that nobody has accepted.
// The whole listing is scanned, since a finding can depend on the other tools.
func scanDrift(pinned, served *pin.Pin, drift pin.Drift) []scan.Finding {
	if served == nil || len(drift) == 0 {
		return nil
	}
	changed := map[itemID]bool{}
	for _, c := range drift {
		changed[idOf(c.Item())] = true
	}
	found := scan.Without(scan.Definitions(served.Server, served.Listing()), acceptedIn(pinned))
	return slices.DeleteFunc(found, func(f scan.Finding) bool { return !changed[itemOfFinding(f)] })
}

// acceptedIn returns the keys of the findings that p accepts. p may be nil.
func acceptedIn(p *pin.Pin) []string {
	if p == nil {
		return nil
	}
	return p.Accepted
}

// pendingFindings are those not yet printed, by the item that they are about.
// An item can appear under several headings, and its findings go under the first.
type pendingFindings map[itemID][]scan.Finding

func newPendingFindings(found []scan.Finding) pendingFindings {
	pending := pendingFindings{}
	for _, f := range found {
		id := itemOfFinding(f)
		pending[id] = append(pending[id], f)
	}
	return pending
}

// take removes an item's findings and returns them.
func (pending pendingFindings) take(item pin.Item) []scan.Finding {
	found := pending[idOf(item)]
	delete(pending, idOf(item))
	return found
}

// printFindings prints findings with "!" in the margin, which sets them off from the server's text around them.
func (p page) printFindings(found []scan.Finding) {
	for _, f := range scan.Fit(p.style, found) {
		p.printAlike([]scan.Finding{f}, "")
	}
}

// printEntryFindings prints each kind of finding in servers' entries once, with the servers that have it.
func (p page) printEntryFindings(found []scan.Finding) {
	for _, alike := range groupAlike(scan.Fit(p.style, found)) {
		var names []string
		for _, f := range alike {
			names = append(names, show.Line(f.Server))
		}
		p.printAlike(alike, " in "+strings.Join(slices.Compact(names), ", "))
	}
}

// printAlike prints findings that differ only in their excerpts.
func (p page) printAlike(alike []scan.Finding, where string) {
	first := alike[0]
	margin := span{"!   ", findingColour(first)}
	p.printFindingTitle(first, where)
	for _, f := range alike {
		if f.Excerpt != "" {
			p.wrap(margin, margin, span{text: show.Line(f.Place) + ": " + escapeLine(f.Excerpt)})
		}
	}
	if first.Advice != "" {
		p.wrap(margin, margin, span{text: "hint: " + show.Line(first.Advice)})
	}
}

// printFindingTitle prints a finding's severity, rule and message. where is escaped, and follows the rule.
func (p page) printFindingTitle(f scan.Finding, where string) {
	if p.style.NamesOnly {
		f = f.WithoutText()
	}
	colour := findingColour(f)
	title := span{fmt.Sprintf("%s %s", f.Severity, f.Rule), colour}
	p.wrap(span{"! ", colour}, span{"!   ", colour}, title, span{text: where + ": " + show.Line(f.Message)})
}

func findingColour(f scan.Finding) show.Colour {
	if f.Severity == scan.High {
		return show.Red
	}
	return show.Yellow
}
