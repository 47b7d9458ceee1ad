package policy

import (
	"flag"
	"fmt"
	"go/format"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

var update = flag.Bool("update", false, "write builtin_gen.go from builtin.toml")

func TestGeneratedRulesAreThoseOfBuiltinTOML(t *testing.T) {
	want := readBuiltinTOML(t)
	if *update {
		writeGeneratedRules(t, want)
		return
	}
	if !reflect.DeepEqual(generatedRules(), want) {
		t.Error(`builtin_gen.go differs from builtin.toml; run "go generate ./policy"`)
	}
}

// readBuiltinTOML reads the rules as those of any policy are read, and sorts them by id.
func readBuiltinTOML(t *testing.T) (rules []*Rule) {
	var values map[string]any
	if _, err := toml.Decode(builtinText, &values); err != nil {
		t.Fatal(err)
	}
	d := decoder{source: &source{Document: Document{Name: "builtin.toml", Text: builtinText}}}
	top := d.table(nil, values)
	checkTop(top)
	for _, k := range kinds() {
		for _, written := range top.tables(k.name) {
			r := readRule(k, written)
			r.Builtin = true
			r.file = nil
			rules = append(rules, r)
		}
	}
	if top.err != nil {
		t.Fatal(top.err)
	}
	slices.SortFunc(rules, func(a, b *Rule) int { return strings.Compare(a.ID, b.ID) })
	return rules
}

func writeGeneratedRules(t *testing.T, rules []*Rule) {
	var b strings.Builder
	b.WriteString("// Code generated from builtin.toml by \"go generate\". DO NOT EDIT.\n\npackage policy\n\n")
	b.WriteString("func generatedRules() []*Rule {\nreturn []*Rule{\n")
	for _, r := range rules {
		b.WriteString("{\n")
		for field, value := range reflect.ValueOf(*r).Fields() {
			if !value.IsZero() {
				fmt.Fprintf(&b, "%s: %s,\n", field.Name, goLiteral(value.Interface()))
			}
		}
		b.WriteString("},\n")
	}
	b.WriteString("}\n}\n")
	code, err := format.Source([]byte(b.String()))
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("builtin_gen.go", code, 0o644); err != nil {
		t.Fatal(err)
	}
}

func goLiteral(value any) string {
	switch value := value.(type) {
	case Effect:
		return map[Effect]string{Allow: "Allow", Ask: "Ask", Deny: "Deny"}[value]
	case *bool:
		return fmt.Sprintf("new(%t)", *value)
	case []string:
		var entries strings.Builder
		for _, entry := range value {
			fmt.Fprintf(&entries, "%q,\n", entry)
		}
		return "[]string{\n" + entries.String() + "}"
	}
	return fmt.Sprintf("%#v", value)
}
