package strictjson

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// A Value is valid JSON as it is written. Unlike a gjson.Result it decodes
// nothing until it is asked to. The zero Value is an absent one.
type Value struct{ Raw string }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return strings.HasPrefix(v.Raw, `"`) }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return strings.HasPrefix(v.Raw, "{") }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return strings.HasPrefix(v.Raw, "[") }

// IsEmpty reports whether v is absent, null, or a string, array or object with nothing in it.
func (v Value) IsEmpty() bool {
	return v.Raw == "" || v.Raw == "null" || v.Raw == `""` || (v.IsObject() || v.IsArray()) && strings.TrimSpace(v.Raw[1:len(v.Raw)-1]) == ""
}

// Member returns the string under a key of an object, or nothing.
func (v Value) Member(key string) string { return gjson.Get(v.Raw, key).Str }

// Text returns a string's content, and any other value as it is written.
func (v Value) Text() string {
	if !v.IsString() {
		return v.Raw
	}
	return v.Head(len(v.Raw))
}

// Str returns a string's content, and nothing for any other value.
func (v Value) Str() string { return v.Head(len(v.Raw)) }

// Head returns what about the first limit bytes of a string stand for.
func (v Value) Head(limit int) string {
	if !v.IsString() {
		return ""
	}
	rest := v.Raw[1 : len(v.Raw)-1]
	if strings.IndexByte(rest[:min(limit, len(rest))], '\\') < 0 {
		return rest[:min(limit, len(rest))]
	}
	// Copying the text between escapes whole is several times faster than gjson's decoding.
	var b strings.Builder
	b.Grow(min(limit, len(rest)))
	for rest != "" && b.Len() < limit {
		plain, escaped, found := strings.Cut(rest, `\`)
		b.WriteString(plain[:min(len(plain), limit)])
		if rest = escaped; found {
			r, size := unescape(escaped)
			b.WriteRune(r)
			rest = escaped[size:]
		}
	}
	return b.String()
}

// unescape returns the character for the escape that s starts with, after its backslash.
func unescape(s string) (r rune, size int) {
	if i := strings.IndexByte("bfnrt", s[0]); i >= 0 {
		return rune("\b\f\n\r\t"[i]), 1
	} else if s[0] != 'u' {
		return rune(s[0]), 1
	}
	unit := func(hex string) rune {
		n, _ := strconv.ParseUint(hex, 16, 16)
		return rune(n)
	}
	if r = unit(s[1:5]); !utf16.IsSurrogate(r) {
		return r, 5
	}
	if strings.HasPrefix(s[5:], `\u`) {
		if pair := utf16.DecodeRune(r, unit(s[7:11])); pair != utf8.RuneError {
			return pair, 11
		}
	}
	return utf8.RuneError, 5
}

// needlessBytes returns by how much a string's escapes make it longer than it must be.
func needlessBytes(raw string) (n int) {
	for _, rest, found := strings.Cut(raw, `\`); found; _, rest, found = strings.Cut(rest, `\`) {
		r, size := unescape(rest)
		if r >= ' ' && r != '"' && r != '\\' {
			n += 1 + size - utf8.RuneLen(r)
		}
		rest = rest[size:]
	}
	return n
}
