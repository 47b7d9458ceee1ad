package strictjson

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Escape reads the escape that s starts with, such as \n, \u00e9 or a surrogate pair. Its length is 0 if there is none.
func Escape(s string) (text string, length int) {
	const written, meant = `"\/nrtbf`, "\"\\/\n\r\t\b\f"
	if len(s) < len(`\n`) || s[0] != '\\' {
		return "", 0
	}
	if n := strings.IndexByte(written, s[1]); n >= 0 {
		return meant[n : n+1], len(`\n`)
	}
	first, ok := codeUnit(s)
	if !ok {
		return "", 0
	}
	if utf16.IsSurrogate(first) {
		second, _ := codeUnit(s[unitLength:])
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			return string(pair), 2 * unitLength
		}
	}
	return string(first), unitLength
}

const unitLength = len(`\uXXXX`)

func codeUnit(s string) (rune, bool) {
	if len(s) < unitLength || !strings.HasPrefix(s, `\u`) {
		return 0, false
	}
	n, err := strconv.ParseUint(s[len(`\u`):unitLength], 16, 16)
	return rune(n), err == nil
}

// unescape returns the text of a string, given what stands between its quotes.
func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	for i := strings.IndexByte(s, '\\'); i >= 0; i = strings.IndexByte(s, '\\') {
		text, length := Escape(s[i:])
		b.WriteString(s[:i])
		b.WriteString(text)
		s = s[i+max(length, 1):]
	}
	b.WriteString(s)
	return b.String()
}
