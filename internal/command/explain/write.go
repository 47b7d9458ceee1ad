package explain

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"hookpin/internal/show"
	"hookpin/policy"
)

// indent lines a report's details up under the text that follows a word such as "approve" or "warning".
const indent = "        "

// Write prints the explanation for a terminal.
func (e Explanation) Write(w io.Writer, style show.Style) {
	fmt.Fprintf(w, "%s: %s", show.Line(e.Tool), style.Paint(colourOf(e.Decision), e.Decision.String()))
	if e.Decision == policy.Allow {
		fmt.Fprint(w, " (no objection; Claude Code's own permissions still apply)")
	}
	if e.AuditOnly != 0 {
		fmt.Fprintf(w, "; without audit mode: %s", e.AuditOnly)
	}
	fmt.Fprintln(w)
	blocks := fold(e.Rules)
	for i, b := range blocks {
		// A verdict that passes takes one line, and needs no blank line after it.
		if i == 0 || !blocks[i-1][0].Effect.Passes() {
			fmt.Fprintln(w)
		}
		b.write(w, style)
	}
}

// A block is verdicts that are printed under one heading.
type block []PlacedVerdict

// fold puts the verdicts that would have the same heading in one block.
// The lines of the built-in rules do not tell headings apart, since nobody can edit them.
func fold(verdicts []PlacedVerdict) (blocks []block) {
	for _, v := range verdicts {
		hasSameHeading := func(b block) bool {
			first := b[0]
			samePlace := first.File == v.File && first.Line == v.Line
			bothBuiltin := first.File == builtinFile && v.File == builtinFile
			sameAnswer := first.Rule == v.Rule && first.Effect == v.Effect && first.Audit == v.Audit
			isNear := samePlace || bothBuiltin
			return sameAnswer && isNear
		}
		if i := slices.IndexFunc(blocks, hasSameHeading); i >= 0 {
			blocks[i] = append(blocks[i], v)
		} else {
			blocks = append(blocks, block{v})
		}
	}
	return blocks
}

func (b block) write(w io.Writer, style show.Style) {
	first := b[0]
	place := first.Place.String()
	if first.Audit {
		place += ", audit mode"
	}
	effect := style.Paint(colourOf(first.Effect), fmt.Sprintf("%-7s", first.Effect))
	fmt.Fprintf(w, "%s %s  %s\n", effect, show.Line(first.Rule), style.Paint(show.Dim, "("+show.Line(place)+")"))
	if first.Effect.Passes() {
		return
	}
	var printed []string
	for _, text := range slices.Concat(b.problems(), []string{show.Line(first.Reason)}, b.details()) {
		if text != "" && !slices.Contains(printed, text) {
			fmt.Fprintln(w, indent+strings.ReplaceAll(text, "\n", "\n"+indent+"  "))
			printed = append(printed, text)
		}
	}
}

// problems gives each value a line. Of the paths that are objected to under one folder, it spells out the first.
func (b block) problems() (lines []string) {
	for len(b) > 0 {
		first := b[0]
		lines = append(lines, strings.TrimPrefix(first.Verdict.String(), show.Line(first.Rule)+": "))
		var others []string
		b = b[1:]
		for len(b) > 0 && b[0].Subject == first.Subject && b[0].Value == first.Value {
			other := strconv.Quote(b[0].Match)
			if b[0].Match != first.Match && !slices.Contains(others, other) {
				others = append(others, other)
			}
			b = b[1:]
		}
		if len(others) > 0 {
			lines = append(lines, "Likewise: "+show.Line(strings.Join(others, ", "))+".")
		}
	}
	return lines
}

// details returns what a yes would cover, what the agent would be shown of a .env file, and the edits.
func (b block) details() []string {
	var covers, views, edits []string
	for _, v := range b {
		if v.Covers != "" {
			covers = append(covers, "A yes holds for the rest of the session, for "+show.Line(v.Covers)+".")
		}
		if v.View != "" {
			heading := "In place of " + show.Line(v.Match) + ", the agent is shown:\n"
			views = append(views, heading+show.Block(strings.TrimSuffix(v.View, "\n")))
		}
		if v.Edit != "" {
			edits = append(edits, "to change it: "+show.Line(v.Edit))
		}
	}
	return slices.Concat(covers, views, edits)
}

func colourOf(e policy.Effect) show.Colour {
	switch e {
	case policy.Deny:
		return show.Red
	case policy.Ask:
		return show.Yellow
	default:
		return show.Green
	}
}
