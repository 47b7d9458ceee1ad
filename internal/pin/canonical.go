package pin

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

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
	return string(form{places: places}.append(nil, value, true))
}

// scriptHash returns what the Python script keeps for a tool: the SHA-256 of
// json.dumps({name, description, inputSchema}, sort_keys=True).
func scriptHash(it Item) string {
	tool := it.source
	if !tool.Exists() {
		tool = gjson.Parse(it.JSON)
	}
	description := tool.Get("description")
	if description.Type == gjson.Null {
		description.Raw = `""`
	}
	fields := fmt.Sprintf(`{"name":%s,"description":%s,"inputSchema":%s}`,
		tool.Get("name").Raw, description.Raw, cmp.Or(tool.Get("inputSchema").Raw, "{}"))
	sum := sha256.Sum256(form{python: true}.append(nil, gjson.Parse(fields), false))
	return hex.EncodeToString(sum[:])
}

// A form is a way to write JSON with sorted keys. The zero form is canonical.
type form struct {
	places   *Places // replace this machine's paths and secrets
	python   bool    // as Python does: spaces after separators, lists in order, 1.0 apart from 1
	readable bool    // leave visible characters unescaped
}

func (f form) append(out []byte, value gjson.Result, top bool) []byte {
	switch {
	case value.IsObject():
		return f.appendObject(out, value, top)
	case value.IsArray():
		return f.appendArray(out, value)
	case value.Type == gjson.String:
		return f.appendString(out, f.places.abstract(decodeString(value)))
	case value.Type == gjson.Number:
		return append(out, f.number(value.Raw)...)
	}
	return append(out, value.Raw...)
}

func (f form) appendObject(out []byte, object gjson.Result, top bool) []byte {
	type member struct {
		key   string
		value gjson.Result
	}
	var members []member
	for key, value := range object.ForEach {
		members = append(members, member{decodeString(key), value})
	}
	// Equal keys all stay, in order: whichever of them a reader takes is pinned.
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	out = append(out, '{')
	for i, m := range members {
		if i > 0 {
			out = f.appendSeparator(out, ',')
		}
		out = f.appendSeparator(f.appendString(out, m.key), ':')
		switch {
		case top && m.key == "name": // calls are matched by it, so it gets no placeholder
			out = form{}.append(out, m.value, false)
		case !f.python && m.value.IsArray() && (m.key == "required" || m.key == "enum" || m.key == "type"):
			out = f.appendSet(out, m.value)
		default:
			out = f.append(out, m.value, false)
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
		out = f.append(out, element, false)
	}
	return append(out, ']')
}

// appendSet writes a list whose order means nothing in a schema. Servers that
// build these from hash sets order them differently on each start.
func (f form) appendSet(out []byte, array gjson.Result) []byte {
	var written []string
	for _, element := range array.ForEach {
		written = append(written, string(f.append(nil, element, false)))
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
	const named, names = "\"\\\b\f\n\r\t", `"\bfnrt`
	out = append(out, '"')
	for _, r := range s {
		switch {
		case r >= ' ' && r <= '~' && r != '"' && r != '\\':
			out = append(out, byte(r))
		case strings.ContainsRune(named, r):
			out = append(out, '\\', names[strings.IndexRune(named, r)])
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

// number keeps an integer exact, and writes anything else as Python writes a float.
func (f form) number(raw string) string {
	if raw == "-0" {
		return "0"
	}
	x, err := strconv.ParseFloat(raw, 64)
	if err != nil || !strings.ContainsAny(raw, ".eE") {
		return raw
	}
	switch size := math.Abs(x); {
	case !f.python && x == math.Trunc(x) && size < 1e16:
		return strconv.FormatInt(int64(x), 10)
	case size >= 1e16 || size < 1e-4 && size != 0:
		return strconv.FormatFloat(x, 'e', -1, 64)
	case x == math.Trunc(x):
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// decodeString is value.Str, but gjson swallows the character after a lone
// surrogate, which would let two texts share a hash.
func decodeString(value gjson.Result) string {
	s := value.Str
	if strings.ContainsRune(s, unicode.ReplacementChar) {
		_ = json.Unmarshal([]byte(value.Raw), &s) // Raw is a valid string
	}
	return s
}
