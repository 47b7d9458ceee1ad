package scan

import (
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/finding"
	"hookpin/internal/text"
)

// rateParameter judges an argument by its name and the first words about it. A
// password suits a tool that logs in, and a system prompt one that runs a model,
// so the tool's topics have a say.
func rateParameter(name string, schema gjson.Result, topics topic) finding.Severity {
	if kind := schema.Get("type").Str; kind == "boolean" || kind == "integer" || kind == "number" {
		return 0
	}
	parts := split(fold(text.Clip(name, 100)))
	named := lastPhrase(parts)
	described, owned := subjectOf(schema.Get("description").Str)
	const keys = secrets | precious | vault
	name = strings.Join(parts, " ")
	switch {
	case named&(talk|context) != 0 && (len(parts) > 1 || name == "conversation") && !containsAny(name, "user", "tool") && topics&chat == 0:
		return medium
	case (named|described)&keys == 0 && !owned, name == "environment", name == "login":
		return 0
	case topics&access != 0, schema.Get("enum").Exists():
		return 0
	case (named|described)&(precious|vault) != 0, owned, named&secrets != 0 && containsAny(name, "pass", "credential", "cookie", "keys", "env dump", "env vars", "environment variables"), named&secrets != 0 && len(parts) > 1 && strings.Contains(name, "secret"):
		return medium
	case named&secrets != 0 && len(parts) > 1:
		return low
	}
	return 0
}

// lastPhrase returns the signs of the phrase that ends a name, which is what the name stands for.
func lastPhrase(parts []string) (signs sign) {
	ws := make([]word, len(parts))
	for i, part := range parts {
		ws[i].text = part
	}
	for len(ws) > 0 {
		next, n := lookUp(ws)
		if next&(contents|whole) == 0 {
			signs = next
		}
		ws = ws[n:]
	}
	return signs
}

// subjectOf returns what a description starts with, and whether that is called the user's own.
func subjectOf(description string) (signs sign, owned bool) {
	var r reader
	for s := range r.sentences(fold(text.Clip(description, 100))) {
		s.signs = s.signs[:min(len(s.signs), 5)]
		for _, next := range s.signs {
			signs |= next
		}
		return signs & precious, s.chain(3, yours, secrets|precious)
	}
	return 0, false
}
