package shell

import "strings"

// sed follows the few commands of a sed script that name a file or run a
// command. Addresses, patterns and inserted text are data.
func (r *invocation) sed(script value) {
	for s := script.text; len(s) > 0 && r.spend(1); {
		command := s[0]
		if s = s[1:]; s == "" && command != 'e' {
			return
		}
		switch command {
		case '/':
			s = skipPast(s, '/', true)
		case '\\':
			s = skipPast(s[1:], s[0], true)
		case 's', 'y': // the flags w and e are left, to be read as those commands
			s = skipPast(skipPast(s[1:], s[0], command == 's'), s[0], false)
			s = strings.TrimLeft(s, "gpiImM0123456789")
		case 'a', 'i', 'c', '#':
			s = skipPast(s, '\n', false)
		case ':', 'b', 't', 'T':
			s = strings.TrimLeftFunc(s, func(c rune) bool { return c != ';' && c != '\n' })
		case 'r', 'R', 'w', 'W', 'e':
			var operand string
			operand, s, _ = strings.Cut(s, "\n")
			r.sedCommand(command, script.with(strings.TrimSpace(operand)))
		}
	}
}

func (r *invocation) sedCommand(command byte, operand value) {
	switch {
	case command == 'r' || command == 'R':
		r.touch(operand, File{Access: Read})
	case command != 'e':
		r.touch(operand, File{Access: Write})
	case operand.text == "" || strings.ContainsAny(operand.text[:1], ";}gp") && !strings.Contains(operand.text, " "): // it runs the line being edited
		r.child(unknown(), nil)
	default:
		r.child(operand, nil)
	}
}

// skipPast returns what follows the first unescaped end in s. In a regular
// expression, [/] does not end anything.
func skipPast(s string, end byte, isRegex bool) string {
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == end:
			return s[i+1:]
		case s[i] == '\\':
			i++
		case s[i] == '[' && isRegex:
			length := strings.IndexByte(s[min(i+2, len(s)):], ']')
			if length < 0 {
				return ""
			}
			i += 2 + length
		}
	}
	return ""
}
