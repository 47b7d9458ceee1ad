package explain

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/policy"
)

// An argument is a place in a tool's input that its schema describes.
type argument struct {
	keys []string
	open bool // it is an object whose members the schema does not list
}

// mayBe reports whether an entry of args can name the argument, or something inside an open one.
func (a argument) mayBe(arg string) bool {
	if !a.open {
		return policy.Selects(arg, a.keys)
	}
	parts := strings.Split(arg, ".")
	return len(a.keys) == 0 || parts[0] == "**" || len(parts) >= len(a.keys) && policy.Selects(strings.Join(parts[:len(a.keys)], "."), a.keys)
}

// maxSchemaSteps ends the walk of a schema that refers to itself. What lies beyond counts as open.
const maxSchemaSteps = 5000

func schemaArguments(root gjson.Result) (arguments []argument) {
	type step struct {
		schema gjson.Result
		keys   []string
	}
	todo := []step{{root, nil}}
	for i := 0; i < len(todo); i++ {
		schema, keys := todo[i].schema, todo[i].keys
		properties := schema.Get("properties")
		open := i > maxSchemaSteps || !properties.Exists() && schema.Get("type").Str == "object"
		if arguments = append(arguments, argument{keys, open}); open {
			continue
		}
		for name, member := range properties.ForEach {
			todo = append(todo, step{member, append(slices.Clip(keys), name.Str)})
		}
		for _, keyword := range []string{"items", "prefixItems", "anyOf", "oneOf", "allOf"} {
			for _, member := range schema.Get(keyword).Array() {
				todo = append(todo, step{member, keys})
			}
		}
		if ref, local := strings.CutPrefix(schema.Get("$ref").Str, "#/"); local {
			todo = append(todo, step{root.Get(strings.ReplaceAll(ref, "/", ".")), keys})
		}
	}
	return arguments
}
