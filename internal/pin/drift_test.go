package pin

import (
	"fmt"
	"testing"
)

func TestComparePart(t *testing.T) {
	tool := func(name, description string) Item {
		it, err := Definition(KindTool, fmt.Appendf(nil, `{"name": %q, "description": %q}`, name, description), nil)
		if err != nil {
			t.Fatal(err)
		}
		return it
	}
	a, b := tool("a", "old"), tool("b", "old")
	pinned := &Pin{Items: []Item{Instructions("Be brief.", nil), a, b}}
	for _, c := range []struct {
		name  string
		drift Drift
		want  string
	}{
		{"what is unseen is not removed", ComparePart(pinned, []Item{b}), ""},
		{"a complete kind", ComparePart(pinned, []Item{b}, KindInstructions), "instructions removed"},
		{"any order", ComparePart(pinned, []Item{tool("c", ""), tool("a", "new")}), "1 tool changed, 1 tool added"},
		{"a name twice", ComparePart(pinned, []Item{a, b, a}), "2 tools duplicated"},
		{"a name twice, counted once", ComparePart(pinned, []Item{a, b, a}).OncePerName(), "1 tool duplicated"},
		{"no pin", ComparePart(nil, []Item{a}, KindTool), "1 tool added"},
	} {
		if got := c.drift.String(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestLacks(t *testing.T) {
	script := &Pin{Script: true, Items: []Item{{Kind: KindTool, Name: "a"}}}
	if script.Lacks(KindTool, "a") || !script.Lacks(KindTool, "b") {
		t.Error("a pin must lack just the tools that it does not hold")
	}
	if script.Lacks(KindPrompt, "p") {
		t.Error("a script pin must say nothing about prompts")
	}
	if !(*Pin)(nil).Lacks(KindPrompt, "p") {
		t.Error("a nil pin must lack everything")
	}
}
