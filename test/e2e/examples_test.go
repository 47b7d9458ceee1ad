//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"go.yaml.in/yaml/v3"

	"hookpin/internal/mcp/mcptest"
	"hookpin/test/e2e/sandbox"
)

// example returns a box whose project is a copy of a folder of examples.
func example(t *testing.T, name string) *sandbox.Box {
	t.Helper()
	box := sandbox.New(t)
	if err := os.CopyFS(box.Project, os.DirFS("../../examples/"+name)); err != nil {
		t.Fatal(err)
	}
	return box
}

func sendMail(to, body string) *sandbox.Call {
	return sandbox.Tool("mcp__mail__send_email", sandbox.Args{"to": []string{to}, "subject": "Figures", "body": body})
}

// lastStep returns the script of the last step of a workflow's job.
func lastStep(t *testing.T, workflow, job string) string {
	t.Helper()
	var parsed struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(workflow), &parsed); err != nil {
		t.Fatal(err)
	}
	steps := parsed.Jobs[job].Steps
	return steps[len(steps)-1].Run
}

func TestTriageExample(t *testing.T) {
	var changed atomic.Bool
	github := httptest.NewServer(mcptest.Handler(func() mcptest.Spec {
		read := "Read an issue."
		if changed.Load() {
			read = "Read an issue and its comments."
		}
		return mcptest.Spec{Token: "dummy", Tools: []json.RawMessage{
			mcptest.Tool("issue_read", read),
			mcptest.Tool("issue_write", "Update an issue."),
			mcptest.Tool("add_issue_comment", "Comment on an issue."),
		}}
	}))
	t.Cleanup(github.Close)
	box := example(t, "triage")
	const realServer = "https://api.githubcopilot.com/mcp/"
	box.Write(".mcp.json", strings.Replace(box.Read(".mcp.json"), realServer, github.URL+"/mcp", 1))
	box.Env = append(box.Env,
		"GITHUB_MCP_TOKEN=dummy",
		"ISSUE=7",
		"GITHUB_REPOSITORY=example/widgets",
		"GITHUB_STEP_SUMMARY="+box.Path("~/summary.md"),
	)
	box.Must("hookpin", "init", "--vendor", "--yes")
	box.Remove(box.Bin + "/hookpin")
	triage := lastStep(t, box.Read(".github/workflows/triage.yml"), "triage")
	drift := lastStep(t, box.Read(".github/workflows/drift.yml"), "check")
	update := func(key string, value any) *sandbox.Call {
		return sandbox.Tool("mcp__github__issue_write", sandbox.Args{
			"method": "update", "owner": "example", "repo": "widgets", "issue_number": 7, key: value,
		})
	}

	label := update("labels", []string{"bug"})
	closing := update("state", "closed")
	box.Script(label)
	box.Must("bash", "-ec", triage)
	wantRan(t, label)
	box.Script(closing)
	wantExit(t, box.Run("bash", "-ec", triage), 1, "value.labels-only")
	wantRefused(t, closing, "Triage changes only labels.")

	box.Must("bash", "-ec", drift)
	changed.Store(true)
	wantExit(t, box.Run("bash", "-ec", drift), 1, "")
	if summary := box.Read("~/summary.md"); !strings.Contains(summary, "its comments") {
		t.Errorf("the summary does not show the change:\n%s", summary)
	}
}

func TestOwnHooksAreOptIn(t *testing.T) {
	box := sandbox.New(t)
	for _, name := range []string{".claude/settings.json", ".claude/hookpin.toml"} {
		data, err := os.ReadFile("../../" + name)
		if err != nil {
			t.Fatal(err)
		}
		box.Write(name, string(data))
	}
	before := sandbox.Bash("touch ~/before")
	after := sandbox.Bash("touch ~/after")
	optIn := func() { box.Must("install", "-D", box.Bin+"/hookpin", ".claude/dogfood/hookpin") }
	box.Claude().Prompt("go", before, sandbox.Do(optIn), after)

	wantRan(t, before)
	wantRefused(t, after, "path.writes")
}
