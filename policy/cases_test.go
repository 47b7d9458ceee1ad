package policy_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// A testCase is one line of a suite: SUITE.jsonl, judged under SUITE.toml and
// SUITE.user.toml. The cases are model-written and model-labelled.
type testCase struct {
	Tool, Cwd string
	Input     json.RawMessage
	After     []testCase        // earlier calls of the session
	Yes       bool              // of an earlier call: if it is asked about, it runs
	Files     map[string]string // more files, under the home folder
	Env       map[string]string
	Want      string // pass, approve, ask or deny; "a|b" is either
	Rule      string // text that the message must hold

	Response     json.RawMessage // a result, for the output rules
	Hides, Keeps []string
}

func (c testCase) call() policy.Call {
	made := call(c.Tool, string(c.Input))
	made.Cwd = path.Join("/home/dev/project", c.Cwd)
	return made
}

func TestCases(t *testing.T) {
	suites, _ := filepath.Glob("testdata/*.jsonl")
	nested, _ := filepath.Glob("testdata/*/*.jsonl")
	if len(suites) == 0 {
		t.Fatal("no suites")
	}
	for _, suite := range append(suites, nested...) {
		name := strings.TrimSuffix(suite, ".jsonl")
		t.Run(filepath.Base(name), func(t *testing.T) {
			var sources []string
			for _, suffix := range []string{".user.toml", ".toml"} {
				if source, err := os.ReadFile(name + suffix); err == nil {
					sources = append(sources, string(source))
				}
			}
			layers, facts := stack(t, sources...), linux()
			for i, c := range readCases(t, suite) {
				if wrong := c.judge(layers, facts); wrong != "" {
					t.Errorf("%s:%d: %s\n%s %.300s", suite, i+1, wrong, c.Tool, c.Input)
				}
			}
		})
	}
}

func readCases(t *testing.T, suite string) (cases []testCase) {
	t.Helper()
	data, err := os.ReadFile(suite)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(strings.TrimSpace(string(data)), "\n") {
		var c testCase
		if err := json.Unmarshal([]byte(placeholders.Replace(line)), &c); err != nil {
			t.Fatalf("%s:%d: %v", suite, i+1, err)
		}
		cases = append(cases, c)
	}
	return cases
}

// judge returns what is wrong with the answer to a case, if anything.
func (c testCase) judge(layers policy.Layers, facts policy.Facts) string {
	if c.Files != nil {
		files := maps.Clone(facts.FS.(disk).files)
		for name, content := range c.Files {
			files[path.Join("/home/dev", name)] = content
		}
		facts.FS = disk{files, path.Clean}
	}
	for name, value := range c.Env {
		facts.Env = append(slices.Clip(facts.Env), name+"="+value)
	}
	if c.Response != nil {
		return c.judgeResult(layers, facts)
	}
	history := sessions.NewMemory()
	facts.History = history
	for _, earlier := range c.After {
		if d := layers.Decide(earlier.call(), facts); d.Effect.Passes() {
			history.Record(d)
		} else if d.Effect == policy.Ask && earlier.Yes {
			history.Record(policy.Decision{Marks: slices.Concat(d.Marks, d.Consents)})
		}
	}
	d := layers.Decide(c.call(), facts)
	got, message := strings.Replace(d.Effect.String(), "allow", "pass", 1), d.Message()
	all, _ := json.Marshal(d)
	switch {
	case !slices.Contains(strings.Split(c.Want, "|"), got):
		return fmt.Sprintf("want %s, got %s: %s", c.Want, got, message)
	case !strings.Contains(message, c.Rule):
		return fmt.Sprintf("the message lacks %q: %s", c.Rule, message)
	case slices.ContainsFunc(
		[]string{envSecret, dotenvSecret, githubToken}, func(s string) bool { return strings.Contains(string(all), s) },
	):
		return "the decision holds a secret: " + string(all)
	}
	return ""
}

func (c testCase) judgeResult(layers policy.Layers, facts policy.Facts) string {
	filtered, err := layers.Filter(c.call(), string(c.Response), facts)
	if err != nil || !gjson.Valid(filtered.Result) || filtered.Result[0] != c.Response[0] {
		return fmt.Sprintf("the result lost its shape: %v: %.300s", err, filtered.Result)
	}
	var seen strings.Builder
	for n := range strictjson.Walk(gjson.Parse(filtered.Result)) {
		if n.IsString() {
			seen.WriteString(n.Text() + "\n")
		}
	}
	for _, s := range c.Hides {
		if strings.Contains(seen.String(), s) {
			return fmt.Sprintf("it still shows %.40q", s)
		}
	}
	for _, s := range c.Keeps {
		if !strings.Contains(seen.String(), s) {
			return fmt.Sprintf("it lost %.40q: %.300s", s, filtered.Result)
		}
	}
	return ""
}
