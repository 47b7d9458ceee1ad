package claude

import "strings"

// A Variable is one ${NAME} or ${NAME:-default} in a server's entry.
type Variable struct {
	Name       string
	Default    string
	HasDefault bool
}

// ReplaceVariables returns s with each variable replaced by what value returns for it.
// Like Claude Code, and unlike a shell, it ends a variable at the first "}", so variables do not nest.
func ReplaceVariables(s string, value func(Variable) string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(s, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + s
		}
		var v Variable
		v.Name, v.Default, v.HasDefault = strings.Cut(inside, ":-")
		out.WriteString(before + value(v))
		s = after
	}
}

// Variables returns the variables in s, in order.
func Variables(s string) []Variable {
	var all []Variable
	ReplaceVariables(s, func(v Variable) string {
		all = append(all, v)
		return ""
	})
	return all
}
