package policy

import (
	"encoding/json"
	"strings"
)

// A Test is one table [test.NAME]: a call and the answer that it should get.
type Test struct {
	Name  string
	Call  Call   // its Cwd is relative to the project
	After []Call // earlier calls of the session
	Want  Effect
	Rule  string // an id that must be among those that decide
}

// A testTable keeps inputs as TOML gave them; only "hookpin test" pays for turning them into JSON.
type testTable struct {
	test  Test
	calls []table // the call, then those before it
}

func readTest(t table) testTable {
	t.only("tool input cwd want rule after")
	tt := testTable{test: Test{Name: t.id(), Rule: t.text("rule")}, calls: append([]table{t}, t.inline("after")...)}
	for i, call := range tt.calls {
		if i > 0 {
			call.only("tool input cwd")
		}
		call.text("cwd")
		typed[map[string]any](call, "input", "{ name = … }")
		if call.text("tool") == "" {
			call.fail("", `add tool = "…"`, "a call needs a tool")
		}
	}
	if !t.has("want") {
		t.fail("", `add want = "pass", "approve", "ask" or "deny"`, "a test needs want")
	}
	want := strings.Replace(t.oneOf("want", "pass", "allow", "approve", "ask", "deny"), "pass", "allow", 1)
	_ = tt.test.Want.UnmarshalText([]byte(want)) // oneOf reports any other word
	return tt
}

// Tests returns the policy's tests, by name.
func (p *Policy) Tests() ([]Test, error) {
	var tests []Test
	for _, tt := range p.tests {
		var calls []Call
		for _, t := range tt.calls {
			input := []byte("{}")
			if t.has("input") {
				var err error
				if input, err = json.Marshal(t.values["input"]); err != nil {
					return nil, &Error{p.File, p.line(t.keys, ""), t.id() + ": the input is not JSON", "remove inf and nan from it"}
				}
			}
			calls = append(calls, Call{Tool: t.text("tool"), Input: string(input), Cwd: t.text("cwd")})
		}
		test := tt.test
		test.Call, test.After = calls[0], calls[1:]
		tests = append(tests, test)
	}
	return tests, nil
}

// Where returns the line of a table such as "pins" or "test.NAME", or of one of its keys.
func (p *Policy) Where(id, key string) Place {
	return Place{p.File, p.line(append(strings.SplitN(id, ".", 2), key), "")}
}
