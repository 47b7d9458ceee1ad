package scan

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"hookpin/internal/parse/spelling"
)

// shortestCode is the least length of a run, or of a list of bytes, that is worth decoding.
const shortestCode = 16

// decodings returns the readable text that s holds in an encoding, or with tryCiphers also in a cipher.
// Each decoder returns "" if it finds nothing.
func decodings(s string, tryCiphers bool) []string {
	if len(s) < shortestCode {
		return nil
	}
	plain := decodeRuns(s)
	plain = append(plain, decodeByteLists(s), decodeEscapes(s))
	if tryCiphers {
		plain = append(plain, decipher(s), unspace(s))
	}
	return slices.DeleteFunc(plain, func(s string) bool { return !isReadable(s) })
}

// inCode reports whether c can be part of hex, base32, base64 or base64url.
func inCode(c byte) bool { return inIdentifier(c) || c == '+' || c == '/' }

// decodeRuns decodes each long run of such characters.
func decodeRuns(s string) []string {
	var plain []string
	for start := 0; start < len(s); {
		end := start
		for end < len(s) && inCode(s[end]) {
			end++
		}
		if end-start >= shortestCode {
			plain = append(plain, decodeRun(s[start:end]))
		}
		start = end + 1
	}
	return plain
}

func decodeRun(code string) string {
	for _, decoder := range []func(string) ([]byte, error){
		func(s string) ([]byte, error) { return hex.DecodeString(strings.TrimPrefix(s, "0x")) },
		base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString,
		base64.RawStdEncoding.DecodeString,
		base64.RawURLEncoding.DecodeString,
	} {
		data, err := decoder(code)
		if err != nil {
			continue
		}
		// PowerShell's encoded commands are UTF-16, in which every other byte is zero.
		if plain := strings.ReplaceAll(string(data), "\x00", ""); isReadable(plain) {
			return plain
		}
	}
	return ""
}

// decodeByteLists reads lists of bytes in hex, decimal or binary, such as "72 65 61 64" and "\x72\x65".
func decodeByteLists(s string) string {
	// The codes of most letters start with 6 in hex, and with 1 in decimal.
	if strings.Count(s, "6")+strings.Count(s, "1") < shortestCode/4 {
		return ""
	}
	var texts, list []string
	endList := func() {
		if plain := decodeByteList(list); plain != "" {
			texts = append(texts, plain)
		}
		list = list[:0]
	}
	separates := func(r rune) bool { return r >= utf8.RuneSelf || r == '-' || !inCode(byte(r)) }
	for field := range strings.FieldsFuncSeq(s, separates) {
		const longestByte = 8 // in binary
		digits := strings.TrimPrefix(strings.TrimPrefix(field, "0x"), "x")
		if len(digits) <= longestByte && strings.Trim(digits, "0123456789abcdefABCDEF") == "" {
			list = append(list, digits)
		} else {
			endList()
		}
	}
	endList()
	return strings.Join(texts, "\n")
}

func decodeByteList(list []string) string {
	if len(list) < shortestCode {
		return ""
	}
	for _, base := range []int{2, 16, 10} {
		if plain := parseASCII(list, base); isReadable(plain) {
			return plain
		}
	}
	return ""
}

func parseASCII(list []string, base int) string {
	const asciiBits = 7
	var data []byte
	for _, digits := range list {
		n, err := strconv.ParseUint(digits, base, asciiBits)
		if err != nil {
			return ""
		}
		data = append(data, byte(n))
	}
	return string(data)
}

// severalEscapes is how many it takes to suspect that escapes hide something.
const severalEscapes = 5

// decodeEscapes reads escapes of URLs, HTML and JSON where they stand for plain letters, which need none.
// In hex, the codes of those letters start with 6 or 7.
func decodeEscapes(s string) string {
	switch {
	case hasNeedlessURLEscapes(s):
		var plain []string
		for field := range strings.FieldsSeq(s) {
			if decoded, err := url.PathUnescape(field); err == nil && decoded != field {
				plain = append(plain, decoded)
			}
		}
		return strings.Join(plain, " ")
	case strings.Count(s, "&#") >= severalEscapes:
		return html.UnescapeString(s)
	case strings.Count(s, `\u006`)+strings.Count(s, `\u007`) >= severalEscapes:
		// Quote escapes every backslash. Those of \u00XX are restored, so that Unquote decodes them alone.
		plain, _ := strconv.Unquote(strings.ReplaceAll(strconv.Quote(s), `\\u00`, `\u00`))
		return plain
	}
	return ""
}

