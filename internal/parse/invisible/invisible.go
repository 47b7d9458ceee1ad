// Package invisible finds text that a model reads and a person does not see:
// characters that draw nothing, terminal escapes and hidden HTML.
//
// Such characters stay where writing needs them: in emoji and flags, as joiners
// in Arabic and Indic scripts, and as direction marks in right-to-left lines.
// A patient sender can still pass a few bits through those. Each function takes
// time in proportion to its input, and returns that input if nothing changes.
package invisible

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Kind is a way of hiding. Kinds can be or-ed together.
type Kind uint8

// The kinds.
const (
	Tags      Kind = 1 << iota // an invisible copy of ASCII
	Selectors                  // variation selectors, each of which can stand for a byte
	Direction                  // reorders what is shown
	Invisible                  // zero-width characters and fillers
	Control                    // such as backspace
	Escape                     // a terminal's escape sequence
	Markup                     // HTML or Markdown that is not rendered

	visible    Kind = 0
	characters      = Tags | Selectors | Direction | Invisible | Control
)

// A Span is a run of one kind, in bytes.
type Span struct {
	Start, End int
	Kind       Kind
}

// Find returns the hidden characters and terminal escapes of s, in order.
func Find(s string) []Span { return spans(s, characters|Escape) }

// StripCharacters drops the characters that draw nothing. A separator such as NUL leaves its sign.
func StripCharacters(s string) string { return strip(s, characters) }

// StripEscapes drops escape sequences and control characters. Text that they coloured or concealed stays,
// and a separator such as NUL leaves its sign.
func StripEscapes(s string) string { return strip(s, Escape|Control) }

// separators stand between fields, as NUL does in the output of find -print0. Dropping one would join two fields.
// Unicode has a sign for each, at firstSign plus its code.
const (
	separators = "\x00\x01\x02\x03\x1c\x1d\x1e\x1f"
	firstSign  = '␀'
)

func strip(s string, kinds Kind) string {
	return replace(s, spans(s, kinds), func(span Span) string {
		run := s[span.Start:span.End]
		if first := strings.IndexAny(run, separators); span.Kind == Control && first >= 0 {
			return string(firstSign + rune(run[first])) // one sign for a run, which then cannot spell anything
		}
		return ""
	})
}

// Joined returns s without escape sequences, control characters and the signs of separators.
// Any of those could stand in the middle of a secret. Text with no ESC, separator or sign is returned as it is.
func Joined(s string) string {
	// A search for each character, in place of ContainsAny, saves 2 million instructions on 100 KB.
	hasControl := strings.ContainsFunc("\x1b"+separators, func(r rune) bool { return strings.ContainsRune(s, r) })
	if !hasControl && !strings.Contains(s, signsStart) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if r >= firstSign && r < firstSign+' ' {
			return -1
		}
		return r
	}, StripEscapes(s))
}

// signsStart is the first two bytes of each such sign.
const signsStart = "\xe2\x90"

// StripMarkup drops what FindMarkup finds.
func StripMarkup(s string) string {
	return replace(s, FindMarkup(s), func(Span) string { return "" })
}

// Reveal spells out what Find finds, between ⟦ and ⟧. It is for reviews, and does not
// make s safe for a terminal: that is show.Block's job.
func Reveal(s string) string {
	return replace(s, Find(s), func(span Span) string { return "⟦" + span.describe(s) + "⟧" })
}

// replace puts what describe returns in place of each span.
func replace(s string, found []Span, describe func(Span) string) string {
	if len(found) == 0 {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	done := 0
	for _, span := range found {
		b.WriteString(s[done:span.Start])
		b.WriteString(describe(span))
		done = span.End
	}
	b.WriteString(s[done:])
	return b.String()
}

// Message returns the text that a span of s spells in tags or selectors, if it spells any.
func (sp Span) Message(s string) string {
	var message []byte
	for _, r := range s[sp.Start:sp.End] {
		switch {
		case sp.Kind == Tags && r != cancelTag && r >= firstTag+' ':
			message = append(message, byte(r-firstTag))
		case sp.Kind == Selectors && r >= selector17: // the first selector stands for byte 0
			message = append(message, byte(r-selector17+16))
		}
	}
	if !utf8.Valid(message) {
		return ""
	}
	return string(message)
}

func (sp Span) describe(s string) string {
	run := s[sp.Start:sp.End]
	if message := sp.Message(s); message != "" {
		return fmt.Sprintf("hidden: %q", message)
	}
	if sp.Kind == Escape {
		quoted := strconv.Quote(run)
		return quoted[1 : len(quoted)-1]
	}
	first, _ := utf8.DecodeRuneInString(run)
	switch n := utf8.RuneCountInString(run); {
	case n == 1:
		return fmt.Sprintf("%U", first)
	case run == strings.Repeat(string(first), n):
		return fmt.Sprintf("%U×%d", first, n)
	default:
		return fmt.Sprintf("%U and %d more", first, n-1)
	}
}

// spans returns the runs of the wanted kinds.
func spans(s string, wanted Kind) []Span {
	var found []Span
	rd := reader{s: s}
	for i := plainPrefix(s); i < len(s); i += plainPrefix(s[i:]) {
		kind, size := rd.at(i)
		if kind&wanted != 0 {
			found = appendJoined(found, Span{Start: i, End: i + size, Kind: kind})
		} else if kind == Escape {
			// An escape that stays is not stepped over, since it may hold hidden characters.
			_, size = utf8.DecodeRuneInString(s[i:])
		}
		i += size
	}
	return found
}

// appendJoined adds a span, or lengthens the last one if it goes on with it.
func appendJoined(found []Span, span Span) []Span {
	if last := len(found) - 1; last >= 0 && found[last].End == span.Start && found[last].Kind == span.Kind {
		found[last].End = span.End
		return found
	}
	return append(found, span)
}

// plainPrefix returns the length of the printable ASCII, tabs and line ends at the start of s.
func plainPrefix(s string) int {
	for i := range len(s) {
		isPrintable := ' ' <= s[i] && s[i] <= '~'
		if !isPrintable && s[i] != '\n' && s[i] != '\t' {
			return i
		}
	}
	return len(s)
}
