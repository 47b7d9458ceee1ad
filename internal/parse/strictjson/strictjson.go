// Package strictjson opens untrusted JSON for reading with gjson. By itself,
// gjson answers on invalid text, recurses without bound, and takes the first
// of two equal keys where JavaScript takes the last.
package strictjson

import (
	"errors"
	"fmt"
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
	trimmed := strings.TrimSpace(src)
	_, depth := measure(trimmed)
	switch {
	case trimmed == "":
		return errors.New("it is empty")
	case depth > MaxDepth:
		return fmt.Errorf("it is nested more than %d deep", MaxDepth)
	case !gjson.Valid(src):
		return errors.New("it is not valid JSON, or is cut short")
	}
	return nil
}

// ErrDuplicate is the cause for an object with two members of one name.
// Readers disagree on which of them counts.
var ErrDuplicate = errors.New("twice")

// Fields returns the members of an object, and refuses one that has a key twice.
func Fields(object gjson.Result) (map[string]gjson.Result, error) {
	fields, err := rawFields(object)
	for name, value := range fields {
		fields[name] = decoded(value)
	}
	return fields, err
}

// CheckObject returns the error that Fields would, and unescapes no value.
func CheckObject(object gjson.Result) error {
	_, err := rawFields(object)
	return err
}

func rawFields(object gjson.Result) (map[string]gjson.Result, error) {
	if !object.IsObject() {
		return nil, errors.New("it is not a JSON object")
	}
	fields := map[string]gjson.Result{}
	for key, value := range RawMembers(object) {
		if _, seen := fields[key.Str]; seen {
			return nil, fmt.Errorf("it has the key %.60q %w", key.Str, ErrDuplicate)
		}
		fields[key.Str] = value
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
