package review

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/show"
)

// A length says how many names a summary lists.
type length int

const (
	everyName length = iota
	oneLine          // for each group, but for the tools that run code
)

// printAbilities names the tools that changes bring or alter, grouped by what they seem able to do.
//
//	RUNS CODE     browser_evaluate, browser_run_code_unsafe
//	reads         read_file, list_directory and 8 more
func (p page) printAbilities(server string, changes pin.Drift, l length) {
	var groups [scan.Reads + 1][]string
	for _, c := range changes.OncePerName() {
		if c.How != pin.Removed && c.Served.Kind == pin.KindTool {
			ability := scan.AbilityOf(server, json.RawMessage(c.Served.JSON))
			groups[ability] = append(groups[ability], escapeWord(c.Served.Name))
		}
	}
	for i, names := range groups {
		if names == nil {
			continue
		}
		ability := scan.Ability(i)
		label := span{fmt.Sprintf("  %-14s", ability), colourOf(ability)}
		list := span{text: strings.Join(names, ", ")}
		switch {
		case p.style.NamesOnly:
			list.text = show.Count(len(names), "tool")
		case ability == scan.RunsCode:
			list.colour = show.Red
		case l == oneLine:
			list.text = firstThatFit(names, p.style.Width-len(label.text))
		}
		p.printLabelled(label, list)
	}
}

func colourOf(ability scan.Ability) show.Colour {
	switch ability {
	case scan.RunsCode:
		return show.Red
	case scan.Destroys, scan.Sends:
		return show.Yellow
	default:
		return show.Dim
	}
}

// firstThatFit returns "a, b and 3 more", with as many names as fit in width columns, and at least one.
func firstThatFit(names []string, width int) string {
	var list string
	for n := 1; n <= len(names); n++ {
		longer := strings.Join(names[:n], ", ")
		if n < len(names) {
			longer += fmt.Sprintf(" and %d more", len(names)-n)
		}
		if n > 1 && show.Columns(longer) > width {
			break
		}
		list = longer
	}
	return list
}

// printFindingsInBrief prints each kind of finding in a server's definitions once, with the items that have it.
func (p page) printFindingsInBrief(found []scan.Finding, l length) {
	for _, alike := range groupAlike(found) {
		var names []string
		for _, f := range alike {
			id := itemOfFinding(f)
			names = append(names, escapeLine(pin.Item{Kind: id.kind, Name: id.name}.String()))
		}
		names = slices.Compact(names)
		where := strings.Join(names, ", ")
		switch {
		case p.style.NamesOnly:
			where = show.Count(len(names), "definition")
		case l == oneLine:
			where = firstThatFit(names, p.style.Width)
		}
		p.printFindingTitle(alike[0], " in "+where)
	}
}

// groupAlike groups the findings that say the same, the gravest first.
func groupAlike(found []scan.Finding) [][]scan.Finding {
	found = slices.Clone(found)
	scan.Sort(found)
	return groupBy(found, func(f scan.Finding) string { return fmt.Sprint(f.Severity, f.Rule, f.Message, f.Advice) })
}
