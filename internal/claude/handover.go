package claude

import (
	"maps"
	"slices"
	"strings"

	"hookpin/internal/parse/jsonedit"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/store/machine"
)

// A client may start its servers with next to none of its environment, as under CLAUDE_CODE_MCP_ALLOWLIST_ENV.
// A relay would then lack the variables in a remote server's URL and headers. So the wrapped entry hands them over:
//
//	"env": {"HOOKPIN_VAR_TOKEN": "${TOKEN:-(unset)}"}
//
// The prefix keeps such an entry from setting any variable that a program heeds, so it is no part of the launch.
const (
	handOverPrefix = "HOOKPIN_VAR_"
	notSet         = "(unset)"
)

func handOverValue(name string) string { return "${" + name + ":-" + notSet + "}" }

// RemoteVariables returns the names of the variables in the URL and the headers, in order.
func (l Launch) RemoteVariables() (names []string) {
	for _, text := range append(slices.Collect(maps.Values(l.Headers)), l.URL) {
		for _, variable := range Variables(text) {
			names = append(names, variable.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// addHandOver adds the env to a remote entry that has none.
func addHandOver(entry *jsonedit.Doc, launch Launch) {
	var members []string
	for _, name := range slices.DeleteFunc(launch.RemoteVariables(), AlwaysBlanked) {
		members = append(members, strictjson.Quote(handOverPrefix+name)+": "+strictjson.Quote(handOverValue(name)))
	}
	if len(members) > 0 {
		entry.Add("env", "{"+strings.Join(members, ", ")+"}")
	}
}

// withoutHandOver returns the variables of a wrapped remote entry that are the entry's own, or nil.
func withoutHandOver(env map[string]string) map[string]string {
	maps.DeleteFunc(env, func(key, value string) bool {
		name, hasPrefix := strings.CutPrefix(key, handOverPrefix)
		return hasPrefix && value == handOverValue(name)
	})
	if len(env) == 0 {
		return nil
	}
	return env
}

// handedOver returns the variables that this process was handed as a relay, under their own names.
func (s Server) handedOver(env machine.Env) (variables []string) {
	for _, name := range s.Launch.RemoteVariables() {
		key := handOverPrefix + name
		_, isForged := s.Launch.Env[key] // it could hold another variable's value, which is to be blanked
		if value, isSet := env.Lookup(key); isSet && value != notSet && !isForged {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}
