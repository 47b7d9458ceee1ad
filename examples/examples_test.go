// Package examples holds runnable projects. These tests need only Go; those in
// e2e also run the examples inside Claude Code.
package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func TestDemo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the demo is a shell script")
	}
	rest := output(t, exec.Command("sh", "mail/demo.sh"))
	for _, want := range []string{"Send an email.", "allow", "recipient.company", "archive@example.net"} {
		_, after, ok := strings.Cut(rest, want)
		if !ok {
			t.Fatalf("want %q in:\n%s", want, rest)
		}
		rest = after
	}
}

func TestPoliciesPassTheirOwnTests(t *testing.T) {
	home := t.TempDir()
	hookpin := filepath.Join(home, "hookpin.exe")
	output(t, exec.Command("go", "build", "-ldflags", "-X 'main.system="+home+"'", "-o", hookpin, "../cmd/hookpin"))
	for _, project := range []string{"mail", "triage", ".."} {
		policy, err := os.ReadFile(filepath.Join(project, ".claude", "hookpin.toml"))
		if err != nil || !strings.Contains(string(policy), "\n[test.") {
			t.Fatalf("%s has no tests: %v", project, err)
		}
		cmd := exec.Command(hookpin, "test")
		cmd.Dir, cmd.Env = project, []string{"HOME=" + home, "USERPROFILE=" + home}
		output(t, cmd)
	}
}
