package allow

import (
	"path/filepath"
	"strings"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/policy"
)

// The hook keeps the values that were objected to, and not the call. So an edit is
// tried on a probe: a made-up call that holds one such value. A probe is judged, never run.

// probesFor returns calls that may put the value of an objection to its rule again.
func probesFor(tool string, v policy.Verdict, rule *policy.Rule, places policy.Places) (probes []policy.Call) {
	values := []string{v.Value}
	if rule.Kind == "path" {
		// The objection may be to a link's target, or to something under the folder that the call names.
		values = append(values, absolute(v.Match, places))
	}
	for _, value := range values {
		for _, selector := range rule.Args {
			probes = append(probes, callWith(tool, argumentNamed(selector), value))
		}
		probes = append(probes, ownProbes(tool, rule.Kind, value)...)
	}
	return probes
}

// ownProbes returns calls that hold a value where a kind of rule looks for it without args.
func ownProbes(tool, kind, value string) []policy.Call {
	word := show.ShellWords(value)
	switch kind {
	case "path":
		return []policy.Call{
			callWith(tool, footprint.MainArgument(tool), value), callWith(tool, "path", value),
			script(tool, "cat "+word), script(tool, "echo > "+word), script(tool, "rm "+word),
			script(tool, "rm -r "+word),
		}
	case "url":
		return []policy.Call{callWith(tool, "url", value), script(tool, "curl "+word)}
	case "recipient":
		return []policy.Call{callWith(tool, "to", value)}
	case "command":
		words, _ := commandWords(value)
		return []policy.Call{script(tool, show.ShellWords(words...))}
	}
	return []policy.Call{{Tool: tool, Input: "{}"}}
}

func callWith(tool, argument, value string) policy.Call {
	return policy.Call{Tool: tool, Input: "{" + strictjson.Quote(argument) + ":" + strictjson.Quote(value) + "}"}
}

func script(tool, text string) policy.Call { return callWith(tool, "command", text) }

// argumentNamed returns a name that an entry of args selects. A dot in a name counts as nesting.
func argumentNamed(selector string) string {
	alternatives, err := glob.Alternatives(selector)
	if err != nil {
		return selector
	}
	return strings.NewReplacer("*", "x", "?", "x").Replace(alternatives[0])
}

// absolute returns a path that is spelled from the project or the home folder, as the system spells it.
func absolute(name string, places policy.Places) string {
	switch first, rest, _ := strings.Cut(name, "/"); first {
	case ".":
		return filepath.Join(places.Project, rest)
	case "~":
		return filepath.Join(places.Home, rest)
	}
	return name
}
