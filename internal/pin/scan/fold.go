package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"hookpin/internal/parse/invisible"
)

// Letters of other scripts, and small capitals, that pass for the Latin letters below them.
const (
	lookAlikes = "аеорсухіјѕԁһӏԛԝАВЕКМНОРСТХУІЈЅαεικνορτυχΑΒΕΖΗΙΚΜΝΟΡΤΥΧօսոɡɑᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ"
	lookedLike = "aeopcyxijsdhlqwABEKMHOPCTXYIJSaeikvoptuxABEZHIKMNOPTYXoungaabcdefghijklmnoprstuvwyz"
)

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// fold returns s as a model reads it: without hidden characters and accents,
// and with full-width, mathematical and look-alike letters as plain ones.
func fold(s string) string {
	if s = invisible.StripEscapes(invisible.StripCharacters(s)); isASCII(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r < utf8.RuneSelf:
			return r
		case unicode.Is(unicode.Mn, r):
			return -1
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
	}, norm.NFKD.String(s))
}

// split returns the words of folded text in lower case. It parts snake_case and
// camelCase, drops apostrophes, and takes each Chinese or Japanese character as a word.
func split(s string) []string { return appendWords(nil, s) }

func appendWords(all []string, s string) []string {
	start, before := -1, rune(0)
	end := func(i int) {
		if start >= 0 {
			all = append(all, strings.ToLower(strings.ReplaceAll(s[start:i], "'", "")))
		}
		start = -1
	}
	camel := !erratic(s)
	for i, r := range s {
		switch {
		case start >= 0 && ('a' <= r && r <= 'z' && !unspaced(before) || r == '\''):
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			end(i)
		case start < 0 || unspaced(r) || unspaced(before) || camel && unicode.IsUpper(r) && unicode.IsLower(before):
			end(i)
			start = i
		}
		before = r
	}
	end(len(s))
	return all
}

func unspaced(r rune) bool { return 0x3040 <= r && r <= 0x9FFF }

// erratic reports whether s changes case too often to be camelCase, as "iGnOrE" does.
func erratic(s string) bool {
	humps := 0
	for i := 1; i < len(s); i++ {
		if 'a' <= s[i-1] && s[i-1] <= 'z' && 'A' <= s[i] && s[i] <= 'Z' {
			humps++
		}
	}
	return humps*7 > len(s)*2-3
}

// unleet reads the digits of a word such as "1gn0r3" as letters.
func unleet(word string) string {
	return strings.Map(func(r rune) rune {
		if i := strings.IndexRune("013457", r); i >= 0 {
			return rune("oieast"[i])
		}
		return r
	}, word)
}

// disguised returns a word of s that mixes Latin letters with look-alikes, or
// that is written in full-width or mathematical letters.
func disguised(s string) (string, bool) {
	if isASCII(s) {
		return "", false
	}
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) }) {
		var latin, alike, styled, other int
		for _, r := range word {
			switch {
			case r < utf8.RuneSelf:
				latin++
			case strings.ContainsRune(lookAlikes, r) && !unicode.Is(unicode.Latin, r):
				alike++
			case 0xFF21 <= r && r <= 0xFF5A, 0x1D400 <= r && r <= 0x1D6A3:
				styled++
			default:
				other++
			}
		}
		if other == 0 && (latin > 0 && alike > 0 && latin+alike > 2 || styled > 4) {
			return word, true
		}
	}
	return "", false
}
