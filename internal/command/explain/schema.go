package explain

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/footprint"
)

// An argument is a place in a tool's input that its schema describes.
type argument struct {
	keys []string // that lead to it; none for the input itself
	open bool     // it is an object whose members the schema does not list
}

// mayBeSelectedBy reports whether an entry of args can name the argument, or something inside an open one.
func (a argument) mayBeSelectedBy(selector string) bool {
	if !a.open {
		return selects(selector, a.keys)
	}
	parts := strings.Split(selector, ".")
	if len(a.keys) == 0 || parts[0] == "**" {
		return true
	}
	if len(parts) < len(a.keys) {
		return false
	}
	return selects(strings.Join(parts[:len(a.keys)], "."), a.keys)
}

func selects(text string, keys []string) bool {
	selector, err := footprint.ParseSelector(text)
	return err == nil && selector.Selects(keys)
}

// maxSchemaSteps ends the walk of a schema that refers to itself. What lies beyond counts as open.
const maxSchemaSteps = 5000

// samePlaceKeywords hold schemas for the place itself or for its elements, which a selector does not tell apart.
var samePlaceKeywords = []string{"items", "prefixItems", "anyOf", "oneOf", "allOf"}

// schemaArguments returns every place that a JSON schema describes, the outer ones first.
func schemaArguments(root gjson.Result) []argument {
	type step struct {
		schema gjson.Result
		keys   []string
	}
	var arguments []argument
	queue := []step{{schema: root}}
	for i := 0; i < len(queue); i++ {
		schema := queue[i].schema
		keys := queue[i].keys
		properties := schema.Get("properties")
		isFreeObject := !properties.Exists() && schema.Get("type").Str == "object"
		open := isFreeObject || i > maxSchemaSteps
		arguments = append(arguments, argument{keys: keys, open: open})
		if open {
			continue
		}
		for name, member := range properties.ForEach {
			queue = append(queue, step{member, append(slices.Clip(keys), name.Str)})
		}
		for _, keyword := range samePlaceKeywords {
			for _, member := range schema.Get(keyword).Array() {
				queue = append(queue, step{member, keys})
			}
		}
		if ref, local := strings.CutPrefix(schema.Get("$ref").Str, "#/"); local {
			queue = append(queue, step{root.Get(strings.ReplaceAll(ref, "/", ".")), keys})
		}
	}
	return arguments
}
