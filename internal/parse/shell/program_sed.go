package shell

import "strings"

// followSed follows the few commands of a sed script that name a file or run a
// command. Addresses, patterns and inserted text are data, and are skipped.
func (r *invocation) followSed(script value) {
	r.sedDoesMore = !script.known()
	for rest := script.text; rest != ""; {
		if !r.spend(1) {
			return
		}
		command := rest[0]
		rest = rest[1:]
		if rest == "" && command != 'e' { // only e does anything without an operand
			return
		}
		switch command {
		case '/': // the address /regex/
			rest = skipRegex(rest, '/')
		case '\\': // the address \,regex,
			rest = skipRegex(rest[1:], rest[0])
		case 's', 'y':
			var replacement string
			replacement, rest = cutSubstitution(command, rest)
			r.insertBySed(script, replacement)
		case 'a', 'i', 'c':
			after := skipText(rest, '\n')
			r.insertBySed(script, strings.TrimSuffix(rest, after))
			rest = after
		case '#':
			rest = skipText(rest, '\n')
		case ':', 'b', 't', 'T': // a label
			rest = strings.TrimLeftFunc(rest, func(c rune) bool { return c != ';' && c != '\n' })
		case 'r', 'R', 'w', 'W', 'e':
			operand, nextLines, _ := strings.Cut(rest, "\n")
			r.followSedCommand(command, script.withText(strings.TrimSpace(operand)))
			rest = nextLines
		}
	}
}

// insertBySed records a part of script as text that sed adds to what it edits.
func (r *invocation) insertBySed(script value, text string) {
	r.sedInserts = r.sedInserts.and(&origin{text: text})
	if strings.Contains(text, hole) {
		r.sedInserts = r.sedInserts.and(script.from)
	}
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

func (r *invocation) followSedCommand(command byte, operand value) {
	r.sedDoesMore = true
	switch command {
	case 'r', 'R':
		r.touch(operand, File{Access: Read})
	case 'w', 'W':
		r.touch(operand, File{Access: Write, Change: Replaces})
	case 'e':
		if runsEditedLine(operand.text) {
			operand = unknown()
		}
		r.runInNewShell(operand)
	}
}

// runsEditedLine reports whether sed's e has no command after it, and so runs the
// line being edited. What follows it may be more flags or commands, as in s/a/b/eg.
func runsEditedLine(after string) bool {
	if after == "" {
		return true
	}
	return strings.ContainsAny(after[:1], ";}gp") && !strings.Contains(after, " ")
}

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
