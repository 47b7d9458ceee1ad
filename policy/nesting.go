package policy

import (
	"fmt"
	"strings"
)

// maxNesting bounds brackets and dotted keys, on which the TOML library takes quadratic time.
const maxNesting = 200

func (s *source) checkNesting() *Error {
	text := s.Text
	depth, dots := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"', '\'':
			i = quoteEnd(text, i)
		case '#':
			comment, _, _ := strings.Cut(text[i:], "\n")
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
			return &Error{
				File:    s.Name,
				Line:    1 + strings.Count(text[:i], "\n"),
				Message: fmt.Sprintf("it is nested more than %d deep", maxNesting),
				Hint:    "look for brackets that are not closed",
			}
		}
	}
	return nil
}

// quoteEnd returns the index of the last character of the TOML string that opens at start.
func quoteEnd(text string, start int) int {
	mark := text[start]
	quote := text[start : start+1]
	isMultiline := len(text) > start+2 && text[start+1] == mark && text[start+2] == mark
	if isMultiline {
		quote = text[start : start+3]
	}
	for i := start + len(quote); i < len(text); i++ {
		switch {
		case text[i] != mark:
			if text[i] == '\\' && mark == '"' {
				i++
			}
		case !strings.HasPrefix(text[i:], quote):
		case isMultiline && strings.HasPrefix(text[i+1:], quote):
			// Of four or five quotes in a row, the last three close the string.
		default:
			return i + len(quote) - 1
		}
	}
	return len(text) - 1
}
