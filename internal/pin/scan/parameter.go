package scan

import (
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/show"
)

// A tool with manyArguments mirrors a record of some API, and many records have a password.
const manyArguments = 5

// rateParameter judges an argument by its name. A
// password suits a tool that logs in, and a system prompt one that runs a model,
// so the tool's topics have a say.
func rateParameter(name string, schema gjson.Result, topics topic, siblings int) Severity {
	parts := split(fold(show.Clip(name, 100)))
	var named sign // a name stands for its last phrase: token_type is no token
	for _, signs := range phrasesOf(parts) {
		if signs&(contents|whole) == 0 {
			named = signs | named&context
		}
	}
	if named&goods == 0 {
		return 0
	}
	if kind := schema.Get("type").Str; kind == "boolean" || kind == "integer" || kind == "number" {
		return 0
	}
	name = strings.Join(parts, " ")
	if named&(talk|context) != 0 && (len(parts) > 1 || name == "conversation") && !spelling.Contains(name, "user", "tool") && topics&chat == 0 {
		return medium
	}
	if topics&access != 0 || schema.Get("enum").Exists() {
		return 0
	}
	switch {
	case named&(precious|vault) != 0:
		return medium
	case named&secrets == 0:
		return 0
	case siblings < manyArguments && topics&commands == 0 && spelling.Contains(name, "pass", "ssh", "credential", "cookie", "keys", " secret", "secret ", "env dump", "env vars", "environment variables"):
		return medium
	case len(parts) > 1 || name == "password": // many honest servers take their own API key this way
		return low
	}
	return 0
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
