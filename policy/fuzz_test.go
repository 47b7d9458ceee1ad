package policy_test

import (
	"errors"
	"os"
	"testing"

	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// FuzzDecide puts any policy and any input through the whole decision, from the
// policy's text and from its decoded form, which must agree.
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
		d := layers.Decide(c, facts)
		_, _ = layers.Filter(c, input, facts)
		if p.Decoded() == "" {
			return
		}
		if layers[0].Policy, err = policy.ParseDecoded("p.toml", source, p.Decoded(), nil); err != nil {
			t.Fatal(err)
		}
		if again := layers.Decide(c, facts); again.Effect != d.Effect || again.Message() != d.Message() {
			t.Errorf("%s\nbecame\n%s", d.Message(), again.Message())
		}
	})
}
