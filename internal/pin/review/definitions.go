package review

import (
	"strings"

	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/show"
)

// countItems returns "14 tools" or "2 tools, 1 prompt and instructions".
func countItems(p *pin.Pin) string {
	summary := show.Count(len(p.Of(pin.KindTool)), "tool")
	if prompts := len(p.Of(pin.KindPrompt)); prompts > 0 {
		summary += ", " + show.Count(prompts, "prompt")
	}
	if _, ok := p.Find(pin.KindInstructions, ""); ok {
		summary += " and instructions"
	}
	return summary
}

// printItems prints what is worth reading of items, each followed by its findings.
func (p page) printItems(items []pin.Item, found []scan.Finding) {
	pending := newPendingFindings(found)
	for _, item := range items {
		own := pending.take(item)
		p.printItem(item, worthReading(everyField(item, signNone), own))
		p.printFindings(own)
	}
}

func (p page) printItem(item pin.Item, edits []edit) {
	p.blank()
	p.say("", show.Bold, "%s", escapeLine(item.String()))
	p.printEdits(edits)
}

// driftTextWidth is the width of a difference that goes into a finding, where no terminal sets one.
const driftTextWidth = 100

// driftText returns what printDrift prints, without colours or findings.
func driftText(drift pin.Drift) string {
	var text strings.Builder
	p := page{w: &text, style: show.Style{Width: driftTextWidth}}
	p.printDrift(drift, nil)
	return strings.TrimSpace(text.String())
}

// printDrift prints a difference, with what the model reads first, and with each finding under its item.
func (p page) printDrift(drift pin.Drift, found []scan.Finding) {
	if p.style.NamesOnly {
		p.printNamesOnly(drift, found)
		return
	}
	read, unread := groupDrift(drift)
	p.printGroupedDrift(drift, read, unread, newPendingFindings(found))
}

// printDriftToReview is printDrift, but only names the fields that the model never sees, unless they hold a finding.
func (p page) printDriftToReview(drift pin.Drift, found []scan.Finding) {
	pending := newPendingFindings(found)
	read, unread := groupDrift(drift)
	withFindings, otherKeys := splitByFindings(unread, pending)
	p.printGroupedDrift(drift, read, withFindings, pending)
	if otherKeys != nil {
		p.blank()
		p.say("", show.Dim, "Changed in fields that the model never sees: %s.", strings.Join(otherKeys, ", "))
	}
}

func (p page) printGroupedDrift(drift pin.Drift, read, unread []group, pending pendingFindings) {
	p.printGroups(read, pending)
	p.printRemoved(drift, pin.KindTool)
	p.printRemoved(drift, pin.KindPrompt)
	if len(unread) > 0 {
		p.blank()
		p.say("", show.Dim, "The model does not read the rest.")
		p.printGroups(unread, pending)
	}
}

func (p page) printGroups(groups []group, pending pendingFindings) {
	for _, g := range groups {
		if first := g.changes[0]; first.How == pin.Added {
			g.edits = worthReading(g.edits, pending[idOf(first.Served)])
		}
		p.printHeading(g.changes)
		p.printEdits(g.edits)
		for _, c := range g.changes {
			p.printFindings(pending.take(c.Item()))
		}
	}
}

// printRemoved names the removed items of one kind.
func (p page) printRemoved(drift pin.Drift, kind pin.Kind) {
	var removed pin.Drift
	for _, c := range drift {
		if c.How == pin.Removed && c.Pinned.Kind == kind {
			removed = append(removed, c)
		}
	}
	if len(removed) > 0 {
		p.printHeading(removed)
	}
}

// printHeading names items of one kind that differ in one way.
func (p page) printHeading(changes pin.Drift) {
	p.blank()
	first := changes[0]
	if len(changes) == 1 {
		p.say("", show.Bold, "%s %s", escapeLine(first.Item().String()), first.How)
		if changedFromHash(first) {
			p.say("  ", show.Dim, "(the pin holds only a hash, so this is the whole new text)")
		}
		return
	}

	var names []string
	for _, c := range changes {
		names = append(names, escapeWord(c.Item().Name))
	}
	title := changes.String()
	if first.How == pin.Changed {
		title += " alike"
	}
	p.wrap(span{}, span{text: "  "}, span{title + ": ", show.Bold}, span{text: strings.Join(names, ", ")})
}

// printEdits prints edits object by object, and says where the part that the model reads ends.
func (p page) printEdits(edits []edit) {
	modelReadPrevious := false
	for len(edits) > 0 {
		first := edits[0]
		n := 1
		for n < len(edits) && shareLine(first, edits[n]) {
			n++
		}
		if modelReadPrevious && !first.modelReads {
			p.wrap(first.sign.margin(), span{}, span{"not sent to the model:", show.Dim})
		}
		p.printObject(edits[:n])
		modelReadPrevious = first.modelReads
		edits = edits[n:]
	}
}

func shareLine(a, b edit) bool {
	return a.object == b.object && a.sign == b.sign && a.modelReads == b.modelReads
}

// printObject prints edits of one sign to one object: a line with its
// name and its short fields, and under that its description.
//
//	~ input.to  type: [-string-]{+array+}, minItems: [-0-]{+1+}
//	~   │ The [-recipient-]{+recipients+}.
func (p page) printObject(edits []edit) {
	margin := edits[0].sign.margin()
	var line []span
	indent := ""
	if name := edits[0].object; name != "" {
		line = append(line, span{name, show.Yellow})
		indent = "  "
	}

	separator := indent
	for _, e := range edits {
		if e.prose {
			continue
		}
		label := separator
		if e.key != "" {
			label += escapeWord(e.key) + ": "
		}
		line = append(line, span{text: label})
		line = append(line, e.spans()...)
		separator = ", "
	}
	if len(line) > 0 {
		p.wrap(margin, span{margin.text + "    ", margin.colour}, line...)
	}

	bar := span{margin.text + indent + "│ ", margin.colour}
	for _, e := range edits {
		if e.prose {
			p.wrap(bar, bar, e.spans()...)
		}
	}
}

// spans returns an edit's value, escaped. A changed value has its differences marked.
func (e edit) spans() []span {
	before := e.before
	after := e.value
	if e.prose {
		before = escapeBlock(before)
		after = escapeBlock(after)
	}
	if e.sign != signChanged {
		return []span{{after, e.sign.colour()}}
	}
	bothAreLists := !e.prose && strings.HasPrefix(before, "[") && strings.HasPrefix(after, "[")
	if bothAreLists {
		return wordDiff(padBrackets(before), padBrackets(after))
	}
	return wordDiff(before, after)
}

// padBrackets turns "[a, b]" into "[ a, b ]", which keeps the list's brackets apart from the marks [- and -].
func padBrackets(list string) string { return "[ " + list[1:len(list)-1] + " ]" }

func (s sign) margin() span { return span{string(s) + " ", s.colour()} }

func (s sign) colour() show.Colour {
	switch s {
	case signAdded:
		return show.Green
	case signRemoved:
		return show.Red
	default:
		return plain
	}
}
