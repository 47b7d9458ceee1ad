package shell

import "strings"

// awk follows the redirections, pipes and calls of system in an awk program,
// as far as it spells them out.
func (r *invocation) awk(program value) {
	if strings.Contains(program.text, "getline") || strings.Contains(program.text, "ARGV") {
		r.code(program) // the name may go through a variable
		for _, v := range r.withRole("value") {
			r.named(v.text[strings.IndexByte(v.text, '=')+1:], false)
		}
	}
	tokens := awkTokens(program.text)
	r.spend(len(tokens))
	verb, depth, start := "", 0, 0 // of the present statement
	for i, token := range tokens {
		switch rest := tokens[i+1:]; token {
		case ";", "\n", "{", "}":
			verb, start = "", i+1
		case "print", "printf", "getline":
			verb, depth = token, 0
		case "(":
			depth, start = depth+1, i+1
		case ")":
			if depth--; len(rest) > 0 && rest[0][0] == '"' { // after a condition
				start = i + 1
			}
		case ">": // anywhere else it compares
			if strings.HasPrefix(verb, "print") && depth == 0 {
				r.touch(r.awkString(rest), File{Access: Write})
			}
		case "<":
			if verb == "getline" && depth == 0 {
				r.touch(r.awkString(rest), File{Access: Read})
			}
		case "|", "system":
			if len(rest) > 0 && rest[0] == "getline" {
				rest = tokens[start:i]
			}
			r.glimpse(func() { r.child(r.awkString(rest), nil) })
		}
	}
}

// awkString returns the concatenation that tokens start with.
func (a *analyzer) awkString(tokens []string) value {
	var parts []value
	for i := 0; i < len(tokens) && !hasName("; \n } ) | < >", tokens[i], " ") && a.spend(1); i++ {
		switch token := tokens[i]; {
		case token[0] == '"':
			parts = append(parts, literal(unescape(strings.ReplaceAll(strings.TrimSuffix(token[1:], `"`), `\"`, `"`))))
		case token == "ENVIRON" && i+3 < len(tokens):
			parts, i = append(parts, a.valueOf(strings.Trim(tokens[i+2], `"`))), i+3
		case token != "(" && (parts == nil || parts[len(parts)-1].text != hole):
			parts = append(parts, unknown())
		}
	}
	return joinValues(parts, "")
}

// awkTokens splits a program into words, strings and single signs. It takes >>
// for >, and keeps || whole so that it is not taken for a pipe.
func awkTokens(s string) (tokens []string) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	divides := false
	for s = strings.TrimLeft(s, " \t"); s != ""; s = strings.TrimLeft(s, " \t") {
		rest := s[1:]
		switch c := s[0]; {
		case c == '"' || c == '/' && !divides:
			rest = skipPast(rest, c, c == '/')
		case c == '#':
			rest = strings.TrimLeftFunc(rest, func(c rune) bool { return c != '\n' })
		case c == '|':
			rest = strings.TrimPrefix(rest, "|")
		case strings.HasPrefix(s, ">>"):
			s, rest = rest, rest[1:]
		case strings.IndexByte(letters, c) >= 0:
			rest = strings.TrimLeft(rest, letters)
		}
		token := s[:len(s)-len(rest)]
		divides = strings.ContainsAny(token[:1], letters+`)]"`) && token != "print" && token != "return"
		tokens, s = append(tokens, token), rest
	}
	return tokens
}
