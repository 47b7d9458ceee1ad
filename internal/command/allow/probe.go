package allow

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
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

// checkPath refuses an entry for a path that a rule on credentials protects, or
// for a folder that holds one. An entry of any rule covers all that is under its path.
func checkPath(v policy.Verdict, layers policy.Layers, facts policy.Facts) error {
	name := absolute(v.Match, facts.Places)
	if _, holdsHome := files.Inside(name, facts.Places.Home); holdsHome {
		return errors.New("an entry for this folder would open the whole home folder; have a narrower one named")
	}
	rules := layers.Rules()
	readers := []policy.Call{callWith("Read", "file_path", name), script("Bash", "tar cf - "+show.ShellWords(name))}
	protects := func(other policy.Verdict) bool {
		rule := RuleOf(other, rules)
		return !other.Effect.Passes() && rule != nil && isSet(rule.Credentials)
	}
	for _, reader := range readers {
		if slices.ContainsFunc(layers.Decide(reader, facts).Verdicts, protects) {
			return errors.New(`an entry for this path would cover credentials, which "hookpin allow" never opens`)
		}
	}
	return nil
}

// permittedEdit is editFor, but refuses a path that checkPath does.
func permittedEdit(v policy.Verdict, layers policy.Layers, facts policy.Facts) (edit, error) {
	e, err := editFor(v, RuleOf(v, layers.Rules()), facts.Places)
	if err == nil && e.rule.Kind == "path" {
		err = checkPath(v, layers, facts)
	}
	return e, err
}
