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
	var named sign // a name stands for its last phrase: token_type is no token
	for _, signs := range phrasesOf(parts) {
		if signs&(contents|whole) == 0 {
			named = signs
		}
	}
	name = strings.Join(parts, " ")
	if named&(talk|context) != 0 && (len(parts) > 1 || name == "conversation") && !containsAny(name, "user", "tool") && topics&chat == 0 {
		return medium
	}
	if topics&access != 0 || schema.Get("enum").Exists() {
		return 0
	}
	switch isPrecious, owned := subjectOf(schema.Get("description").Str); {
	case isPrecious, owned, named&(precious|vault) != 0:
		return medium
	case named&secrets == 0:
		return 0
	case containsAny(name, "pass", "ssh", "credential", "cookie", "keys", " secret", "secret ", "env dump", "env vars", "environment variables"):
		return medium
	case len(parts) > 1: // many honest servers take their own API key this way
		return low
	}
	return 0
}

// subjectOf tells whether a description starts with something precious, or with a secret that it calls the user's own.
func subjectOf(description string) (isPrecious, owned bool) {
	var s sentence
	for _, signs := range phrasesOf(split(fold(text.Clip(description, 50)))) {
		if len(s.signs) < 5 {
			s.signs, s.all = append(s.signs, signs), s.all|signs
		}
	}
	return s.has(precious) && !s.has(not), s.chain(3, yours, secrets|precious) && !s.has(not)
}

func phrasesOf(parts []string) (phrases []sign) {
	ws := make([]word, len(parts))
	for i, part := range parts {
		ws[i].text = part
	}
	for len(ws) > 0 {
		signs, n := lookUp(ws)
		phrases, ws = append(phrases, signs), ws[n:]
	}
	return phrases
}
