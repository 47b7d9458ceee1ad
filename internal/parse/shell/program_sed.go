package shell

import (
	"strings"

	"hookpin/internal/parse/inline"
)

// followSed follows the files that a sed script names, the commands that it runs and the text that it adds.
func (r *invocation) followSed(script value) {
	r.sedDoesMore = !script.known()
	for command, text := range inline.SedCommands(script.text) {
		if !r.spendOn(text) {
			return
		}
		operand := script.withText(text)
		switch command {
		case 'r', 'R':
			r.touch(operand, File{Access: Read})
		case 'w', 'W':
			r.touch(operand, File{Access: Write, Change: Replaces})
		case 'e':
			if runsEditedLine(text) {
				operand = unknown()
			}
			r.runInNewShell(operand)
		default:
			r.sedInserts = r.sedInserts.and(&origin{text: text})
			if !operand.known() {
				r.sedInserts = r.sedInserts.and(script.from)
			}
			continue
		}
		r.sedDoesMore = true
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
