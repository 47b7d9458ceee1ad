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

	characters = Tags | Selectors | Direction | Invisible | Control
)

// A Span is a run of one kind, in bytes.
type Span struct {
	Start, End int
	Kind       Kind
}

// Find returns the hidden characters and terminal escapes of s, in order.
func Find(s string) []Span { return spans(s, characters|Escape) }

// StripCharacters drops the characters that draw nothing.
func StripCharacters(s string) string { return replace(s, spans(s, characters), nil) }

// StripEscapes drops escape sequences and control characters. Text that they coloured or concealed stays.
func StripEscapes(s string) string { return replace(s, spans(s, Escape|Control), nil) }

// StripMarkup drops what FindMarkup finds.
func StripMarkup(s string) string { return replace(s, FindMarkup(s), nil) }

// Reveal spells out what Find finds, between ⟦ and ⟧. It is for reviews, and does not
// make s safe for a terminal: that is text.Block's job.
func Reveal(s string) string { return replace(s, spans(s, characters|Escape), Span.describe) }

func replace(s string, found []Span, with func(Span, string) string) string {
	if len(found) == 0 {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	done := 0
	for _, span := range found {
		b.WriteString(s[done:span.Start])
		if with != nil {
			b.WriteString("⟦" + with(span, s) + "⟧")
		}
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
		case sp.Kind == Tags && r != cancelTag && r >= 0xE0020:
			message = append(message, byte(r-0xE0000))
		case sp.Kind == Selectors && r >= 0xE0100:
			message = append(message, byte(r-0xE0100+16))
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
		quoted := fmt.Sprintf("%q", run)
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
	reader := reader{s: s}
	for i := plainPrefix(s); i < len(s); i += plainPrefix(s[i:]) {
		kind, size := reader.at(i)
		switch last := len(found) - 1; {
		case kind == Escape && wanted&Escape == 0:
			// The inside of an escape that stays may hold hidden characters.
			_, size = utf8.DecodeRuneInString(s[i:])
		case kind&wanted == 0:
		case last >= 0 && found[last].End == i && found[last].Kind == kind:
			found[last].End += size
		default:
			found = append(found, Span{i, i + size, kind})
		}
		i += size
	}
	return found
}

// plainPrefix returns the length of the printable ASCII at the start of s. It tests eight bytes at a time.
func plainPrefix(s string) int {
	const ones = 0x0101010101010101
	i := 0
	for ; i+8 <= len(s); i += 8 {
		b := s[i : i+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// A top bit is set by a byte below a space, by DEL, or by one past ASCII.
		if ((word-' '*ones)|(word+ones)|word)&(0x80*ones) != 0 {
			break
		}
	}
	for i < len(s) && ' ' <= s[i] && s[i] <= '~' {
		i++
	}
	return i
}
