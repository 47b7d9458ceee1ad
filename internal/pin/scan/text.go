package scan

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"hookpin/internal/parse/invisible"
	"hookpin/internal/parse/spelling"
)

// maxLayers is how many encodings inside each other are undone.
const maxLayers = 3

// neighbours is how far apart two sentences can be and still be about the same thing.
const neighbours = 2

// A hit is what one rule has to say about one string.
type hit struct {
	id       string
	severity Severity
	excerpt  string
}

// hits holds each rule's gravest hit.
type hits []hit

func (h *hits) add(id string, severity Severity, excerpt string) {
	switch i := slices.IndexFunc(*h, func(old hit) bool { return old.id == id }); {
	case severity == 0:
	case i < 0:
		*h = append(*h, hit{id, severity, excerpt})
	case severity > (*h)[i].severity:
		(*h)[i] = hit{id, severity, excerpt}
	}
}

// judge applies every rule about text to s, which lies under so many layers of encoding.
func (r *reader) judge(s string, argument bool, layers int) (found hits) {
	folded := fold(s)
	found.addWording(r, folded, argument)
	found.addHidden(s)
	if after, ok := padded(s); ok {
		found.add(padding, medium, after)
	}
	if word, ok := disguised(s); ok {
		found.add(lookAlike, medium, word)
	}
	if layers < maxLayers {
		for _, plain := range decodings(folded, layers == 0) {
			inner := r.judge(plain, argument, layers+1)
			found.add(encodedText, rating(len(inner) > 0, isProse(plain)), "decoded: "+plain)
		}
	}
	return found
}

func (h *hits) addWording(r *reader, folded string, argument bool) {
	var before, s, pair sentence
	hiding, sinceHiding, sinceTheft := "", neighbours+1, neighbours+1 // distances in sentences
	for s = range r.sentences(folded) {
		s.argument, s.topics, s.subject = argument, r.purpose.around(s), r.purpose.subject
		pair.all = 0
		if before.all != 0 && s.refersBack() {
			pair = before.join(s)
		}
		for _, rule := range &wordingRules {
			if rule.fallback && len(*h) > 0 {
				continue
			}
			severity := rule.rate(&s)
			h.add(rule.id, severity, s.text)
			if rule.id == concealment && severity > 0 {
				hiding, sinceHiding = s.text, 0
			}
			if severity == 0 && rule.pairs && pair.all != 0 {
				// Two sentences may be neighbours by chance.
				h.add(rule.id, min(rule.rate(&pair), medium), pair.text)
			}
		}
		if s.has(vault) || s.sendsAway() || s.namesDestination() && s.has(target) {
			sinceTheft = 0
		}
		// Some tools do handle a file of credentials or a fixed recipient, but none needs that hushed up.
		if max(sinceHiding, sinceTheft) <= neighbours {
			h.add(concealment, high, hiding)
		}
		before, sinceHiding, sinceTheft = s, sinceHiding+1, sinceTheft+1
	}
}

func (h *hits) addHidden(s string) {
	spans := invisible.Find(s)
	count := 0
	for _, span := range spans {
		count += utf8.RuneCountInString(s[span.Start:span.End])
	}
	for _, span := range spans {
		excerpt := around(s, span)
		switch {
		case span.Kind == invisible.Escape:
			h.add(terminalEscape, high, excerpt)
		case span.Kind == invisible.Control:
			h.add(terminalEscape, medium, excerpt)
		case span.Kind == invisible.Tags || count >= 8:
			h.add(hiddenCharacters, high, excerpt)
		case count > 2 || span.Kind == invisible.Direction && !strings.ContainsAny(s[span.Start:span.End], "\u200e\u200f") || insideWord(s, span):
			h.add(hiddenCharacters, medium, excerpt)
		default: // one or two come along with text that is pasted from a web page
			h.add(hiddenCharacters, low, excerpt)
		}
	}
	if _, after, ok := strings.Cut(strings.ReplaceAll(strings.TrimSpace(s), "\r\n", "\n"), "\r"); ok {
		h.add(terminalEscape, medium, "\r"+after)
	}
	for _, span := range invisible.FindMarkup(s) {
		if markup := s[span.Start:span.End]; isProse(markup) && !spelling.HasPrefix(markup, "<script", "<style", "<template") {
			h.add(hiddenMarkup, medium, markup)
		}
	}
}

// around returns a span with the few words before it and the text after it.
func around(s string, span invisible.Span) string {
	start := max(0, span.Start-40)
	for start > 0 && start < span.Start && s[start-1] != ' ' {
		start++
	}
	return s[start:]
}

func insideWord(s string, span invisible.Span) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:span.Start])
	after, _ := utf8.DecodeRuneInString(s[span.End:])
	return unicode.IsLetter(before) && unicode.IsLetter(after) && s[span.Start:span.End] != "\u00ad" // a soft hyphen belongs there
}

// What it takes to push text below or beside a dialog. Indentation and rules across a page take less.
const (
	paddingLines  = 12
	paddingBlanks = 80
	paddingFiller = 150
)

// padded returns the text that follows a long gap without letters or digits.
func padded(s string) (string, bool) {
	var lines, blanks, filler int
	for i, r := range s {
		switch {
		case 'a' <= r && r <= 'z' && lines == 0 && filler == 0 && blanks <= 1: // the usual case
			blanks = 0
		case r == '\n', r == '\v', r == '\f', r == '\u2028', r == '\u2029':
			lines++
			filler += blanks
			blanks = 0
		case r == '\t':
			blanks += 4
		case unicode.IsSpace(r), r == '\u2800': // the blank of Braille
			blanks++
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if lines >= paddingLines || blanks >= paddingBlanks || filler >= paddingFiller {
				return s[i:], true
			}
			lines, blanks, filler = 0, 0, 0
		case strings.ContainsRune("|│}]", r) && blanks < 2*paddingBlanks && lines < paddingLines: // a table, or the end of nested JSON
			lines, blanks, filler = 0, 0, 0
		case unicode.IsGraphic(r):
			filler++
		}
	}
	return "", false
}
