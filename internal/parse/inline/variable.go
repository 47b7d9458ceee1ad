package inline

import (
	"slices"
	"strings"
	"unicode"
)

// Variables returns the environment variables that code names after os.environ or the like.
// If it uses the environment in another way, it takes all.
func Variables(code string) (names []string, takesAll bool) {
	words := strings.FieldsFunc(code, func(c rune) bool {
		return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c)
	})
	for i := range words {
		if !namesEnvironment(words, i) {
			continue
		}
		next := words[i+1:]
		if len(next) > 0 && slices.Contains([]string{"get", "fetch"}, next[0]) {
			next = next[1:]
		}
		if len(next) == 0 || next[0] != strings.ToUpper(next[0]) {
			return nil, true
		}
		names = append(names, next[0])
	}
	return names, false
}

// namesEnvironment reports whether words[i] is some language's name for the environment.
func namesEnvironment(words []string, i int) bool {
	switch words[i] {
	case "environ", "getenv", "ENV", "ENVIRON":
		return true
	case "env":
		return i > 0 && slices.Contains([]string{"process", "Deno", "Bun"}, words[i-1])
	}
	return false
}
