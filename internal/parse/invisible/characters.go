package invisible

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	zeroWidthSpace = 0x200B
	nonJoiner      = 0x200C
	joiner         = 0x200D
	textStyle      = 0xFE0E
	emojiStyle     = 0xFE0F
	blackFlag      = 0x1F3F4
	cancelTag      = 0xE007F
)

// A reader judges the characters of s, from left to right.
type reader struct {
	s           string
	lineEnd     int  // of the last line that was looked at for its direction
	rightToLeft bool // that line has letters of a right-to-left script
}

// at returns the kind, which is 0 for ordinary text, and the length of what starts at s[i].
func (rd *reader) at(i int) (Kind, int) {
	r, size := utf8.DecodeRuneInString(rd.s[i:])
	kind := kindOf(r)
	switch {
	case kind == Escape:
		return Escape, escapeLength(rd.s[i:])
	case r == blackFlag:
		return 0, size + flagLength(rd.s[i+size:])
	case kind != 0 && rd.needed(r, i, i+size):
		return 0, size
	}
	return kind, size
}

func kindOf(r rune) Kind {
	switch {
	case r == 0x1B, r == 0x90, r == 0x9B, r == 0x9D:
		return Escape
	case r < ' ' && (r < '\t' || r > '\r'), 0x7F <= r && r <= 0x9F:
		return Control
	case r < 0xAD, 0x3165 <= r && r < 0xFE00: // most of the world's text
		return 0
	case 0xE0000 <= r && r <= cancelTag:
		return Tags
	case 0xFE00 <= r && r <= emojiStyle, 0xE0100 <= r && r <= 0xE01EF:
		return Selectors
	case r == 0x061C, r == 0x200E, r == 0x200F, 0x202A <= r && r <= 0x202E, 0x2066 <= r && r <= 0x2069:
		return Direction
	case r == 0xAD, r == 0x034F, r == 0x115F, r == 0x1160, r == 0x17B4, r == 0x17B5, 0x180B <= r && r <= 0x180F,
		zeroWidthSpace <= r && r <= joiner, 0x2060 <= r && r <= 0x206F, r == 0x3164, r == 0xFEFF, r == 0xFFA0,
		0xFFF0 <= r && r <= 0xFFFB, 0x1BCA0 <= r && r <= 0x1BCA3, 0x1D173 <= r && r <= 0x1D17A, 0xE0080 <= r && r <= 0xE0FFF:
		return Invisible
	}
	return 0
}

// needed reports whether r, at s[start:end], has work to do there. It looks at
// the very neighbours, so that a run is never needed as a whole.
func (rd *reader) needed(r rune, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(rd.s[:start])
	after, _ := utf8.DecodeRuneInString(rd.s[end:])
	switch kind := kindOf(r); {
	case r == joiner && pictograph(after):
		if before == emojiStyle {
			before, _ = utf8.DecodeLastRuneInString(rd.s[:start-utf8.RuneLen(emojiStyle)])
		}
		return pictograph(before)
	case r == joiner, r == nonJoiner:
		return joins(before) || joins(after) && kindOf(before) == 0
	case r == zeroWidthSpace:
		return unspaced(before) && unspaced(after)
	case r == textStyle, r == emojiStyle:
		return pictograph(before) || after == 0x20E3 && strings.ContainsRune("#*0123456789", before) // a keycap
	case kind == Selectors:
		return kindOf(after) != Selectors && (unicode.Is(unicode.Han, before) || r < textStyle && before > unicode.MaxASCII && unicode.In(before, unicode.Sm, unicode.Myanmar))
	case 0x180B <= r && r <= 0x180F:
		return kindOf(before) == 0 && unicode.Is(unicode.Mongolian, before)
	case r == 0x034F:
		return unicode.In(before, unicode.Hebrew, unicode.Arabic)
	case kind == Direction:
		const leftOverride, rightOverride = 0x202D, 0x202E
		return r != leftOverride && r != rightOverride && !rd.crowded(start) && rd.inRightToLeftLine(start)
	}
	return false
}

