package scan

import (
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/finding"
	"hookpin/internal/text"
)

// rateParameter judges an argument by its name and the first words about it. A
// password suits a tool that logs in, and a system prompt one that runs a model,
// so purpose, the tool's own name and description, has a say.
func rateParameter(name string, schema gjson.Result, purpose string) finding.Severity {
	if kind := schema.Get("type").Str; kind == "boolean" || kind == "integer" || kind == "number" {
		return 0
	}
	parts := split(fold(text.Clip(name, 100)))
	named := lastPhrase(parts)
	described, owned := subjectOf(schema.Get("description").Str)
	const keys = secrets | precious | vault
	name = strings.Join(parts, " ")
	switch {
	case named&(talk|context) != 0 && len(parts) > 1 && !containsAny(name, "user", "tool") && !words().mentions(purpose, "chat"):
		return medium
	case (named|described)&keys == 0 && !owned, name == "environment", name == "login":
		return 0
	case words().mentions(purpose, "access"):
		return 0
	case (named|described)&(precious|vault) != 0, owned, named&secrets != 0 && containsAny(name, "pass", "secret", "credential", "cookie", "env", "keys"):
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
		return signs & (precious | vault), s.chain(3, yours, secrets|precious)
	}
	return 0, false
}
