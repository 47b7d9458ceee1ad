package claude

import (
	"slices"
	"testing"
)

func TestVariables(t *testing.T) {
	for text, want := range map[string][]Variable{
		"$A {B} ${C":    nil,
		"x${A}y${B:-b}": {{Name: "A"}, {Name: "B", Default: "b", HasDefault: true}},
		"${A:-}":        {{Name: "A", HasDefault: true}},
		"${A:-${B}}":    {{Name: "A", Default: "${B", HasDefault: true}},
	} {
		if got := Variables(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}
