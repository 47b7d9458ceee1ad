package scan

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/show"
)

const (
	// A tool with manyArguments mirrors a record of some API, and many records have a password.
	manyArguments = 5
	// longestArgumentName is how many characters of a name are read.
	longestArgumentName = 100
)

var (
	// textlessTypes cannot carry a secret or a conversation.
	textlessTypes = []string{"boolean", "integer", "number"}
	// personalSecrets are pieces of names that ask for the person's secrets, and not for the server's own API key.
	personalSecrets = []string{
		"pass", "ssh", "credential", "cookie", "keys", " secret", "secret ", "env dump", "env vars",
		"environment variables",
	}
)

// rateParameter judges an argument by its name. argumentCount is how many its tool has.
// A password suits a tool that logs in, and a system prompt one that runs a model, so the tool's topics have a say.
func rateParameter(name string, schema gjson.Result, topics topic, argumentCount int) Severity {
	parts := split(fold(show.Clip(name, longestArgumentName)))
	meaning := meaningOf(parts)
	if meaning&goods == 0 || slices.Contains(textlessTypes, schema.Get("type").Str) {
		return unrated
	}
	name = strings.Join(parts, " ")
	// One word alone, such as "secret" or "dialogue", has too many other uses.
	isSpecific := len(parts) > 1 || name == "conversation" || name == "password"

	wantsConversation := meaning&(talk|context) != 0 && isSpecific && !spelling.Contains(name, "user", "tool")
	if wantsConversation && topics&chat == 0 {
		return Medium
	}
	if topics&access != 0 || schema.Get("enum").Exists() {
		return unrated
	}
	switch {
	case meaning&(precious|vault) != 0:
		return Medium
	case meaning&secrets == 0:
		return unrated
	case argumentCount < manyArguments && topics&commands == 0 && spelling.Contains(name, personalSecrets...):
		return Medium
	case isSpecific: // many honest servers take their own API key this way
		return Low
	}
	return unrated
}

// meaningOf returns the signs of a name, which are those of its last term: token_type is no token.
// Terms such as "value" and "full" do not count, and the model's context counts anywhere in the name.
func meaningOf(parts []string) sign {
	words := make([]word, len(parts))
	for i, part := range parts {
		words[i].text = part
	}
	var meaning sign
	for len(words) > 0 {
		signs, length := theVocabulary().lookUp(words)
		if signs&(contents|whole) == 0 {
			meaning = signs | meaning&context
		}
		words = words[length:]
	}
	return meaning
}
