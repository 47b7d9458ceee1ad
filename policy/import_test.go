package policy_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"hookpin/policy"
)

func TestMissingFactGrantsNothing(t *testing.T) {
	for name, forget := range map[string]func(*policy.Facts){
		"FS":             func(f *policy.Facts) { f.FS = nil },
		"Env":            func(f *policy.Facts) { f.Env = nil },
		"Now":            func(f *policy.Facts) { f.Now = time.Time{} },
		"Places.OS":      func(f *policy.Facts) { f.Places.OS = "" },
		"Places.Home":    func(f *policy.Facts) { f.Places.Home = "" },
		"Places.Project": func(f *policy.Facts) { f.Places.Project = "project" },
		"Places.Start":   func(f *policy.Facts) { f.Places.Start = "~" },
		"Places.Temp":    func(f *policy.Facts) { f.Places.Temp = nil },
		"Places.Claude":  func(f *policy.Facts) { f.Places.Claude = "" },
		"Places.Hookpin": func(f *policy.Facts) { f.Places.Hookpin = []string{""} },
	} {
		facts := linux()
		forget(&facts)
		read := call("Read", `{"file_path":"README.md"}`)
		layers := stack(t, `mode = "audit"`)
		if d := layers.Decide(read, facts); d.Effect != policy.Deny || !strings.Contains(d.Message(), name) {
			t.Errorf("without %s: %s", name, d.Message())
		}
		if _, err := layers.Filter(read, `"text"`, facts); err == nil {
			t.Errorf("without %s, a result is filtered", name)
		}
		if !facts.HoldsSecret("")("text") {
			t.Errorf("without %s, a text is vouched for", name)
		}
	}
}

// scribble overwrites all that a caller can reach through a rule's exported fields.
func scribble(r *policy.Rule) {
	for field, value := range reflect.ValueOf(r).Elem().Fields() {
		if !field.IsExported() {
			continue
		}
		switch value := value.Interface().(type) {
		case []string:
			for i := range value {
				value[i] = "nothing"
			}
		case *bool:
			if value != nil {
				*value = false
			}
		}
		value.SetZero()
	}
	r.Enabled = new(false)
}

func TestCallerCannotChangeTheRules(t *testing.T) {
	layers := stack(t, "[path.secrets]\nenabled = true\n[path.own]\ntools = ['Read']\nallow = ['./src']")
	decide := func() (all []policy.Decision) {
		for _, c := range calls {
			all = append(all, layers.Decide(c, linux()), policy.Layers{}.Decide(c, linux()))
		}
		return all
	}
	before := decide()
	for _, r := range append(layers.Rules(), policy.Layers{}.Rules()...) {
		scribble(r.Rule)
	}
	for _, r := range layers[0].Policy.Rules() {
		scribble(r)
	}
	if after := decide(); !reflect.DeepEqual(before, after) {
		t.Errorf("%+v\nbecame\n%+v", before, after)
	}
}

func TestHandMadeValuesWork(t *testing.T) {
	p := &policy.Policy{
		Pins:    &policy.Pins{Skip: []string{"a"}},
		Servers: &policy.Servers{Deny: []policy.ServerEntry{{Launch: policy.Launch{Name: "b*"}}}},
	}
	layers := policy.Layers{{Scope: policy.User, Policy: p}}
	for tool, want := range map[string]string{"mcp__a__x": "tools", "mcp__bad__x": "tools pins servers"} {
		if got := strings.Join(layers.Decide(call(tool, "{}"), linux()).Rules(), " "); got != want {
			t.Errorf("%s: got %q, want %q", tool, got, want)
		}
	}
	r := &policy.Rule{Tools: []string{"Read"}}
	if !r.Covers("Read") || r.Covers("Bash") || r.Where("deny", "x") != (policy.Place{}) {
		t.Errorf("a rule made by hand does not go by its fields")
	}
}
