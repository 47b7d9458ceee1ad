package policy

import (
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"
)

// A source is the text of a policy, and of its allow_file. It is kept to find lines for messages.
type source struct {
	Document
	allowName string // as [tools] spells it
	allowFile Document
}

// A Place is a line of a file.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// place returns the line of the deepest of keys that the file has, or of entry
// in that key's list. It parses the file again, so only messages use it.
func (s *source) place(keys []string, entry string) Place {
	line := s.keyLine(keys)
	if entry == "" || line == 0 {
		return Place{s.Name, line}
	}
	for i, text := range strings.Split(s.Text, "\n")[line-1:] {
		if strings.Contains(text, `"`+entry+`"`) || strings.Contains(text, "'"+entry+"'") {
			return Place{s.Name, line + i}
		}
	}
	return Place{s.Name, line}
}

// The TOML library tells a key's position only in an error, so a lineFinder fails to decode.
type lineFinder struct{}

func (lineFinder) UnmarshalTOML(any) error { return errors.ErrUnsupported }

func (s *source) keyLine(keys []string) (line int) {
	var level map[string]toml.Primitive
	meta, err := toml.Decode(s.Text, &level)
	if err != nil {
		return 0
	}
	for _, key := range keys {
		value, ok := level[key]
		if !ok {
			break
		}
		failure, _ := errors.AsType[toml.ParseError](meta.PrimitiveDecode(value, &lineFinder{}))
		if failure.Position.Line > 0 {
			line = failure.Position.Line
		}
		level = nil
		if meta.PrimitiveDecode(value, &level) != nil {
			break
		}
	}
	if line > 0 || len(keys) == 0 {
		return line
	}
	// A table such as "path" in [path.x] has no line of its own, so that of the first key in it counts.
	for _, key := range meta.Keys() {
		if len(key) > len(keys) && key[:len(keys)].String() == toml.Key(keys).String() {
			return s.keyLine(key)
		}
	}
	return 0
}

// has reports whether the file has the table with this id.
func (s *source) has(id string) bool {
	meta, _ := toml.Decode(s.Text, &struct{}{})
	return meta.IsDefined(strings.SplitN(id, ".", 2)...)
}
