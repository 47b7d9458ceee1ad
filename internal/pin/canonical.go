package pin

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// hashPrefix names the canonical form and the hash function. Pins are
// committed, so whoever changes either must add a prefix and keep this one.
const hashPrefix = "h1:"

func hash(canon string) string {
	sum := sha256.Sum256([]byte(canon))
	return hashPrefix + base64.StdEncoding.EncodeToString(sum[:])
}

// canonical returns the form that is hashed: compact ASCII with sorted keys,
// sorted sets, one spelling for each number, and placeholders.
func canonical(value gjson.Result, places *Places) string {
	return string(form{places: places}.appendDefinition(make([]byte, 0, len(value.Raw)), value))
}

// A form is a way to write JSON with sorted keys. The zero form is canonical.
type form struct {
	places   *Places // replace this machine's paths and secrets
	python   bool    // write as Python does: spaces after separators, lists in order, 1.0 apart from 1
	readable bool    // leave visible characters unescaped
}

// appendDefinition is append for a whole definition. Its name gets no placeholder, since calls are matched by it.
func (f form) appendDefinition(out []byte, definition gjson.Result) []byte {
	if definition.IsObject() {
		return f.appendObject(out, definition, true)
	}
	return f.append(out, definition)
}

func (f form) append(out []byte, value gjson.Result) []byte {
	switch {
	case value.IsObject():
		return f.appendObject(out, value, false)
	case value.IsArray():
		return f.appendArray(out, value)
	case value.Type == gjson.String:
		return f.appendString(out, f.places.withPlaceholders(value.Str))
	case value.Type == gjson.Number:
		return append(out, f.number(value.Raw)...)
	}
	return append(out, value.Raw...)
}

// setKeys are the keys of a schema whose lists have no order.
var setKeys = []string{"required", "enum", "type"}

// usualMembers is as many as most objects have. Room for them is made on the stack.
const usualMembers = 8

func (f form) appendObject(out []byte, object gjson.Result, isDefinition bool) []byte {
	type member struct {
		key   string
		value gjson.Result
	}
	members := make([]member, 0, usualMembers)
	for key, value := range object.ForEach {
		members = append(members, member{validText(key.Str), value})
	}
	// Equal keys all stay, in order, so that the one that a reader takes is pinned, whichever it is.
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	out = append(out, '{')
	for i, m := range members {
		if i > 0 {
			out = f.appendSeparator(out, ',')
		}
		out = f.appendString(out, m.key)
		out = f.appendSeparator(out, ':')
		isSet := m.value.IsArray() && slices.Contains(setKeys, m.key)
		switch {
		case isDefinition && m.key == "name":
			out = form{}.append(out, m.value)
		case isSet && !f.python:
			out = f.appendSet(out, m.value)
		default:
			out = f.append(out, m.value)
		}
	}
	return append(out, '}')
}

func (f form) appendArray(out []byte, array gjson.Result) []byte {
	out = append(out, '[')
	for i, element := range array.ForEach {
		if i.Num > 0 {
			out = f.appendSeparator(out, ',')
		}
		out = f.append(out, element)
	}
	return append(out, ']')
}

// appendSet writes a list whose order means nothing in a schema. Servers that
// build these from hash sets order them differently on each start.
func (f form) appendSet(out []byte, array gjson.Result) []byte {
	var written []string
	for _, element := range array.ForEach {
		written = append(written, string(f.append(nil, element)))
	}
	slices.Sort(written)
	return append(out, "["+strings.Join(written, ",")+"]"...)
}

func (f form) appendSeparator(out []byte, separator byte) []byte {
	if f.python {
		return append(out, separator, ' ')
	}
	return append(out, separator)
}

func (f form) appendString(out []byte, s string) []byte {
	// Each of these characters is written as a backslash and the letter at the same index.
	const (
		shortEscaped = "\"\\\b\f\n\r\t"
		shortLetters = `"\bfnrt`
	)
	out = append(out, '"')
	for _, r := range s {
		isPrintableASCII := ' ' <= r && r <= '~'
		switch {
		case isPrintableASCII && r != '"' && r != '\\':
			out = append(out, byte(r))
		case strings.ContainsRune(shortEscaped, r):
			out = append(out, '\\', shortLetters[strings.IndexRune(shortEscaped, r)])
		case f.readable && visible(r):
			out = append(out, string(r)...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
	}
	return append(out, '"')
}

// visible reports whether r shows in a pull request.
func visible(r rune) bool {
	return unicode.IsPrint(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Python writes a float without an exponent if its size is in this range, or zero.
const (
	minPlainFloat = 1e-4
	maxPlainFloat = 1e16 // not included
)

// number keeps an integer exact, and writes anything else as Python writes a float.
func (f form) number(raw string) string {
	if raw == "-0" {
		return "0"
	}
	if isInteger := !strings.ContainsAny(raw, ".eE"); isInteger {
		return raw
	}
	x, err := strconv.ParseFloat(raw, 64)
	if err != nil {
		return raw // too large for a float
	}
	size := math.Abs(x)
	isTiny := size != 0 && size < minPlainFloat
	switch {
	case isTiny || size >= maxPlainFloat:
		return strconv.FormatFloat(x, 'e', -1, 64)
	case x != math.Trunc(x):
		return strconv.FormatFloat(x, 'f', -1, 64)
	case f.python:
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return strconv.FormatInt(int64(x), 10)
}

// validText returns s with U+FFFD for each byte that is not UTF-8, which is how appendString writes it.
// Keys and names need this to sort and compare as they will when the pin is read back.
func validText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}