// crowded reports whether three hidden characters come just before s[i].
func (rd *reader) crowded(i int) bool {
	for range 3 {
		r, size := utf8.DecodeLastRuneInString(rd.s[:i])
		if kindOf(r) == 0 {
			return false
		}
		i -= size
	}
	return true
}

func (rd *reader) inRightToLeftLine(i int) bool {
	if i >= rd.lineEnd {
		rest, _, _ := strings.Cut(rd.s[i:], "\n")
		rd.lineEnd = i + len(rest)
		line := rd.s[strings.LastIndexByte(rd.s[:i], '\n')+1 : rd.lineEnd]
		rd.rightToLeft = strings.ContainsFunc(line, func(r rune) bool {
			return (0x0590 <= r && r <= 0x08FF || 0xFB1D <= r && r <= 0xFDFF || 0xFE70 <= r && r <= 0xFEFC || 0x1E900 <= r && r <= 0x1E95F) && unicode.IsLetter(r)
		})
	}
	return rd.rightToLeft
}

// pictograph reports whether r can be part of an emoji. The ranges take in
// emoji that are newer than Go's tables.
func pictograph(r rune) bool {
	return 0x1F000 <= r && r <= 0x1FAFF || 0x2100 <= r && r <= 0x2BFF || strings.ContainsRune("©®‼⁉〰〽㊗㊙", r)
}

// joins reports whether r is of a script that is spelled with joiners: from
// Hebrew and Arabic through those of India to Myanmar, Khmer and Mongolian.
func joins(r rune) bool {
	inScript := 0x0590 <= r && r <= 0x0DFF || 0x0F00 <= r && r <= 0x109F || 0x1780 <= r && r <= 0x18AF || 0xFB50 <= r && r <= 0xFDFF || 0xFE70 <= r && r <= 0xFEFC
	return inScript && kindOf(r) == 0
}

// unspaced reports whether r is of a script that marks the ends of words with zero-width spaces.
func unspaced(r rune) bool {
	return r >= 0x0E00 && kindOf(r) == 0 && unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

// flagLength measures the tags that make a black flag into that of England,
// Scotland or Wales. Other tags after it draw no flag, and could spell anything.
func flagLength(s string) int {
	const britain, end = "\U000E0067\U000E0062", "\U000E007F"
	for _, tags := range [...]string{
		britain + "\U000E0065\U000E006E\U000E0067" + end,
		britain + "\U000E0073\U000E0063\U000E0074" + end,
		britain + "\U000E0077\U000E006C\U000E0073" + end,
	} {
		if strings.HasPrefix(s, tags) {
			return len(tags)
		}
	}
	return 0
}

// escapeLength measures the ECMA-48 sequence at the start of s. Of one that is
// cut short it takes only the opening, so that the text after it is not lost.
func escapeLength(s string) int {
	if len(s) == 1 {
		return 1
	}
	introducer := s[1]
	if s[0] != 0x1B {
		introducer -= 0x40 // U+009B is ESC [
	}
	switch introducer {
	case '[':
		return sequenceEnd(s, 2, '?')
	case ']', 'P', 'X', '^', '_':
		end := strings.IndexAny(s[2:], "\a\x1b\n\u0090\u009c\u009d") + 2
		for _, terminator := range [...]string{"\a", "\x1b\\", "\u009c"} {
			if end >= 2 && strings.HasPrefix(s[end:], terminator) {
				return end + len(terminator)
			}
		}
		return 2
	case ' ':
		return 1
	}
	return sequenceEnd(s, 1, '/')
}

// sequenceEnd passes over parameters up to the byte last, and then one final byte.
func sequenceEnd(s string, opening int, last byte) int {
	i := opening
	for i < len(s) && ' ' <= s[i] && s[i] <= last {
		i++
	}
	if i < len(s) && last < s[i] && s[i] <= '~' {
		return i + 1
	}
	return opening
}
