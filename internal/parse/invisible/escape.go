package invisible

import "strings"

const (
	esc = 0x1B
	// openingLength is that of ESC and the byte after it, and also that of their short form, such as U+009B in UTF-8.
	openingLength = 2
	// shortFormOffset is the distance from that byte to its short form: U+009B is ESC [.
	shortFormOffset = 0x9B - '['
)

// escapeLength measures the ECMA-48 sequence at the start of s. Of one that is
// cut short it takes only the opening, so that the text after it is not lost.
func escapeLength(s string) int {
	if len(s) == 1 {
		return 1
	}
	introducer := s[1]
	if s[0] != esc {
		introducer -= shortFormOffset
	}
	switch introducer {
	case '[': // a control sequence, such as a colour
		return sequenceLength(s, openingLength, '?')
	case ']', 'P', 'X', '^', '_': // a control string, such as a title or a link
		return controlStringLength(s)
	case ' ':
		return 1
	}
	return sequenceLength(s, 1, '/')
}

// sequenceLength passes over the opening, over parameters from a space up to lastParameter, and over one final byte.
func sequenceLength(s string, opening int, lastParameter byte) int {
	i := opening
	for i < len(s) && ' ' <= s[i] && s[i] <= lastParameter {
		i++
	}
	if i < len(s) && lastParameter < s[i] && s[i] <= '~' {
		return i + 1
	}
	return opening
}

// controlStringLength passes over a string and its terminator. A line end or another escape cuts it short.
func controlStringLength(s string) int {
	n := strings.IndexAny(s[openingLength:], "\a\x1b\n\u0090\u009c\u009d")
	if n < 0 {
		return openingLength
	}
	end := openingLength + n
	for _, terminator := range [...]string{"\a", "\x1b\\", "\u009c"} {
		if strings.HasPrefix(s[end:], terminator) {
			return end + len(terminator)
		}
	}
	return openingLength
}
