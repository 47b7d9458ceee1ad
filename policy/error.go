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

// NextStep returns the hint.
func (e *Error) NextStep() string { return e.Hint }

// A keyError is a fault in one key, or one entry, of a table. The decoder finds its line.
type keyError struct{ key, entry, message, hint string }

func (e *keyError) Error() string { return e.message }

func badEntry(key, entry string, cause error) error {
	return &keyError{
		key:     key,
		entry:   entry,
		message: fmt.Sprintf("bad %s entry %.120q: %v", key, entry, cause),
		hint:    "correct or remove the entry",
	}
}

const (
	singleQuotesHint = `put text with backslashes in single quotes, such as '/\bdrop\b/'`
	lineEndsHint     = "save the file as UTF-8, with LF or CRLF line ends"
)

// syntaxError adds a hint to the TOML library's error.
func (s *source) syntaxError(err error) *Error {
	e := &Error{File: s.Name, Message: err.Error()}
	if parse, ok := errors.AsType[toml.ParseError](err); ok {
		e.Line = parse.Position.Line
		e.Message = parse.Message
	}
	switch {
	case strings.Contains(e.Message, "escape"), strings.Contains(e.Message, "hexadecimal"):
		e.Hint = singleQuotesHint
	case strings.Contains(e.Message, "already"):
		e.Hint = "keep one of the two, and merge the other into it"
	case strings.Contains(e.Message, "'0x0d'"):
		e.Hint = lineEndsHint
	case strings.Contains(e.Message, `'\u00a0'`):
		e.Hint = "that is a no-break space, as in text from a web page; type a plain one"
	default:
		e.Hint = `the file is TOML, in UTF-8: key = "text", or key = ["one", "two"]`
	}
	return e
}
