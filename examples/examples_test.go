// Package examples holds runnable projects. These tests need only Go; those in
// test/e2e also run the examples inside Claude Code.
package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// output runs a command that has to succeed, and returns its stdout and stderr.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// The README quotes the demo, so the demo must print each of those lines, in order.
func TestDemo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the demo is a shell script")
	}
	rest := output(t, exec.Command("sh", "mail/demo.sh"))
	readme, _ := os.ReadFile("../README.md")
	_, transcript, _ := strings.Cut(string(readme), "```console\n")
	transcript, _, _ = strings.Cut(transcript, "```")
	inOrder := append([]string{"Send an email.", ": allow"}, strings.Split(transcript, "\n")...)
	for _, want := range inOrder {
		_, after, ok := strings.Cut(rest, want)
		if !ok {
			t.Fatalf("want %q in:\n%s", want, rest)
		}
		rest = after
	}
}

// The demo runs the mail policy's tests. GitHub's server cannot be reached from here, so a stand-in is pinned.
func TestPoliciesPassTheirOwnTests(t *testing.T) {
	home := t.TempDir()
	// This keeps the binary from reading the machine's own organisation policy and managed settings.
	scratchSystem := "-X 'main.system=" + home + "'"
	output(t, exec.Command("go", "build", "-ldflags", scratchSystem, "-o", home,
		"../cmd/hookpin", "../internal/mcp/mcptest/mcptest"))
	hookpin := func(args ...string) string {
		cmd := exec.Command(filepath.Join(home, "hookpin"), args...)
		cmd.Dir = home
		cmd.Env = []string{"HOME=" + home, "USERPROFILE=" + home}
		return output(t, cmd)
	}
	spec := `{"tools": [{"name": "issue_read"}, {"name": "issue_write"}, {"name": "add_issue_comment"}]}`
	if err := os.WriteFile(filepath.Join(home, "github.json"), []byte(spec), 0o600); err != nil {
		t.Fatal(err)
	}
	hookpin("pin", "--yes", "github", "--", filepath.Join(home, "mcptest"), "github.json")
	for _, project := range []string{"triage", ".."} {
		policy, err := filepath.Abs(filepath.Join(project, ".claude", "hookpin.toml"))
		if err != nil {
			t.Fatal(err)
		}
		if out := hookpin("test", policy); !strings.Contains(out, " test.") {
			t.Errorf("%s ran no test:\n%s", policy, out)
		}
	}
}
