package strictjson

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// RawMembers yields the keys and values of a valid object, and the elements of an array with keys that do not exist.
// A value has only its Raw and its Index, so that no string is unescaped in vain.
//
// gjson's iterators read a string byte by byte, which took a fifth of a hook call with a 1 MB argument.
func RawMembers(container gjson.Result) iter.Seq2[gjson.Result, gjson.Result] {
	return func(yield func(key, value gjson.Result) bool) {
		if container.Type != gjson.JSON {
			return
		}
		src, end := container.Raw, len("{")
		next := func() gjson.Result {
			start := end
			for start < len(src) && isSeparator(src[start]) {
				start++
			}
			length, _ := measure(src[start:])
			end = start + length
			return gjson.Result{Raw: src[start:end], Index: container.Index + start}
		}
		for {
			var key gjson.Result
			if container.IsObject() {
				key = decoded(next())
			}
			value := next()
			if value.Raw == "" || !yield(key, value) {
				return
			}
		}
	}
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

// decoded completes a value from RawMembers.
func decoded(raw gjson.Result) gjson.Result {
	if inside, isString := strings.CutPrefix(raw.Raw, `"`); isString {
		raw.Type, raw.Str = gjson.String, unescape(strings.TrimSuffix(inside, `"`))
		return raw
	}
	value := gjson.Parse(raw.Raw)
	value.Index = raw.Index
	return value
}

// measure returns the length of the value that src starts with, and how deeply it nests.
// Before a closing bracket the length is 0.
func measure(src string) (length, deepest int) {
	depth := 0
	for i := 0; i < len(src); i++ {
		switch c := src[i]; {
		case c == '"':
			i = stringEnd(src, i)
		case c == '[', c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']', c == '}':
			if depth == 0 {
				return i, deepest
			}
			depth--
		case depth == 0 && isSeparator(c):
			return i, deepest
		}
	}
	return len(src), deepest
}

// stringEnd returns the index of the quote that closes the string opened at start.
func stringEnd(src string, start int) int {
	for i := start + 1; ; i++ {
		n := strings.IndexByte(src[i:], '"')
		if n < 0 {
			return len(src)
		}
		i += n
		escaped := false
		for j := i - 1; src[j] == '\\'; j-- {
			escaped = !escaped
		}
		if !escaped {
			return i
		}
	}
}
