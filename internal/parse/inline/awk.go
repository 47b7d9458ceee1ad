package inline

import "strings"

const awkWordCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

// AwkTokens splits an awk program into words, strings, regular expressions, comments
// and single signs. It keeps >> and || whole, so that they are not taken for > and a pipe.
func AwkTokens(program string) []string {
	var tokens []string
	slashDivides := false // after an operand; anywhere else a slash starts a regular expression
	for {
		program = strings.TrimLeft(program, " \t")
		if program == "" {
			return tokens
		}
		rest := skipAwkToken(program, slashDivides)
		token := program[:len(program)-len(rest)]
		tokens = append(tokens, token)
		program = rest

		isKeyword := token == "print" || token == "return"
		slashDivides = strings.ContainsAny(token[:1], awkWordCharacters+`)]"`) && !isKeyword
	}
}

// skipAwkToken returns what follows the first token of program.
func skipAwkToken(program string, slashDivides bool) string {
	first, rest := program[0], program[1:]
	switch {
	case first == '"':
		return skipText(rest, '"')
	case first == '/' && !slashDivides:
		return skipRegex(rest, '/')
	case first == '#':
		return strings.TrimLeftFunc(rest, func(c rune) bool { return c != '\n' })
	case first == '|' || first == '>':
		return strings.TrimPrefix(rest, string(first))
	case strings.IndexByte(awkWordCharacters, first) >= 0:
		return strings.TrimLeft(rest, awkWordCharacters)
	}
	return rest
}
