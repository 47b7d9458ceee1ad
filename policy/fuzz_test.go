package policy_test

import (
	"encoding/json"
	"errors"
	"os"
	"testing"

	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// FuzzDecide puts any policy and any input through the whole decision.
func FuzzDecide(f *testing.F) {
	source, err := os.ReadFile("testdata/spellings.toml")
	if err != nil {
		f.Fatal(err)
	}
	for _, c := range calls {
		f.Add(string(source), c.Tool, c.Input)
	}
	facts := linux()
	facts.History = sessions.NewMemory()
	f.Fuzz(func(t *testing.T, source, tool, input string) {
		p, err := policy.Parse("p.toml", source, nil)
		if e, ok := errors.AsType[*policy.Error](err); ok && e.Hint != "" {
			return
		} else if err != nil {
			t.Fatalf("an error without a hint: %v", err)
		}
		c, layers := policy.Call{Tool: tool, Input: input}, policy.Layers{{Scope: policy.Project, Policy: p}}
		if d := layers.Decide(c, facts); d.Effect == 0 || d.Message() == "" {
			t.Errorf("no answer: %+v", d)
		}
		filtered, err := layers.Filter(c, input, facts)
		if err == nil && !json.Valid([]byte(filtered.Result)) {
			t.Errorf("the result is no longer JSON: %q", filtered.Result)
		}
	})
}
