// Package strictjson opens untrusted JSON for reading with gjson, which by itself
// answers on invalid text, recurses without bound, and takes the first of two
// equal keys where JavaScript takes the last.
package strictjson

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
		escaped := false
		for j := i - 1; src[j] == '\\'; j-- {
			escaped = !escaped
		}
		if !escaped {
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
			size -= needlessBytes(src[start:i])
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

// ErrDuplicate is the cause for an object with two members of one name.
// Readers disagree on which of them counts.
var ErrDuplicate = errors.New("twice")

var errNoObject = errors.New("it is not a JSON object")

// Fields returns the members of an object.
func Fields(object gjson.Result) (map[string]gjson.Result, error) {
	if !object.IsObject() {
		return nil, errNoObject
	}
	fields := map[string]gjson.Result{}
	for key, value := range object.ForEach {
		if err := addMember(fields, key.Str, value); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// Members returns the members of src, which Check must have accepted, without decoding them.
func Members(src string) (map[string]Value, error) {
	if !(Value{strings.TrimSpace(src)}).IsObject() {
		return nil, errNoObject
	}
	members := map[string]Value{}
	for n := range Walk(src) {
		if len(n.Keys) == 1 && !n.IsKey && !n.Element {
			if err := addMember(members, n.Keys[0], n.Value); err != nil {
				return nil, err
			}
		}
	}
	return members, nil
}

func addMember[T any](members map[string]T, key string, value T) error {
	if _, ok := members[key]; ok {
		return fmt.Errorf("it has the key %.60q %w", key, ErrDuplicate)
	}
	members[key] = value
	return nil
}
