package policy

import (
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"
)

// An Error is a fault in a policy file.
type Error struct {
	File    string
	Line    int // 0 if the fault is not on one line
	Message string
	Hint    string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s: %s\nhint: %s", Place{e.File, e.Line}, e.Message, e.Hint)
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

func (p *Policy) syntaxError(err error) *Error {
	e := &Error{File: p.File, Message: err.Error(), Hint: `the file is TOML, in UTF-8: key = "text", or key = ["one", "two"]`}
	if parse, ok := errors.AsType[toml.ParseError](err); ok {
		e.Line, e.Message = parse.Position.Line, parse.Message
	}
	switch {
	case strings.Contains(e.Message, "escape") || strings.Contains(e.Message, "hexadecimal"):
		e.Hint = singleQuotes
	case strings.Contains(e.Message, "already"):
		e.Hint = "keep one of the two, and merge the other into it"
	}
	return e
}

const singleQuotes = `put text with backslashes in single quotes, such as '/\bdrop\b/'`

// maxNesting bounds brackets and dotted keys, on which the TOML library takes quadratic time.
const maxNesting = 200

func (p *Policy) checkNesting() *Error {
	s, depth, dots := p.source, 0, 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '"', '\'':
			i = quoteEnd(s, i)
		case '#':
			comment, _, _ := strings.Cut(s[i:], "\n")
			i += len(comment) - 1
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '.':
			dots++
		case '\n', ',':
			dots = 0
		}
		if depth+dots > maxNesting {
			return &Error{p.File, 1 + strings.Count(s[:i], "\n"), fmt.Sprintf("it is nested more than %d deep", maxNesting), "look for brackets that are not closed"}
		}
	}
	return nil
}

// quoteEnd returns the index of the last character of the TOML string that opens at start.
func quoteEnd(s string, start int) int {
	quote := s[start : start+1]
	if rest := s[start:]; len(rest) > 2 && rest[1] == rest[0] && rest[2] == rest[0] {
		quote = rest[:3]
	}
	for i := start + len(quote); i < len(s); i++ {
		switch {
		case s[i] == '\\' && quote[0] == '"':
			i++
		case s[i] == quote[0] && strings.HasPrefix(s[i:], quote) && (len(quote) == 1 || !strings.HasPrefix(s[i+1:], quote)):
			return i + len(quote) - 1
		}
	}
	return len(s) - 1
}

// lineFinder fails to decode, which makes the TOML library say where the value is.
type lineFinder struct{}

func (lineFinder) UnmarshalTOML(any) error { return errors.ErrUnsupported }

// line returns the line of the deepest of keys that the file has, or of entry
// in that key's list. It parses the file again, so only messages use it.
func (p *Policy) line(keys []string, entry string) int {
	var level map[string]toml.Primitive
	meta, err := toml.Decode(p.source, &level)
	if err != nil {
		return 0
	}
	line := 0
	for _, key := range keys {
		value, ok := level[key]
		if !ok {
			break
		}
		if parse, ok := errors.AsType[toml.ParseError](meta.PrimitiveDecode(value, &lineFinder{})); ok && parse.Position.Line > 0 {
			line = parse.Position.Line
		}
		if level = nil; meta.PrimitiveDecode(value, &level) != nil {
			break
		}
	}
	if line == 0 && len(keys) > 0 {
		// A table such as "path" in [path.x] has no line of its own.
		for _, key := range meta.Keys() {
			if len(key) > len(keys) && key[:len(keys)].String() == toml.Key(keys).String() {
				return p.line(key, "")
			}
		}
	}
	if entry != "" && line > 0 {
		for i, text := range strings.Split(p.source, "\n")[line-1:] {
			if strings.Contains(text, `"`+entry+`"`) || strings.Contains(text, "'"+entry+"'") {
				return line + i
			}
		}
	}
	return line
}
