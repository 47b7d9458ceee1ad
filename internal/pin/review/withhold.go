package review

import (
	"errors"
	"slices"

	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
)

// isNamePinned reports whether a person has accepted the name of a changed item. A new name can be a sentence.
func isNamePinned(c pin.Change) bool { return c.Pinned.Hash != "" }

// printNamesOnly stands in for a difference where a model reads the output.
func (p page) printNamesOnly(drift pin.Drift, found []scan.Finding) {
	for _, c := range drift.OncePerName() {
		if isNamePinned(c) {
			p.say("  ", plain, "%s %s", escapeLine(c.Pinned.String()), c.How)
		}
	}
	p.printFindingsInBrief(found, everyName)
	p.printWithheld()
}

func (p page) printWithheld() { p.say("", show.Yellow, "%s", show.Withheld) }

// withholdQuotes returns results without what their errors quote from the servers, if a model reads the output.
func (p page) withholdQuotes(results []standing.Result) []standing.Result {
	if !p.style.NamesOnly {
		return results
	}
	results = slices.Clone(results)
	for i, r := range results {
		if r.Cause == nil || mcp.Cause(r.Cause) == r.Cause.Error() {
			continue
		}
		problem, hint := mcp.SplitCause(r.Cause)
		results[i].Cause = errors.New(problem + "; what it said is shown only in a terminal")
		if hint != "" {
			results[i].Cause = show.Hint(results[i].Cause, hint)
		}
	}
	return results
}

// itemToShow returns a change's item, without its name if a model reads the output and nobody has accepted that.
func (p page) itemToShow(c pin.Change) pin.Item {
	if p.style.NamesOnly && !isNamePinned(c) {
		return pin.Item{Kind: c.Item().Kind}
	}
	return c.Item()
}
