package policy_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"hookpin/policy"
)

const schemaFile = "../docs/hookpin.schema.json"

// The parser lists the keys that a table takes when it meets one that is like none of them.
func TestSchemaHasExactlyTheParsersKeys(t *testing.T) {
	data, err := os.ReadFile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	top := gjson.GetBytes(data, "properties")
	tables := map[string]gjson.Result{"": top}
	for name, table := range top.Map() {
		if keys := table.Get("additionalProperties.properties"); keys.Exists() {
			tables["["+name+".x]"] = keys
		} else if keys := table.Get("properties"); keys.Exists() {
			tables["["+name+"]"] = keys
		}
	}
	for header, keys := range tables {
		_, err := policy.Parse("", "version = 1\n"+header+"\nzzzzzzzzzz = 1", nil)
		_, listed, _ := strings.Cut(err.Error(), "the keys here are ")
		if got, want := slices.Sorted(maps.Keys(keys.Map())), slices.Sorted(
			strings.SplitSeq(listed, ", "),
		); !slices.Equal(got, want) {
			t.Errorf("%s: the schema has %q, the parser %q", header, got, want)
		}
	}
}

func TestEveryPolicyInTheRepositoryParsesAndFitsTheSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	sources := []string{policy.BuiltinSource, policy.DefaultUser}
	for _, pattern := range []string{
		"testdata/*.toml", "../.claude/*.toml", "../examples/*/*.toml", "../examples/*/.claude/*.toml", "../*.md",
		"../docs/*.md", "../examples/*/*.md",
	} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			data, _ := os.ReadFile(path)
			if filepath.Ext(path) == ".toml" {
				sources = append(sources, string(data))
			}
			for _, block := range strings.Split(string(data), "```toml\n")[1:] {
				source, _, _ := strings.Cut(block, "```")
				sources = append(sources, source)
			}
		}
	}
	if len(sources) < 25 {
		t.Errorf("only %d policies were found", len(sources))
	}
	for _, source := range sources {
		if !strings.Contains(source, "version = 1") {
			source = "version = 1\n" + source
		}
		if _, err := policy.Parse("", source, namedFile); err != nil {
			t.Errorf("%v\n%s", err, source)
		}
		var values any
		_, _ = toml.Decode(source, &values)
		data, _ := json.Marshal(values)
		values, _ = jsonschema.UnmarshalJSON(strings.NewReader(string(data)))
		if err := schema.Validate(values); err != nil {
			t.Errorf("%v\n%s", err, source)
		}
	}
}

// namedFile stands for a file that a documented policy names. It is empty, unless it is one of the examples.
func namedFile(name string) (string, error) {
	if text, err := os.ReadFile("../examples/" + name); err == nil {
		return string(text), nil
	}
	if strings.HasSuffix(name, ".toml") {
		return "version = 1", nil
	}
	return "", nil
}
