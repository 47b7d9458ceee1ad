package show

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// LineEnd returns how much of s fits on a line from a column, and the size of
// the space or line feed that ends it. Only a word that fits on no line is cut.
func (st Style) LineEnd(s string, column int) (end, skip int) {
	for i, r := range s {
		switch {
		case r == '\n':
			return i, 1
		case r == ' ':
			end, skip = i, 1
		case strings.HasPrefix(s[i:], "{+") && strings.HasSuffix(s[:i], "-]"): // between the halves of a word-level difference
			end, skip = i, 0
		}
		if column += runeColumns(r); st.Width > 0 && column > st.Width && i > 0 {
			if end == 0 {
				return i, 0
			}
			return end, skip
		}
	}
	return len(s), 0
}

// Columns returns the width of s in a terminal.
func Columns(s string) (n int) {
	for _, r := range s {
		n += runeColumns(r)
	}
	return n
}

func runeColumns(r rune) int {
	if r > unicode.MaxASCII {
		if unicode.In(r, unicode.Mn, unicode.Me) {
			return 0
		}
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			return 2
		}
	}
	return 1
}
