package inline

import (
	"iter"
	"strings"
)

// SedCommands returns the commands of a sed script that add text (s, y, a, i, c), name a file
// (r, R, w, W) or run something (e), each with that text, file or command.
func SedCommands(script string) iter.Seq2[byte, string] {
	return func(yield func(byte, string) bool) {
		for rest := script; len(rest) > 1 || rest == "e"; { // only e does anything without an operand
			command := rest[0]
			var operand string
			operand, rest = cutSedOperand(command, rest[1:])
			if strings.IndexByte("syaicrRwWe", command) >= 0 && !yield(command, operand) {
				return
			}
		}
	}
}

// cutSedOperand returns the operand that s starts with, and what follows. It skips addresses, comments and labels.
func cutSedOperand(command byte, s string) (operand, after string) {
	switch command {
	case '/': // the address /regex/
		return "", skipRegex(s, '/')
	case '\\': // the address \,regex,
		return "", skipRegex(s[1:], s[0])
	case ':', 'b', 't', 'T': // a label
		return "", strings.TrimLeftFunc(s, func(c rune) bool { return c != ';' && c != '\n' })
	case 's', 'y':
		return cutSubstitution(command, s)
	case 'a', 'i', 'c', '#':
		after = skipText(s, '\n')
		return strings.TrimSuffix(s, after), after
	case 'r', 'R', 'w', 'W', 'e':
		operand, after, _ = strings.Cut(s, "\n")
		return strings.TrimSpace(operand), after
	}
	return "", s
}

// cutSubstitution returns the "to" in the /from/to/flags of sed's s or y, and what follows. It
// leaves the flags w and e, which are then read as the commands that they act like.
func cutSubstitution(command byte, s string) (replacement, after string) {
	delimiter, rest := s[0], s[1:]
	if command == 's' {
		rest = skipRegex(rest, delimiter)
	} else {
		rest = skipText(rest, delimiter)
	}
	after = skipText(rest, delimiter)
	replacement = strings.TrimSuffix(strings.TrimSuffix(rest, after), s[:1])
	return replacement, strings.TrimLeft(after, "gpiImM0123456789")
}
