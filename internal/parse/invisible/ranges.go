package invisible

import (
	"sort"
	"strings"
	"unicode"
)

const (
	softHyphen      = 0x00AD
	graphemeJoiner  = 0x034F
	zeroWidthSpace  = 0x200B
	nonJoiner       = 0x200C
	joiner          = 0x200D
	leftOverride    = 0x202D
	rightOverride   = 0x202E
	enclosingKeycap = 0x20E3
	hangulFiller    = 0x3164
	selector1       = 0xFE00
	textStyle       = 0xFE0E // selector 15
	emojiStyle      = 0xFE0F // selector 16
	blackFlag       = 0x1F3F4
	firstTag        = 0xE0000
	cancelTag       = 0xE007F
	selector17      = 0xE0100

	firstMongolianSelector = 0x180B
	lastMongolianSelector  = 0x180F
)

// hiddenRanges lists the characters that draw nothing, in order.
var hiddenRanges = []struct {
	first, last rune
	kind        Kind
}{
	{0x00, 0x08, Control}, // tabs and line ends follow
	{0x0E, 0x1A, Control},
	{0x1B, 0x1B, Escape}, // ESC
	{0x1C, 0x1F, Control},
	{0x7F, 0x8F, Control},
	{0x90, 0x90, Escape}, // short for ESC P
	{0x91, 0x9A, Control},
	{0x9B, 0x9B, Escape}, // short for ESC [
	{0x9C, 0x9C, Control},
	{0x9D, 0x9D, Escape}, // short for ESC ]
	{0x9E, 0x9F, Control},
	{softHyphen, softHyphen, Invisible},
	{graphemeJoiner, graphemeJoiner, Invisible},
	{0x061C, 0x061C, Direction}, // Arabic letter mark
	{0x115F, 0x1160, Invisible}, // Hangul fillers
	{0x17B4, 0x17B5, Invisible}, // Khmer inherent vowels
	{firstMongolianSelector, lastMongolianSelector, Invisible},
	{zeroWidthSpace, joiner, Invisible},
	{0x200E, 0x200F, Direction},        // marks
	{0x202A, rightOverride, Direction}, // embeddings and overrides
	{0x2060, 0x2065, Invisible},        // word joiner, invisible operators
	{0x2066, 0x2069, Direction},        // isolates
	{0x206A, 0x206F, Invisible},        // deprecated format characters
	{hangulFiller, hangulFiller, Invisible},
	{selector1, emojiStyle, Selectors},
	{0xFEFF, 0xFEFF, Invisible},   // byte order mark
	{0xFFA0, 0xFFA0, Invisible},   // half-width Hangul filler
	{0xFFF0, 0xFFFB, Invisible},   // reserved, and interlinear annotations
	{0x1BCA0, 0x1BCA3, Invisible}, // formats of shorthand
	{0x1D173, 0x1D17A, Invisible}, // formats of music
	{firstTag, cancelTag, Tags},
	{0xE0080, 0xE00FF, Invisible}, // reserved
	{selector17, 0xE01EF, Selectors},
	{0xE01F0, 0xE0FFF, Invisible}, // reserved
}

// kindOf returns how r hides, wherever it stands.
func kindOf(r rune) Kind {
	i := sort.Search(len(hiddenRanges), func(i int) bool { return r <= hiddenRanges[i].last })
	if i == len(hiddenRanges) || r < hiddenRanges[i].first {
		return visible
	}
	return hiddenRanges[i].kind
}

// blocks are ranges of characters.
type blocks []struct{ first, last rune }

func (b blocks) have(r rune) bool {
	for _, block := range b {
		if block.first <= r && r <= block.last {
			return true
		}
	}
	return false
}

var rightToLeftBlocks = blocks{
	{0x0590, 0x08FF},   // from Hebrew to Arabic's extensions
	{0xFB1D, 0xFDFF},   // presentation forms of Hebrew and Arabic
	{0xFE70, 0xFEFC},   // more of Arabic's
	{0x1E900, 0x1E95F}, // Adlam
}

func isRightToLeftLetter(r rune) bool { return rightToLeftBlocks.have(r) && unicode.IsLetter(r) }

// pictographBlocks are taken whole, so as to cover emoji that are newer than Go's tables.
var pictographBlocks = blocks{
	{0x2100, 0x2BFF},   // symbols, arrows and dingbats
	{0x1F000, 0x1FAFF}, // emoji
}

// isPictograph reports whether r can be part of an emoji.
func isPictograph(r rune) bool {
	return pictographBlocks.have(r) || strings.ContainsRune("©®‼⁉〰〽㊗㊙", r)
}

var joiningBlocks = blocks{
	{0x0590, 0x0DFF}, // from Hebrew and Arabic to the scripts of India and Sri Lanka
	{0x0F00, 0x109F}, // Tibetan and Myanmar
	{0x1780, 0x18AF}, // Khmer and Mongolian
	{0xFB50, 0xFDFF}, // presentation forms of Arabic
	{0xFE70, 0xFEFC}, // more of them
}

// usesJoiners reports whether r is of a script that is spelled with joiners.
func usesJoiners(r rune) bool { return joiningBlocks.have(r) && kindOf(r) == visible }

// usesZeroWidthSpaces reports whether r is of a script that marks the ends of words with them.
func usesZeroWidthSpaces(r rune) bool {
	inScript := unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
	return inScript && kindOf(r) == visible
}
