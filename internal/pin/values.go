package pin

import (
	"cmp"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/parse/secret"
)

// The value of a variable or header is masked as an argument is, in the same two steps (mask.go, unnamed.go).
// But its name is always known, and it is always one value, even with spaces in it.

// settingValues turn something on or off, as in MCP_AUTH=0, and are no credentials.
var settingValues = []string{"0", "1", "yes", "no", "on", "off"}

// maskValue masks the secrets that a name or a format gives away. A ${REFERENCE} stays.
func maskValue(name, value string) string {
	isSetting := slices.Contains(settingValues, strings.ToLower(value))
	if secret.Named(name) && isCredentialValue(value) && !isSetting {
		return secretMark
	}
	if scheme, token, _ := strings.Cut(value, " "); scheme == "Bearer" && isCredentialValue(token) {
		return scheme + " " + secretMark
	}
	// These are what a relay, which has the value in its own environment, would take for live secrets.
	held := slices.DeleteFunc(secret.Held(name, value), hasVariable)
	slices.SortFunc(held, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, text := range held {
		value = strings.ReplaceAll(value, text, secretMark)
	}
	return maskArgument(claude.ReplaceVariables(value, func(v claude.Variable) string {
		v.Default = maskValue(name, v.Default)
		return spell(v)
	}))
}

// setting masks the other secrets of a value that has passed maskValue.
func (u unnamedMask) setting(name, value string) string {
	mask := func(value string) string {
		value = u.value(name, value)
		if namesIdentifier(name) {
			return value
		}
		const program = "server " // the first word of a command line is never masked
		return strings.TrimPrefix(maskUnnamedInside(program+value, u.dotenv), program)
	}
	return mask(maskJoined(value, func(value string) string { return mask(maskValue(name, value)) }))
}
