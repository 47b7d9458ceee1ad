package diff

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/parse/invisible"
	"hookpin/internal/show"
	"hookpin/policy"
)

// maxSubject bounds a name, which could otherwise be a whole paragraph.
const maxSubject = 120

// A section is the changes under one heading.
type section struct {
	heading string
	colour  show.Colour
	changes []change
}

func (r *Report) sections() []section {
	going := func(direction policy.Direction) []change {
		return slices.DeleteFunc(slices.Clone(r.changes), func(c change) bool { return c.direction != direction })
	}
	all := []section{
		{"Broken", show.Red, r.broken},
		{"Loosens", show.Red, going(policy.Loosens)},
		{"May loosen", show.Yellow, going(policy.MayLoosen)},
		{"Tightens", show.Green, going(policy.Tightens)},
		{"Other changes", show.Bold, going(policy.Neutral)},
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.changes) == 0 })
}

// reviews returns the changes that have a text to read.
func (r *Report) reviews() []change {
	return slices.DeleteFunc(slices.Clone(r.changes), func(c change) bool { return c.text == "" })
}

// overview says what was compared, and how much was found.
func (r *Report) overview() string {
	against := fmt.Sprintf("%s (%.10s)", r.base.Ref, r.base.Commit)
	if r.base.movedOn {
		against = fmt.Sprintf("%.10s, where this branch left %s", r.base.Commit, r.base.Ref)
	}
	var counts []string
	for _, s := range r.sections() {
		counts = append(counts, fmt.Sprintf("%s %d", strings.ToLower(s.heading), len(s.changes)))
	}
	if counts == nil {
		counts = []string{"no change to the policy, the pins or the hook"}
	}
	overview := "Compared with " + against + ": " + strings.Join(counts, ", ") + "."
	if r.style.NamesOnly && r.sections() != nil {
		overview += " " + show.Withheld
	}
	return overview
}

func (c change) headline() string {
	headline := show.Clip(c.subject, maxSubject) + ": " + c.summary
	if c.place != "" {
		headline += " (" + c.place + ")"
	}
	return headline
}

// valueLines returns a change's values, escaped, each behind a margin that sets it off from hookpin's own words.
func (r *Report) valueLines(c change, margin string) string {
	if r.style.NamesOnly {
		return ""
	}
	var lines strings.Builder
	for _, value := range c.values {
		lines.WriteString(margin + show.Line(invisible.Reveal(value)) + "\n")
	}
	return lines.String()
}

// Text returns the report for a terminal or a job's log.
func (r *Report) Text() string {
	var out strings.Builder
	fmt.Fprintln(&out, show.Line(r.overview()))
	for _, s := range r.sections() {
		fmt.Fprintf(&out, "\n%s\n", r.style.Paint(s.colour, s.heading))
		for _, c := range s.changes {
			fmt.Fprintf(&out, "- %s\n%s", show.Line(c.headline()), r.valueLines(c, "    │ "))
		}
	}
	for _, c := range r.reviews() {
		fmt.Fprintf(&out, "\n%s\n%s\n", r.style.Paint(show.Bold, "== "+show.Line(c.headline())), c.text)
	}
	return show.JobLog(out.String())
}

// GitHub drops a step's whole summary if that has 1 MiB. The list of changes may take half of the room.
const (
	maxMarkdown = 1_000_000
	maxValues   = 8 << 10 // of one change, so that it cannot crowd out the others
)

const cutNotice = "\n**Some of this is cut, to fit a job summary.** `hookpin diff` prints all of it.\n"

// Markdown returns the report for a job summary.
func (r *Report) Markdown() string {
	page := markdownPage{limit: maxMarkdown / 2}
	page.write("## hookpin diff\n\n" + show.Markdown(r.overview()) + "\n")
	for _, s := range r.sections() {
		page.write("\n### " + s.heading + "\n\n")
		for _, c := range s.changes {
			page.writeItem(c, "text", r.valueLines(c, ""), maxValues)
		}
	}
	page.limit = maxMarkdown
	reviews := r.reviews()
	if len(reviews) > 0 {
		page.write("\n### Servers\n\n")
	}
	// The short ones come first, so that the room which they leave goes to the long ones.
	slices.SortStableFunc(reviews, func(a, b change) int { return len(a.text) - len(b.text) })
	for i, c := range reviews {
		page.writeItem(c, "diff", c.text, (page.limit-page.Len())/(len(reviews)-i))
	}
	if page.isCut {
		page.WriteString(cutNotice)
	}
	return page.String()
}

// A markdownPage leaves out what would take it past its limit.
type markdownPage struct {
	strings.Builder
	limit int
	isCut bool
}

func (p *markdownPage) write(text string) {
	if p.Len()+len(text) > p.limit {
		p.isCut = true
		return
	}
	p.WriteString(text)
}

// writeItem writes a change, with as much of its text as lets the item fit in room.
func (p *markdownPage) writeItem(c change, language, text string, room int) {
	headline := "- " + show.Markdown(c.headline()) + "\n"
	text = show.JobLog(show.Clip(text, room))
	for size := room - len(headline); size > 0; size -= size/8 + 1 {
		item := headline + show.Fenced(language, show.Clip(text, size))
		if len(item) <= room {
			p.isCut = p.isCut || size < len(text)
			p.write(item)
			return
		}
	}
	p.isCut = true
	p.write(headline)
}
