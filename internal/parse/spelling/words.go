package spelling

import (
	"iter"
	"strings"
	"unicode"
)

// Words returns the words of a name in camelCase, snake_case or kebab-case: "toAddress_2" has "to" and "address".
// A word ends at anything but a letter, and where lower case changes to upper. The words are case-folded.
func Words(name string) []string {
	atHump := func(before, r rune, _ string) bool { return IsHump(before, r) }
	var words []string
	for word := range Split(name, unicode.IsLetter, atHump) {
		words = append(words, strings.Map(foldCase, word))
	}
	return words
}

// foldCase goes through upper case, so that the long "ſ" becomes "s" as well.
func foldCase(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// IsHump reports whether r starts a word of camelCase after the character before.
func IsHump(before, r rune) bool { return unicode.IsUpper(r) && unicode.IsLower(before) }

// Split yields the words of s as they are written, for a caller whose words differ from those of Words.
// A character that is not inWord separates words and is dropped. For two characters that are inWord,
// startsWord says whether the second starts a new word; it also gets the text from that character on.
func Split(s string, inWord func(rune) bool, startsWord func(before, r rune, rest string) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0 // of the word in hand
		inside := false
		var before rune
		for i, r := range s {
			belongs := inWord(r)
			if inside {
				inside = belongs && !startsWord(before, r, s[i:])
				if !inside && !yield(s[start:i]) {
					return
				}
			}
			if belongs && !inside {
				start = i
				inside = true
			}
			before = r
		}
		if inside {
			yield(s[start:])
		}
	}
}
