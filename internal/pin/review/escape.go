package review

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/invisible"
	"hookpin/internal/show"
)

// A run of white space that passes either limit could push the words after it out of sight.
const (
	maxLineBreaks = 4
	maxSpaceBytes = 40
)

// escapeBlock escapes a server's running text, and spells out invisible characters and padding.
func escapeBlock(s string) string { return namePadding(show.Block(invisible.Reveal(s))) }

// escapeLine is escapeBlock for text that must stay on one line.
func escapeLine(s string) string { return show.Line(escapeBlock(s)) }

// escapeWord is escapeLine, with quotes around a string that could be misread:
// as nothing, as several values, or as a number, true, false or null.
func escapeWord(s string) string {
	escaped := escapeLine(s)
	looksLikeOtherValues := strings.ContainsAny(s, ` ,"[]`) || gjson.Valid(s)
	if s == "" || escaped != s || looksLikeOtherValues {
		return `"` + strings.ReplaceAll(escaped, `"`, `\"`) + `"`
	}
	return s
}

// namePadding replaces each long run of white space with its size, such as ⟨49 blank lines⟩.
func namePadding(s string) string {
	var out strings.Builder
	for {
		start := strings.IndexFunc(s, unicode.IsSpace)
		if start < 0 {
			return out.String() + s
		}
		rest := strings.TrimLeftFunc(s[start:], unicode.IsSpace)
		space := s[start : len(s)-len(rest)]
		lineBreaks := strings.Count(space, "\n")
		switch {
		case lineBreaks > maxLineBreaks:
			space = fmt.Sprintf("\n⟨%d blank lines⟩\n", lineBreaks-1)
		case len(space) > maxSpaceBytes:
			space = fmt.Sprintf(" ⟨%d spaces⟩ ", utf8.RuneCountInString(space))
		}
		out.WriteString(s[:start])
		out.WriteString(space)
		s = rest
	}
}
