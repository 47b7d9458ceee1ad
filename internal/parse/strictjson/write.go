package strictjson

import (
	"encoding/json"
	"io"
	"strings"

	"hookpin/internal/show"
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
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, show.JSON(b.String()))
	return err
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
func needlessBytes(s string) (n int) {
	for i := strings.IndexByte(s, '\\'); i >= 0; i = strings.IndexByte(s, '\\') {
		text, length := Escape(s[i:])
		if text >= " " && text != `"` && text != `\` {
			n += length - len(text)
		}
		s = s[i+max(length, 1):]
	}
	return n
}
