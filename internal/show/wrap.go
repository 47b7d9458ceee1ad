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
		case betweenOldAndNew(s, i):
			end, skip = i, 0
		}
		column += runeColumns(r)
		overflows := st.Width > 0 && column > st.Width
		if !overflows || i == 0 { // a line takes at least one character
			continue
		}
		if end == 0 { // there was no place to break
			return i, 0
		}
		return end, skip
	}
	return len(s), 0
}

// betweenOldAndNew reports whether i is the middle of a word-level difference, "[-old-]{+new+}".
func betweenOldAndNew(s string, i int) bool {
	return strings.HasSuffix(s[:i], "-]") && strings.HasPrefix(s[i:], "{+")
}

// Columns returns the width of s in a terminal.
func Columns(s string) (n int) {
	for _, r := range s {
		n += runeColumns(r)
	}
	return n
}

func runeColumns(r rune) int {
	if r <= unicode.MaxASCII {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me) { // marks that combine with the character before
		return 0
	}
	switch width.LookupRune(r).Kind() {
	case width.EastAsianWide, width.EastAsianFullwidth:
		return 2
	default:
		return 1
	}
}
