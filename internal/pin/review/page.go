package review

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"hookpin/internal/parse/invisible"
	"hookpin/internal/show"
)

// A span is escaped text in one colour.
type span struct {
	text   string
	colour show.Colour
}

// A page prints wrapped lines. With a Width of 0 it does not wrap.
type page struct {
	w     io.Writer
	style show.Style
}

// block escapes a server's running text, and makes visible what draws nothing.
func block(s string) string { return unpad(show.Block(invisible.Reveal(s))) }

// line is block for one line.
func line(s string) string { return show.Line(block(s)) }

// unpad names long runs of white space, which would push words out of sight.
func unpad(s string) string {
	var out strings.Builder
	for {
		start := strings.IndexFunc(s, unicode.IsSpace)
		if start < 0 {
			return out.String() + s
		}
		rest := strings.TrimLeftFunc(s[start:], unicode.IsSpace)
		run := s[start : len(s)-len(rest)]
		switch lines := strings.Count(run, "\n"); {
		case lines > 4:
			run = fmt.Sprintf("\n⟨%d blank lines⟩\n", lines-1)
		case len(run) > 40:
			run = fmt.Sprintf(" ⟨%d spaces⟩ ", len([]rune(run)))
		}
		out.WriteString(s[:start] + run)
		s = rest
	}
}

func (p page) blank() { fmt.Fprintln(p.w) }

// say prints hookpin's own words, with later lines indented by two more columns.
func (p page) say(indent string, colour show.Colour, format string, args ...any) {
	for s := range strings.SplitSeq(show.Block(fmt.Sprintf(format, args...)), "\n") {
		p.wrap(span{text: indent}, span{text: indent + "  "}, span{s, colour})
	}
}

// wrap prints spans after the prefix first, and after rest on each later line.
// No line of a server's goes without a prefix, so none can pass for hookpin's.
func (p page) wrap(first, rest span, spans ...span) {
	var all strings.Builder
	for i := range spans {
		spans[i].text = strings.ReplaceAll(spans[i].text, "\t", "    ")
		all.WriteString(spans[i].text)
	}
	// next takes n bytes off the spans, in their colours.
	next := func(n int) (painted string) {
		for n > 0 {
			size := min(n, len(spans[0].text))
			painted += p.paint(span{spans[0].text[:size], spans[0].colour})
			if n, spans[0].text = n-size, spans[0].text[size:]; spans[0].text == "" {
				spans = spans[1:]
			}
		}
		return painted
	}
	for s, prefix := all.String(), first; ; prefix = rest {
		end, skip := p.style.LineEnd(s, show.Columns(prefix.text))
		fmt.Fprintln(p.w, strings.TrimRight(p.paint(prefix)+next(end), " "))
		if end == len(s) {
			return
		}
		next(skip)
		s = s[end+skip:]
	}
}

func (p page) paint(s span) string {
	if s.colour == "" {
		return s.text
	}
	return p.style.Paint(s.colour, s.text)
}
