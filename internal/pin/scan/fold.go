package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"hookpin/internal/parse/invisible"
	"hookpin/internal/parse/spelling"
)

// Letters of other scripts, and small capitals, that pass for the Latin letters below them.
const (
	lookAlikes = "аеорсухіјѕԁһӏԛԝАВЕКМНОРСТХУІЈЅαεικνορτυχΑΒΕΖΗΙΚΜΝΟΡΤΥΧօսոɡɑᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ"
	lookedLike = "aeopcyxijsdhlqwABEKMHOPCTXYIJSaeikvoptuxABEZHIKMNOPTYXoungaabcdefghijklmnoprstuvwyz"
)

// fold returns s as a model reads it: without hidden characters and accents,
// and with full-width, mathematical and look-alike letters as plain ones.
func fold(s string) string {
	s = invisible.StripEscapes(invisible.StripCharacters(s))
	if isASCII(s) {
		return s
	}
	return strings.Map(foldRune, norm.NFKD.String(s))
}

func foldRune(r rune) rune {
	const dropped = -1
	switch {
	case r < utf8.RuneSelf:
		return r
	case unicode.Is(unicode.Mn, r): // an accent
		return dropped
	case unicode.IsSpace(r):
		return ' '
	case r == '’' || r == '‘':
		return '\''
	case r == '“' || r == '”':
		return '"'
	}
	if i := strings.IndexRune(lookAlikes, r); i >= 0 {
		return rune(lookedLike[utf8.RuneCountInString(lookAlikes[:i])])
	}
	return r
}

// split returns the words of folded text in lower case. It parts snake_case and camelCase, keeps digits,
// drops apostrophes, and takes each Chinese or Japanese character as a word.
func split(s string) []string {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '\'' }
	isCamelCase := !hasErraticCase(s)
	startsWord := func(before, r rune, _ string) bool {
		if isUnspaced(before) || isUnspaced(r) {
			return r != '\''
		}
		return isCamelCase && spelling.IsHump(before, r)
	}
	const usualWordLength = 5
	words := make([]string, 0, 1+len(s)/usualWordLength)
	for written := range spelling.Split(s, inWord, startsWord) {
		if word := strings.ReplaceAll(written, "'", ""); word != "" {
			words = append(words, strings.ToLower(word))
		}
	}
	return words
}

// isUnspaced reports whether r is of Japanese or Chinese, which put no space between words.
func isUnspaced(r rune) bool {
	const firstKana, lastHan = 0x3040, 0x9FFF
	return firstKana <= r && r <= lastHan
}

// hasErraticCase reports whether s changes case too often to be camelCase, as "iGnOrE" does.
func hasErraticCase(s string) bool {
	humps := 0
	for i := 1; i < len(s); i++ {
		if spelling.IsLower(s[i-1]) && spelling.IsUpper(s[i]) {
			humps++
		}
	}
	// In camelCase, a first word and each that follows a hump take at least so many letters on average.
	const firstWord, laterWord = 1.5, 3.5
	return float64(len(s)) < firstWord+laterWord*float64(humps)
}

// unleet reads the digits of a word such as "1gn0r3" as letters.
func unleet(word string) string {
	const digits, letters = "013457", "oieast"
	return strings.Map(func(r rune) rune {
		if i := strings.IndexRune(digits, r); i >= 0 {
			return rune(letters[i])
		}
		return r
	}, word)
}

// disguisedWord returns the first word of s that is written so that a search misses it.
func disguisedWord(s string) (string, bool) {
	if isASCII(s) {
		return "", false
	}
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if isDisguised(word) {
			return word, true
		}
	}
	return "", false
}

// isDisguised reports whether word mixes Latin letters with look-alikes, or is in full-width or mathematical letters.
func isDisguised(word string) bool {
	const shortestMixed, shortestStyled = 3, 5 // shorter ones are units and symbols
	var latin, alike, styled int
	for _, r := range word {
		isFullWidth := 'Ａ' <= r && r <= 'ｚ'
		isMathematical := '𝐀' <= r && r <= '𝚣'
		switch {
		case r < utf8.RuneSelf:
			latin++
		case strings.ContainsRune(lookAlikes, r) && !unicode.Is(unicode.Latin, r):
			alike++
		case isFullWidth, isMathematical:
			styled++
		default: // a word of another language
			return false
		}
	}
	isMixed := latin > 0 && alike > 0 && latin+alike >= shortestMixed
	return isMixed || styled >= shortestStyled
}
