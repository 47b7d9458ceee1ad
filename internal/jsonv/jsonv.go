// Package jsonv opens untrusted JSON for reading with gjson, which by itself
// answers on invalid text, recurses without bound, and takes the first of two
// equal keys where JavaScript takes the last.
package jsonv

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 200

// Parse returns the value of src if it is valid JSON within MaxDepth.
func Parse(src string) (gjson.Result, error) {
	switch {
	case strings.TrimSpace(src) == "":
		return gjson.Result{}, errors.New("it is empty")
	case tooDeep(src):
		return gjson.Result{}, fmt.Errorf("it is nested more than %d deep", MaxDepth)
	case !gjson.Valid(src):
		return gjson.Result{}, errors.New("it is not valid JSON, or is cut short")
	}
	return gjson.Parse(src), nil
}

func tooDeep(src string) bool {
	depth := 0
	for i := 0; i < len(src); i++ {
		switch src[i] {
		case '"':
			i = stringEnd(src, i)
		case '[', '{':
			if depth++; depth > MaxDepth {
				return true
			}
		case ']', '}':
			depth--
		}
	}
	return false
}

// stringEnd returns the index of the quote that closes the string opened at start.
func stringEnd(src string, start int) int {
	for i := start + 1; ; i++ {
		n := strings.IndexByte(src[i:], '"')
		if n < 0 {
			return len(src)
		}
		i += n
		if backslashes := i - len(strings.TrimRight(src[:i], `\`)); backslashes%2 == 0 {
			return i
		}
	}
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
			if raw := src[start : i+1]; strings.Contains(raw, `\u`) || strings.Contains(raw, `\/`) {
				size += len(Quote(gjson.Parse(raw).Str)) - len(raw)
			}
		case ' ', '\t', '\r', '\n':
			size--
		}
	}
	return size
}

// Quote returns s as a JSON string.
func Quote(s string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSuffix(b.String(), "\n")
}

// Fields returns the members of an object. Two members with one name are an
// error, since readers disagree on which of them counts.
func Fields(object gjson.Result) (map[string]gjson.Result, error) {
	if !object.IsObject() {
		return nil, errors.New("it is not a JSON object")
	}
	fields := map[string]gjson.Result{}
	for key, value := range object.ForEach {
		if _, ok := fields[key.Str]; ok {
			return nil, fmt.Errorf("it has the key %.60q twice", key.Str)
		}
		fields[key.Str] = value
	}
	return fields, nil
}
