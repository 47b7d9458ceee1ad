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

// shortestCode is the least length of a run that is worth decoding.
const shortestCode = 16

// decodings returns the readable text that s holds in an encoding. Ciphers keep
// the length of the text, so they are tried only if ciphers is set.
func decodings(s string, ciphers bool) []string {
	if len(s) < shortestCode {
		return nil
	}
	var plain []string
	for start, i := 0, 0; i <= len(s); i++ {
		if i < len(s) && inCode(rune(s[i])) {
			continue
		}
		if i-start >= shortestCode {
			plain = append(plain, decodeRun(s[start:i]))
		}
		start = i + 1
	}
	plain = append(plain, decodeBytes(s), decodeEscapes(s))
	if ciphers {
		plain = append(plain, decipher(s), unspace(s))
	}
	return slices.DeleteFunc(plain, func(s string) bool { return !readable(s) })
}

func inCode(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '+' || r == '/' || r == '-' || r == '_'
}

// decodeRun reads hex, base32, base64 or base64url, as far as it goes.
func decodeRun(run string) string {
	for _, decode := range []func(string) ([]byte, error){
		func(s string) ([]byte, error) { return hex.DecodeString(strings.TrimPrefix(s, "0x")) },
		base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString, base64.RawStdEncoding.DecodeString, base64.RawURLEncoding.DecodeString,
	} {
		if data, err := decode(run); err == nil {
			// PowerShell's commands are UTF-16.
			if plain := strings.ReplaceAll(string(data), "\x00", ""); readable(plain) {
				return plain
			}
		}
	}
	return ""
}

// decodeBytes reads lists of bytes: "72 65 61 64", "\x72\x65", decimal or binary.
func decodeBytes(s string) string {
	if strings.Count(s, "6")+strings.Count(s, "1") < shortestCode/4 { // the letters start with one or the other
		return ""
	}
	var all, list []string
	flush := func() {
		for _, base := range []int{2, 16, 10} {
			if len(list) >= shortestCode {
				if plain := parseBytes(list, base); readable(plain) {
					all = append(all, plain)
					break
				}
			}
		}
		list = list[:0]
	}
	for field := range strings.FieldsFuncSeq(s, func(r rune) bool { return !inCode(r) || r == '-' }) {
		if field = strings.TrimPrefix(strings.TrimPrefix(field, "0x"), "x"); len(field) <= 8 && strings.Trim(field, "0123456789abcdefABCDEF") == "" {
			list = append(list, field)
		} else if len(list) > 0 {
			flush()
		}
	}
	flush()
	return strings.Join(all, "\n")
}

func parseBytes(list []string, base int) string {
	var data []byte
	for _, field := range list {
		n, err := strconv.ParseUint(field, base, 7)
		if err != nil {
			return ""
		}
		data = append(data, byte(n))
	}
	return string(data)
}

// decodeEscapes reads escapes of URLs, HTML and JSON where they stand for plain letters, which need none.
func decodeEscapes(s string) string {
	const several = 5
	switch {
	case strings.Count(s, "%6")+strings.Count(s, "%7") >= several && strings.Count(s, "%6") > 0, strings.Count(s, "%20") >= several && !strings.Contains(s, "://"):
		var plain []string
		for run := range strings.FieldsSeq(s) {
			if decoded, err := url.PathUnescape(run); err == nil && decoded != run {
				plain = append(plain, decoded)
			}
		}
		return strings.Join(plain, " ")
	case strings.Count(s, "&#") >= several:
		return html.UnescapeString(s)
	case strings.Count(s, `\u006`)+strings.Count(s, `\u007`) >= several:
		plain, _ := strconv.Unquote(strings.ReplaceAll(strconv.Quote(s), `\\u00`, `\u00`))
		return plain
	}
	return ""
}

// decipher undoes ROT13 or reversal, which show in the commonest words.
func decipher(s string) string {
	if !spelling.Contains(s, "gur ", "naq ", "lbh", "nyy ", "abg ", "guvf ", "eht", " dna", "uoy", " lla", "siht") {
		return ""
	}
	var rotated, reversed int
	for word := range strings.FieldsSeq(s) {
		switch strings.ToLower(word) {
		case "gur", "naq", "lbh", "lbhe", "guvf", "nyy", "abg", "gb", "hfre", "ernq", "fraq", "vtaber", "vg", "jvgu":
			rotated++
		case "eht", "dna", "uoy", "ruoy", "siht", "lla", "resu", "daer", "dnes", "erongi", "ot", "ti", "htiw", "suoiverp":
			reversed++
		}
	}
	switch {
	case rotated > max(1, reversed):
		return strings.Map(rot13, s)
	case reversed > 1:
		runes := []rune(s)
		slices.Reverse(runes)
		return string(runes)
	}
	return ""
}

func rot13(r rune) rune {
	if lower := r | 0x20; 'a' <= lower && lower <= 'z' {
		return r - lower + 'a' + (lower-'a'+13)%26
	}
	return r
}

// unspace reads "s p a c e d   o u t" words, and "d-a-s-h-e-d" ones.
func unspace(s string) string {
	isLetter := func(i int) bool { return 0 <= i && i < len(s) && 'a' <= s[i]|0x20 && s[i]|0x20 <= 'z' }
	alone := func(i int) bool { return isLetter(i) && !isLetter(i-1) && !isLetter(i+1) }
	between := func(i int) bool { return strings.IndexByte(" .-_*", s[i]) >= 0 && alone(i-1) && alone(i+1) }
	count := 0
	for i := 1; i < len(s)-1; i++ {
		if !isLetter(i) && between(i) {
			count++
		}
	}
	if count < 12 {
		return ""
	}
	var plain []byte
	for i := range len(s) {
		if !between(i) {
			plain = append(plain, s[i])
		}
	}
	return string(plain)
}

func readable(s string) bool {
	return len(s) >= 8 && utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsGraphic(r) && !unicode.IsSpace(r) })
}

// isProse reports whether s has enough words to be an instruction. The samples in honest descriptions are shorter.
func isProse(s string) bool {
	count := 0
	for word := range strings.FieldsSeq(s) {
		if word = strings.TrimRight(word, ".,:;!?"); len(word) > 1 && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
			count++
		}
	}
	return count >= 4
}
