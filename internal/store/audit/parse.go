package audit

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"hookpin/internal/show"
)

// parseLine ignores keys that it does not know, and values of the wrong type.
func parseLine(line []byte) (Entry, error) {
	var parsed struct {
		Version int `json:"version"`
		Entry
	}
	err := json.Unmarshal(line, &parsed)
	if parsed.Version > version {
		err = fmt.Errorf("the log has version %d, and this hookpin reads version %d", parsed.Version, version)
		return Entry{}, show.Hint(err, "upgrade hookpin")
	}
	_, wrongType := errors.AsType[*json.UnmarshalTypeError](err)
	readable := err == nil || wrongType
	if !readable || parsed.Time.IsZero() {
		return Entry{}, ErrDamaged
	}
	return parsed.Entry, nil
}

// UnmarshalJSON reads an object of names and kinds, in its order.
func (s *Shape) UnmarshalJSON(object []byte) error {
	for name, kind := range gjson.ParseBytes(object).ForEach {
		*s = append(*s, Argument{Name: name.Str, Kind: kind.Str})
	}
	return nil
}
