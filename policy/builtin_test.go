package policy_test

import (
	"flag"
	"fmt"
	"go/format"
	"os"
	"reflect"
	"strings"
	"testing"

	"hookpin/policy"
)

var update = flag.Bool("update", false, "write builtin_gen.go from builtin.toml")

func TestBuiltinRulesAreThoseOfTheirSource(t *testing.T) {
	var code strings.Builder
	code.WriteString("// Code generated from builtin.toml by go generate, so that no call pays for decoding it. DO NOT EDIT.\n\n")
	code.WriteString("package policy\n\nvar builtinRules = [...]Rule{\n")
	for _, r := range stack(t, policy.BuiltinSource)[0].Policy.Rules {
		code.WriteString("{\n")
		for field, value := range reflect.ValueOf(r).Elem().Fields() {
			if field.IsExported() && !value.IsZero() {
				fmt.Fprintf(&code, "%s: %s,\n", field.Name, strings.ReplaceAll(fmt.Sprintf("%#v", value), `", "`, "\",\n\""))
			}
		}
		code.WriteString("},\n")
	}
	want, err := format.Source([]byte(code.String() + "}\n"))
	if err == nil && *update {
		err = os.WriteFile("builtin_gen.go", want, 0o644)
	}
	if got, _ := os.ReadFile("builtin_gen.go"); err != nil || string(got) != string(want) {
		t.Errorf("builtin_gen.go is not what builtin.toml says; run go generate ./policy (%v)", err)
	}
}
