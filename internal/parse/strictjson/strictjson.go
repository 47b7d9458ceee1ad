// Package strictjson opens untrusted JSON for reading with gjson. By itself,
// gjson answers on invalid text, recurses without bound, and takes the first
// of two equal keys where JavaScript takes the last.
package strictjson

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 200

// Parse returns the value of src if it is valid JSON within MaxDepth.
func Parse(src string) (gjson.Result, error) {
	if err := Check(src); err != nil {
		return gjson.Result{}, err
	}
	return gjson.Parse(src), nil
}

// Check returns an error unless src is valid JSON within MaxDepth.
func Check(src string) error {
	switch {
	case strings.TrimSpace(src) == "":
		return errors.New("it is empty")
	case tooDeep(src):
		return fmt.Errorf("it is nested more than %d deep", MaxDepth)
	case !gjson.Valid(src):
		return errors.New("it is not valid JSON, or is cut short")
	}
	return nil
}

func tooDeep(src string) bool {
	depth := 0
	for i := 0; i < len(src); i++ {
		switch src[i] {
		case '"':
			i = stringEnd(src, i)
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if depth > MaxDepth {
			return true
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
		escaped := false
		for j := i - 1; src[j] == '\\'; j-- {
			escaped = !escaped
		}
		if !escaped {
			return i
		}
	}
}

// ErrDuplicate is the cause for an object with two members of one name.
// Readers disagree on which of them counts.
var ErrDuplicate = errors.New("twice")

var errNoObject = errors.New("it is not a JSON object")

// Fields returns the members of an object, and refuses one that has a key twice.
func Fields(object gjson.Result) (map[string]gjson.Result, error) {
	return members(object, object.ForEach, func(key gjson.Result) string { return key.Str })
}

// CheckObject returns the error that Fields would, and unescapes no value.
func CheckObject(object gjson.Result) error {
	_, err := members(object, object.ForEachRaw, func(key string) string { return key })
	return err
}

// members collects an object's members from all, which is one of its iterators.
func members[T any](object gjson.Result, all iter.Seq2[T, T], nameOf func(key T) string) (map[string]T, error) {
	if !object.IsObject() {
		return nil, errNoObject
	}
	fields := map[string]T{}
	for key, value := range all {
		name := nameOf(key)
		if _, seen := fields[name]; seen {
			return nil, fmt.Errorf("it has the key %.60q %w", name, ErrDuplicate)
		}
		fields[name] = value
	}
	return fields, nil
}

// IsEmpty reports whether a value is absent, null, or a string, array or object with nothing in it.
func IsEmpty(value gjson.Result) bool {
	switch value.Type {
	case gjson.Null:
		return true
	case gjson.String:
		return value.Str == ""
	case gjson.JSON:
		inside := strings.TrimSpace(value.Raw[1:])
		return len(inside) == 1 // only the closing bracket
	default:
		return false
	}
}

// Text returns a string's content, and any other value as it is written.
func Text(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}
