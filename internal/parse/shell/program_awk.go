package shell

import (
	"slices"
	"strings"

	"hookpin/internal/parse/inline"
	"hookpin/internal/parse/spelling"
)

// followAwk follows the redirections, pipes and calls of system in an awk program,
// as far as it spells them out.
func (r *invocation) followAwk(program value) {
	// With these, a file's name may go through a variable, so any string may be one.
	if spelling.Contains(program.text, "getline", "ARGV") {
		r.followCode(program)
		for _, assignment := range r.withRole(roleValue) { // -v name=text
			text := assignment.text[strings.IndexByte(assignment.text, '=')+1:]
			r.guessNamedFile(text, false)
		}
	}

	tokens := inline.AwkTokens(program.text)
	r.spend(len(tokens))
	var (
		verb  string // print, printf or getline, if the present statement has one
		depth int    // of parentheses since the verb
		start int    // the token that starts the present expression
	)
	for i, token := range tokens {
		rest := tokens[i+1:]
		switch token {
		case ";", "\n", "{", "}":
			verb = ""
			start = i + 1
		case "print", "printf", "getline":
			verb = token
			depth = 0
		case "(":
			depth++
			start = i + 1
		case ")":
			depth--
			if len(rest) > 0 && isAwkString(rest[0]) { // if (x) "cmd" | getline
				start = i + 1
			}
		case ">": // anywhere else it compares
			if strings.HasPrefix(verb, "print") && depth == 0 {
				r.touch(r.awkConcatenation(rest), File{Access: Write, Change: Replaces})
			}
		case ">>":
			r.touch(r.awkConcatenation(rest), File{Access: Write})
		case "<":
			if verb == "getline" && depth == 0 {
				r.touch(r.awkConcatenation(rest), File{Access: Read})
			}
		case "|", "system":
			command := rest
			if len(rest) > 0 && rest[0] == "getline" { // "cmd" | getline
				command = tokens[start:i]
			}
			r.glimpse(func() { r.runInNewShell(r.awkConcatenation(command)) })
		}
	}
}

func isAwkString(token string) bool { return strings.HasPrefix(token, `"`) }

// awkExpressionEnds are the tokens that end the name of a file or the text of a command.
var awkExpressionEnds = []string{";", "\n", "}", ")", "|", "<", ">", ">>"}

// awkConcatenation returns the string that tokens start with, as in "out/" $1 ".txt".
func (a *analyzer) awkConcatenation(tokens []string) value {
	const environTokens = 4 // ENVIRON [ "name" ]
	var parts []value
	for len(tokens) > 0 && !slices.Contains(awkExpressionEnds, tokens[0]) {
		if !a.spend(1) {
			break
		}
		token := tokens[0]
		used := 1
		followsUnknown := len(parts) > 0 && parts[len(parts)-1].text == hole
		switch {
		case isAwkString(token):
			text := strings.TrimSuffix(token[1:], `"`)
			parts = append(parts, literal(unescape(text)))
		case token == "ENVIRON" && len(tokens) >= environTokens:
			parts = append(parts, a.valueOf(strings.Trim(tokens[2], `"`)))
			used = environTokens
		case token != "(" && !followsUnknown:
			parts = append(parts, unknown())
		}
		tokens = tokens[used:]
	}
	return joinValues(parts, "")
}
