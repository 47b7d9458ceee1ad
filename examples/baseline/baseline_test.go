// Package baseline holds policies for popular servers, and tests them as a project would use them.
package baseline

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hookpin/internal/parse/glob"
	"hookpin/policy"
)

var servers = []string{"github", "slack", "postgres", "playwright"}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A realTool is a line of testdata/names.txt.
type realTool struct {
	name              string
	arguments         []string
	changesRepository bool
}

func realTools(t *testing.T, server string) (tools []realTool) {
	t.Helper()
	for line := range strings.Lines(read(t, "testdata/names.txt")) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == server {
			name, changes := strings.CutSuffix(words[1], "+")
			tools = append(tools, realTool{"mcp__any-name__" + name, words[2:], changes})
		}
	}
	return tools
}

func TestNamesFitTheServers(t *testing.T) {
	for _, server := range servers {
		p, err := policy.Parse(server, read(t, server+".toml"), nil)
		if err != nil {
			t.Fatal(err)
		}
		tools := realTools(t, server)
		for _, r := range p.Rules() {
			checkPatterns(t, r, tools)
			checkArguments(t, r, tools)
		}
	}
}

func checkPatterns(t *testing.T, r *policy.Rule, tools []realTool) {
	t.Helper()
	if r.ID == "recipient.github-owner" { // its braces multiply, so it is held to the tools that it must cover
		for _, tool := range tools {
			if r.Covers(tool.name) != tool.changesRepository {
				t.Errorf("%s: covering %s is %t", r.ID, tool.name, !tool.changesRepository)
			}
		}
		return
	}
	for _, entry := range r.Tools {
		alternatives, _ := glob.Alternatives(entry)
		for _, alternative := range alternatives {
			pattern, _ := glob.Compile(alternative)
			exists := slices.ContainsFunc(tools, func(tool realTool) bool { return pattern.Match(tool.name) })
			if strings.HasPrefix(entry, "mcp__") && !exists {
				t.Errorf("%s: there is no tool %s", r.ID, alternative)
			}
		}
	}
}

func checkArguments(t *testing.T, r *policy.Rule, tools []realTool) {
	t.Helper()
	var taken []string
	for _, tool := range tools {
		if r.Args == nil || !r.Covers(tool.name) {
			continue
		}
		taken = append(taken, tool.arguments...)
		takesOne := slices.ContainsFunc(r.Args, func(arg string) bool { return slices.Contains(tool.arguments, arg) })
		hasNoOwner := r.Kind == "recipient" && strings.HasSuffix(tool.name, "create_repository") // in the older server
		if !takesOne && !hasNoOwner {
			t.Errorf("%s: %s has none of %q", r.ID, tool.name, r.Args)
		}
	}
	for _, arg := range r.Args {
		if !slices.Contains(taken, arg) {
			t.Errorf("%s: none of its tools has %s", r.ID, arg)
		}
	}
}

func TestPoliciesPassTheirTestsAloneAndInAProject(t *testing.T) {
	home := t.TempDir()
	// This keeps the binary from reading the machine's own organisation policy and managed settings.
	build := exec.Command("go", "build", "-ldflags", "-X 'main.system="+home+"'", "-o", home,
		"../../cmd/hookpin", "../../internal/mcp/mcptest/mcptest")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	hookpin := func(args ...string) string {
		cmd := exec.Command(filepath.Join(home, "hookpin"), args...)
		cmd.Dir = home
		cmd.Env = []string{"HOME=" + home, "USERPROFILE=" + home}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", args, err, out)
		}
		return string(out)
	}
	test := func(file string) {
		path, _ := filepath.Abs(file)
		if out := hookpin("test", path); !strings.Contains(out, " test.") || !strings.Contains(out, "; 0 warnings") {
			t.Errorf("%s:\n%s", file, out)
		}
	}
	for _, server := range servers {
		test(server + ".toml")
	}
	// What the files say of servers that the project lacks is no cause for a warning.
	spec := `{"tools": [{"name": "query", "inputSchema": {"properties": {"question": {}}}}]}`
	if err := os.WriteFile(filepath.Join(home, "docs.json"), []byte(spec), 0o600); err != nil {
		t.Fatal(err)
	}
	hookpin("pin", "--yes", "docs", "--", filepath.Join(home, "mcptest"), "docs.json")
	test("testdata/project.toml")
}
