// Package inline reads the small programs that stand in a command's arguments: a sed
// script, an awk program, SQL, or code for python -c and the like.
//
// It finds their commands and strings, and neither parses nor checks them, so any text gives
// an answer. What those mean for files and programs is for package shell to say.
package inline

import "strings"

// skipText returns what follows the first unescaped end in s.
func skipText(s string, end byte) string {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case end:
			return s[i+1:]
		case '\\':
			i++
		}
	}
	return ""
}

// skipRegex is skipText for a regular expression, where the / in [/] ends nothing.
func skipRegex(s string, end byte) string {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case end:
			return s[i+1:]
		case '\\':
			i++
		case '[':
			// The first character of a set does not close it, even if it is a ].
			afterFirst := min(i+len("[x"), len(s))
			length := strings.IndexByte(s[afterFirst:], ']')
			if length < 0 {
				return ""
			}
			i = afterFirst + length
		}
	}
	return ""
}