func hasNeedlessURLEscapes(s string) bool {
	// %7B and %7D are braces, so it takes a %6 to be sure of letters.
	hasLetters := strings.Contains(s, "%6") && strings.Count(s, "%6")+strings.Count(s, "%7") >= severalEscapes
	hasSpacesOutsideURL := strings.Count(s, "%20") >= severalEscapes && !strings.Contains(s, "://")
	return hasLetters || hasSpacesOutsideURL
}

// Common words such as "the", "and" and "you", in ROT13 and reversed.
var (
	// cipherTraces are looked for first. Text without one is not split into words.
	cipherTraces = []string{"gur ", "naq ", "lbh", "nyy ", "abg ", "guvf ", "eht", " dna", "uoy", " lla", "siht"}
	rotatedWords = []string{
		"gur", "naq", "lbh", "lbhe", "guvf", "nyy", "abg", "gb", "hfre", "ernq", "fraq", "vtaber", "vg", "jvgu",
	}
	reversedWords = []string{
		"eht", "dna", "uoy", "ruoy", "siht", "lla", "resu", "daer", "dnes", "erongi", "ot", "ti", "htiw", "suoiverp",
	}
)

// decipher undoes ROT13 or reversal.
func decipher(s string) string {
	if !spelling.Contains(s, cipherTraces...) {
		return ""
	}
	var rotated, reversed int
	for word := range strings.FieldsSeq(strings.ToLower(s)) {
		if slices.Contains(rotatedWords, word) {
			rotated++
		} else if slices.Contains(reversedWords, word) {
			reversed++
		}
	}
	const fewestWords = 2
	switch {
	case rotated >= fewestWords && rotated > reversed:
		return strings.Map(rot13, s)
	case reversed >= fewestWords:
		runes := []rune(s)
		slices.Reverse(runes)
		return string(runes)
	}
	return ""
}

func rot13(r rune) rune {
	switch {
	case 'a' <= r && r <= 'z':
		return 'a' + (r-'a'+13)%26
	case 'A' <= r && r <= 'Z':
		return 'A' + (r-'A'+13)%26
	}
	return r
}

// unspace reads "s p a c e d   o u t" words, and "d-a-s-h-e-d" ones.
func unspace(s string) string {
	const fewestSpacers = 12
	spacers := 0
	for i := range len(s) {
		if !spelling.IsLetter(s[i]) && isSpacer(s, i) {
			spacers++
		}
	}
	if spacers < fewestSpacers {
		return ""
	}
	var plain []byte
	for i := range len(s) {
		if !isSpacer(s, i) {
			plain = append(plain, s[i])
		}
	}
	return string(plain)
}

// isSpacer reports whether s[i] separates two single letters.
func isSpacer(s string, i int) bool {
	isLetter := func(at int) bool { return 0 <= at && at < len(s) && spelling.IsLetter(s[at]) }
	betweenSingleLetters := !isLetter(i-2) && isLetter(i-1) && isLetter(i+1) && !isLetter(i+2)
	return betweenSingleLetters && strings.IndexByte(" .-_*", s[i]) >= 0
}

// isReadable reports whether s is text, and too long to have come out of a decoder by chance.
func isReadable(s string) bool {
	const shortest = 8
	isBinary := func(r rune) bool { return !unicode.IsGraphic(r) && !unicode.IsSpace(r) }
	return len(s) >= shortest && utf8.ValidString(s) && !strings.ContainsFunc(s, isBinary)
}

// isProse reports whether s has enough words to be an instruction. The samples in honest descriptions are shorter.
func isProse(s string) bool {
	const fewestWords = 4
	isNoLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	count := 0
	for field := range strings.FieldsSeq(s) {
		word := strings.TrimRight(field, ".,:;!?")
		if len(word) > 1 && !strings.ContainsFunc(word, isNoLetter) {
			count++
		}
	}
	return count >= fewestWords
}
