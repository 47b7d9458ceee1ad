package strictjson

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Quote returns s as a JSON string.
func Quote(s string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSuffix(b.String(), "\n")
}

// WriteIndented writes a value as the JSON that a command prints.
func WriteIndented[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// CompactSize returns the length of valid JSON without white space between its
// tokens, and with only the escapes that it needs.
func CompactSize(src string) int {
	size := len(src)
	for i := 0; i < len(src); i++ {
		switch src[i] {
		case '"':
			start := i
			i = stringEnd(src, i)
			size -= needlessBytes(src[start:i])
		case ' ', '\t', '\r', '\n':
			size--
		}
	}
	return size
}

// needlessBytes returns by how much a string's escapes make it longer than it must be.
func needlessBytes(raw string) (n int) {
	for {
		_, escape, found := strings.Cut(raw, `\`)
		if !found {
			return n
		}
		length := 1
		switch escape[0] {
		case '/':
			n++
		case 'u':
			var r rune
			r, length = codePoint(escape)
			if r >= ' ' && r != '"' && r != '\\' {
				n += len(`\`) + length - utf8.RuneLen(r)
			}
		}
		raw = escape[length:]
	}
}

// codePoint reads uXXXX, or a surrogate pair uXXXX\uXXXX, at the start of s.
func codePoint(s string) (r rune, length int) {
	unit := func(hex string) rune {
		n, _ := strconv.ParseUint(hex, 16, 16) // the JSON is valid
		return rune(n)
	}
	r = unit(s[1:5])
	if !utf16.IsSurrogate(r) {
		return r, len("uXXXX")
	}
	if strings.HasPrefix(s[5:], `\u`) {
		if pair := utf16.DecodeRune(r, unit(s[7:11])); pair != utf8.RuneError {
			return pair, len(`uXXXX\uXXXX`)
		}
	}
	return utf8.RuneError, len("uXXXX")
}
