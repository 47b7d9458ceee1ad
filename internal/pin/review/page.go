package review

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"hookpin/internal/show"
)

// plain is the terminal's own colour.
const plain show.Colour = ""

// A span is escaped text in one colour.
type span struct {
	text   string
	colour show.Colour
}

// A page prints wrapped lines. With a style whose Width is 0 it does not wrap.
type page struct {
	w     io.Writer
	style show.Style
}

func (p page) blank() { fmt.Fprintln(p.w) }

// say prints a message of hookpin's own. Where a line wraps, the rest is indented by two more columns.
func (p page) say(indent string, colour show.Colour, format string, args ...any) {
	message := show.Block(fmt.Sprintf(format, args...))
	for line := range strings.SplitSeq(message, "\n") {
		p.wrap(span{text: indent}, span{text: indent + "  "}, span{line, colour})
	}
}

// printLabelled prints spans in a column to the right of label.
func (p page) printLabelled(label span, spans ...span) {
	indent := span{text: strings.Repeat(" ", len(label.text))}
	p.wrap(label, indent, spans...)
}

// wrap prints spans, with firstPrefix before the first line and laterPrefix before each of the others.
// So every line of a server's text has a prefix, and none can pass for a message of hookpin's.
func (p page) wrap(firstPrefix, laterPrefix span, spans ...span) {
	spans = slices.Clone(spans)
	var joined strings.Builder
	for i := range spans {
		spans[i].text = strings.ReplaceAll(spans[i].text, "\t", "    ")
		joined.WriteString(spans[i].text)
	}

	text := joined.String() // what is left to print, as spans is, but without colours
	prefix := firstPrefix
	for {
		// The line has end bytes. The skip bytes after it are the line break or the spaces at which it wraps.
		end, skip := p.style.LineEnd(text, show.Columns(prefix.text))
		line, rest := cutSpans(spans, end)
		painted := p.paint(prefix) + p.paint(line...)
		fmt.Fprintln(p.w, strings.TrimRight(painted, " "))
		if end == len(text) {
			return
		}
		_, spans = cutSpans(rest, skip)
		text = text[end+skip:]
		prefix = laterPrefix
	}
}

// cutSpans splits spans after n bytes of text. It uses the memory of spans for rest.
func cutSpans(spans []span, n int) (head, rest []span) {
	for n > 0 {
		first := spans[0]
		if n < len(first.text) {
			spans[0].text = first.text[n:]
			return append(head, span{first.text[:n], first.colour}), spans
		}
		head = append(head, first)
		spans = spans[1:]
		n -= len(first.text)
	}
	return head, spans
}

// paint returns the text of spans, in their colours.
func (p page) paint(spans ...span) string {
	var painted strings.Builder
	for _, s := range spans {
		if s.colour == plain {
			painted.WriteString(s.text)
		} else {
			painted.WriteString(p.style.Paint(s.colour, s.text))
		}
	}
	return painted.String()
}
