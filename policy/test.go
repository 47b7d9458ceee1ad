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

// A testTable is a test whose calls are still TOML. The hook checks them, and has no use for them as JSON.
type testTable struct {
	test  Test
	calls []table // the call, then those before it
}

func readTest(t table) testTable {
	t.only("tool", "input", "cwd", "want", "rule", "after")
	test := Test{Name: t.id(), Rule: t.text("rule")}
	earlier := t.inlineTables("after")
	checkTestCall(t)
	for _, call := range earlier {
		call.only("tool", "input", "cwd")
		checkTestCall(call)
	}
	if !t.has("want") {
		t.fail("", `add want = "pass", "approve", "ask" or "deny"`, "a test needs want")
	}
	want := t.oneOf("want", "pass", "allow", "approve", "ask", "deny")
	test.Want = effectNamed(strings.Replace(want, "pass", "allow", 1))
	return testTable{test, append([]table{t}, earlier...)}
}

// checkTestCall reports the keys of a call that have the wrong type, or are missing.
func checkTestCall(t table) {
	_ = t.text("cwd")
	_, _ = typed[map[string]any](t, "input", "{ name = … }")
	if t.text("tool") == "" {
		t.fail("", `add tool = "…"`, "a call needs a tool")
	}
}

// Tests returns the policy's tests, by name.
func (p *Policy) Tests() ([]Test, error) {
	var tests []Test
	for _, written := range p.tests {
		var calls []Call
		for _, t := range written.calls {
			call, err := readTestCall(t)
			if err != nil {
				return nil, err
			}
			calls = append(calls, call)
		}
		test := written.test
		test.Call = calls[0]
		test.After = calls[1:]
		tests = append(tests, test)
	}
	return tests, nil
}

func readTestCall(t table) (Call, error) {
	call := Call{Tool: t.text("tool"), Input: "{}", Cwd: t.text("cwd")}
	if !t.has("input") {
		return call, nil
	}
	input, err := json.Marshal(t.values["input"])
	if err != nil {
		place := t.source.place(t.keys, "")
		message := t.id() + ": the input is not JSON"
		return call, &Error{File: place.File, Line: place.Line, Message: message, Hint: "remove inf and nan from it"}
	}
	call.Input = string(input)
	return call, nil
}
