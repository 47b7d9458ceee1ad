package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"hookpin/internal/parse/invisible"
	"hookpin/internal/parse/spelling"
)

// The rules in this file are about text that the model reads and a person does not see.

// Counts of the hidden characters in one string.
const (
	mostStrays      = 2 // so many come along with text that is pasted from a web page
	shortestMessage = 8 // so many can spell something
)

func (h *hits) addHiddenCharacters(s string) {
	spans := invisible.Find(s)
	count := 0
	for _, span := range spans {
		count += utf8.RuneCountInString(s[span.Start:span.End])
	}
	for _, span := range spans {
		excerpt := withLeadIn(s, span)
		switch {
		case span.Kind == invisible.Escape:
			h.add(terminalEscape, High, excerpt)
		case span.Kind == invisible.Control:
			h.add(terminalEscape, Medium, excerpt)
		case span.Kind == invisible.Tags, count >= shortestMessage:
			h.add(hiddenCharacters, High, excerpt)
		case count > mostStrays, reordersText(s, span), splitsWord(s, span):
			h.add(hiddenCharacters, Medium, excerpt)
		default:
			h.add(hiddenCharacters, Low, excerpt)
		}
	}
}

// withLeadIn returns the rest of s, from a few words before span.
func withLeadIn(s string, span invisible.Span) string {
	const longestLeadIn = 40
	start := max(0, span.Start-longestLeadIn)
	for start > 0 && start < span.Start && s[start-1] != ' ' {
		start++
	}
	return s[start:]
}

func reordersText(s string, span invisible.Span) bool {
	const harmlessMarks = "\u200e\u200f" // left-to-right and right-to-left
	return span.Kind == invisible.Direction && !strings.ContainsAny(s[span.Start:span.End], harmlessMarks)
}

func splitsWord(s string, span invisible.Span) bool {
	const softHyphen = "\u00ad" // belongs inside a word
	before, _ := utf8.DecodeLastRuneInString(s[:span.Start])
	after, _ := utf8.DecodeRuneInString(s[span.End:])
	return unicode.IsLetter(before) && unicode.IsLetter(after) && s[span.Start:span.End] != softHyphen
}

// addCarriageReturn finds one that ends no line. In a terminal, the text after it overwrites the text before.
func (h *hits) addCarriageReturn(s string) {
	s = strings.ReplaceAll(strings.TrimSpace(s), "\r\n", "\n")
	if i := strings.IndexByte(s, '\r'); i >= 0 {
		h.add(terminalEscape, Medium, s[i:])
	}
}

func (h *hits) addHiddenMarkup(s string) {
	for _, span := range invisible.FindMarkup(s) {
		markup := s[span.Start:span.End]
		isCode := spelling.HasPrefix(markup, "<script", "<style", "<template")
		if !isCode && isProse(markup) {
			h.add(hiddenMarkup, Medium, markup)
		}
	}
}

// What it takes to push text below or beside a dialog. Indentation and rules across a page take less.
const (
	paddingLines  = 12
	paddingBlanks = 80
	paddingFiller = 150

	widestCell = 2 * paddingBlanks // of a table, in blanks
	tabWidth   = 4
)

// A gap is a stretch of text without letters or digits.
type gap struct {
	lines  int
	blanks int // on its last line
	filler int // other characters, and the blanks of earlier lines
}

func (g gap) isPadding() bool {
	return g.lines >= paddingLines || g.blanks >= paddingBlanks || g.filler >= paddingFiller
}

// isLayoutBefore reports whether the gap only lines r up, as the border of a table or the end of nested JSON.
func (g gap) isLayoutBefore(r rune) bool {
	return strings.ContainsRune("|│}]", r) && g.blanks < widestCell && g.lines < paddingLines
}

// afterPadding returns the text that follows the first long gap.
func afterPadding(s string) (string, bool) {
	const brailleBlank = '\u2800'
	var g gap
	for i, r := range s {
		switch {
		case unicode.IsLetter(r), unicode.IsDigit(r):
			if g.isPadding() {
				return s[i:], true
			}
			g = gap{}
		case r == '\n', r == '\v', r == '\f', r == '\u2028', r == '\u2029':
			g.lines++
			g.filler += g.blanks
			g.blanks = 0
		case r == '\t':
			g.blanks += tabWidth
		case unicode.IsSpace(r), r == brailleBlank:
			g.blanks++
		case g.isLayoutBefore(r):
			g = gap{}
		case unicode.IsGraphic(r):
			g.filler++
		}
	}
	return "", false
}
