package invisible

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A reader judges the characters of s, from left to right.
type reader struct {
	s           string
	lineEnd     int  // of the last line that was looked at for its direction
	rightToLeft bool // that line has letters of a right-to-left script
}

// at returns the kind and the length of what starts at s[i].
func (rd *reader) at(i int) (Kind, int) {
	r, size := utf8.DecodeRuneInString(rd.s[i:])
	kind := kindOf(r)
	switch {
	case kind == Escape:
		return Escape, escapeLength(rd.s[i:])
	case r == blackFlag:
		return visible, size + flagLength(rd.s[i+size:])
	case kind != visible && rd.isNeeded(r, i, i+size):
		return visible, size
	}
	return kind, size
}

// isNeeded reports whether writing needs the hidden character r at s[start:end].
// It goes by the characters right next to r, so that a long run of hidden ones is never needed as a whole.
func (rd *reader) isNeeded(r rune, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(rd.s[:start])
	after, _ := utf8.DecodeRuneInString(rd.s[end:])
	switch kind := kindOf(r); {
	case r == joiner && isPictograph(after): // it joins two emoji, of which the first may have a style
		before, _ = utf8.DecodeLastRuneInString(strings.TrimSuffix(rd.s[:start], string(rune(emojiStyle))))
		return isPictograph(before)
	case r == joiner, r == nonJoiner:
		startsJoining := usesJoiners(after) && kindOf(before) == visible
		return usesJoiners(before) || startsJoining
	case r == zeroWidthSpace:
		return usesZeroWidthSpaces(before) && usesZeroWidthSpaces(after)
	case r == textStyle, r == emojiStyle:
		isKeycap := after == enclosingKeycap && strings.ContainsRune("#*0123456789", before)
		return isPictograph(before) || isKeycap
	case kind == Selectors:
		return kindOf(after) != Selectors && hasVariant(before, r)
	case firstMongolianSelector <= r && r <= lastMongolianSelector:
		return kindOf(before) == visible && unicode.Is(unicode.Mongolian, before)
	case r == graphemeJoiner:
		return unicode.In(before, unicode.Hebrew, unicode.Arabic)
	case r == leftOverride, r == rightOverride:
		return false
	case kind == Direction:
		return !rd.followsHiddenRun(start) && rd.inRightToLeftLine(start)
	}
	return false
}

// hasVariant reports whether a selector can choose a form of base:
// any can for a Chinese character, and the first fourteen for a mathematical symbol or a letter of Myanmar.
func hasVariant(base, selector rune) bool {
	if unicode.Is(unicode.Han, base) {
		return true
	}
	return selector < textStyle && base > unicode.MaxASCII && unicode.In(base, unicode.Sm, unicode.Myanmar)
}

// followsHiddenRun reports whether as many hidden characters as writing ever needs in a row come just before s[i].
func (rd *reader) followsHiddenRun(i int) bool {
	const longestNeeded = 3
	for range longestNeeded {
		r, size := utf8.DecodeLastRuneInString(rd.s[:i])
		if kindOf(r) == visible {
			return false
		}
		i -= size
	}
	return true
}

// inRightToLeftLine reads each line once, however many direction marks it has.
func (rd *reader) inRightToLeftLine(i int) bool {
	if i >= rd.lineEnd {
		lineStart := strings.LastIndexByte(rd.s[:i], '\n') + 1
		rest, _, _ := strings.Cut(rd.s[i:], "\n")
		rd.lineEnd = i + len(rest)
		rd.rightToLeft = strings.ContainsFunc(rd.s[lineStart:rd.lineEnd], isRightToLeftLetter)
	}
	return rd.rightToLeft
}

// flagLength measures the tags that make a black flag into that of England,
// Scotland or Wales. Other tags after it draw no flag, and could spell anything.
func flagLength(s string) int {
	const britain, end = "\U000E0067\U000E0062", "\U000E007F"
	for _, tags := range [...]string{
		britain + "\U000E0065\U000E006E\U000E0067" + end, // eng
		britain + "\U000E0073\U000E0063\U000E0074" + end, // sct
		britain + "\U000E0077\U000E006C\U000E0073" + end, // wls
	} {
		if strings.HasPrefix(s, tags) {
			return len(tags)
		}
	}
	return 0
}
