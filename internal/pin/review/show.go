package review

import (
	"fmt"
	"strings"

	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/show"
)

// full prints items whole, each followed by its findings.
func (p page) full(items []pin.Item, found findings) {
	for _, it := range items {
		p.blank()
		p.say("", show.Bold, "%s", line(it.String()))
		p.edits(allEdits(it, ' '))
		p.findings(found.take(it))
	}
}

// drift prints a difference, with what the model reads first.
func (p page) drift(drift pin.Drift, found findings) {
	read, unread := groupEdits(drift)
	p.groups(read, found)
	for _, kind := range []pin.Kind{pin.KindTool, pin.KindPrompt} {
		var removed pin.Drift
		for _, c := range drift {
			if c.How == pin.Removed && c.Pinned.Kind == kind {
				removed = append(removed, c)
			}
		}
		if len(removed) > 0 {
			p.heading(removed)
		}
	}
	if len(unread) > 0 {
		p.blank()
		p.say("", show.Dim, "The model does not read the rest.")
		p.groups(unread, found)
	}
}

func (p page) groups(groups []group, found findings) {
	for _, g := range groups {
		p.heading(g.changes)
		p.edits(g.edits)
		for _, c := range g.changes {
			p.findings(found.take(c.Item()))
		}
	}
}

// heading names items of one kind that differ in one way.
func (p page) heading(changes pin.Drift) {
	p.blank()
	c := changes[0]
	if len(changes) == 1 {
		p.say("", show.Bold, "%s %s", line(c.Item().String()), c.How)
		if c.How == pin.Changed && c.Pinned.JSON == "" {
			p.say("  ", show.Dim, "(the pin holds only a hash, so this is the whole new text)")
		}
		return
	}
	names := make([]string, len(changes))
	for i, c := range changes {
		names[i] = word(c.Item().Name)
	}
	title := changes.String()
	if c.How == pin.Changed {
		title += " alike"
	}
	p.wrap(span{}, span{text: "  "}, span{title + ": ", show.Bold}, span{text: strings.Join(names, ", ")})
}

// edits prints a line for each object, with its short fields, and its description under it.
func (p page) edits(edits []edit) {
	for start, end := 0, 0; start < len(edits); start = end {
		for end < len(edits) && edits[end].node == edits[start].node && edits[end].sign == edits[start].sign && edits[end].read == edits[start].read {
			end++
		}
		if start > 0 && edits[start-1].read && !edits[start].read {
			p.wrap(edits[start].gutter(), span{}, span{"not sent to the model:", show.Dim})
		}
		p.object(edits[start:end])
	}
}

// object prints edits of one sign to one object.
func (p page) object(edits []edit) {
	gutter, indent := edits[0].gutter(), ""
	var spans []span
	if edits[0].node != "" {
		spans, indent = append(spans, span{edits[0].node, show.Yellow}), "  "
	}
	separator := indent
	for _, e := range edits {
		if !e.prose {
			if e.key != "" {
				separator += word(e.key) + ": "
			}
			spans, separator = append(append(spans, span{text: separator}), e.spans()...), ", "
		}
	}
	if len(spans) > 0 {
		p.wrap(gutter, span{gutter.text + "    ", gutter.colour}, spans...)
	}
	for _, e := range edits {
		if e.prose {
			bar := span{gutter.text + indent + "│ ", gutter.colour}
			p.wrap(bar, bar, e.spans()...)
		}
	}
}

func (e edit) gutter() span {
	return span{string(e.sign) + " ", e.colour()}
}

func (e edit) colour() show.Colour {
	switch e.sign {
	case '+':
		return show.Green
	case '-':
		return show.Red
	}
	return ""
}

func (e edit) spans() []span {
	if e.prose {
		e.before, e.value = block(e.before), block(e.value)
	}
	if e.sign == '~' {
		if !e.prose && e.before[0] == '[' && e.value[0] == '[' { // keep a list's brackets apart from the marks
			e.before, e.value = "[ "+e.before[1:len(e.before)-1]+" ]", "[ "+e.value[1:len(e.value)-1]+" ]"
		}
		return wordDiff(e.before, e.value)
	}
	return []span{{e.value, e.colour()}}
}

func (p page) findings(found []scan.Finding) {
	for _, f := range found {
		colour := show.Yellow
		if f.Severity == scan.High {
			colour = show.Red
		}
		mark, rest := span{"! ", colour}, span{"!   ", colour}
		p.wrap(mark, rest, span{fmt.Sprintf("%s %s", f.Severity, f.Rule), colour}, span{text: ": " + show.Line(f.Message)})
		if f.Excerpt != "" {
			p.wrap(rest, rest, span{text: show.Line(f.Place) + ": " + line(f.Excerpt)})
		}
		if f.Advice != "" {
			p.wrap(rest, rest, span{text: "hint: " + show.Line(f.Advice)})
		}
	}
}
