package shell

import (
	"strconv"
	"strings"
)

// A backslash before one of escapeLetters stands for the byte at the same place in escapedBytes.
const (
	escapeLetters = `abefnrtv\'"?`
	escapedBytes  = "\a\b\x1b\f\n\r\t\v\\'\"?"
)

// unescape decodes the backslash escapes of $'…', printf, echo -e and awk.
func unescape(s string) string {
	var b strings.Builder
	for {
		plain, escape, _ := strings.Cut(s, `\`)
		b.WriteString(plain)
		if escape == "" {
			return b.String()
		}
		decoded, rest := decodeEscape(escape)
		b.WriteString(decoded)
		s = rest
	}
}

// decodeEscape decodes the escape at the start of s, which is the text after a backslash.
func decodeEscape(s string) (decoded, rest string) {
	for _, form := range numericEscapes {
		digits, ok := strings.CutPrefix(s, form.prefix)
		if !ok {
			continue
		}
		code, length := leadingNumber(digits, form.base, form.maxDigits)
		if length == 0 {
			continue
		}
		if form.isByte {
			return string([]byte{byte(code)}), digits[length:]
		}
		return string(rune(code)), digits[length:]
	}
	if i := strings.IndexByte(escapeLetters, s[0]); i >= 0 {
		return escapedBytes[i : i+1], s[1:]
	}
	return `\`, s
}

// numericEscapes are the escapes that give a byte or a character by its number.
var numericEscapes = []struct {
	prefix    string
	base      int
	maxDigits int
	isByte    bool
}{
	{prefix: "", base: 8, maxDigits: 3, isByte: true},
	{prefix: "x", base: 16, maxDigits: 2, isByte: true},
	{prefix: "u", base: 16, maxDigits: 4},
	{prefix: "U", base: 16, maxDigits: 8},
}

// leadingNumber returns the number that s starts with, and how many digits it has.
func leadingNumber(s string, base, maxDigits int) (number uint64, length int) {
	for length < min(maxDigits, len(s)) {
		longer, err := strconv.ParseUint(s[:length+1], base, 32)
		if err != nil {
			break
		}
		number = longer
		length++
	}
	return number, length
}
