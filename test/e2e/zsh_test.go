//go:build e2e && linux

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"hookpin/test/e2e/sandbox"
)

// TestHookReadsTheShellThatTheClientRuns has a script whose $a is one file in bash and two in zsh.
func TestHookReadsTheShellThatTheClientRuns(t *testing.T) {
	if _, err := exec.LookPath("zsh"); err != nil {
		t.Skip("this needs zsh")
	}
	for _, c := range []struct{ env, settings, want string }{
		{"SHELL=/bin/bash", "{}", "bash"},
		{"SHELL=/bin/zsh", "{}", "zsh"},
		{"SHELL=/bin/sh", "{}", "zsh"},
		{"SHELL=/bin/zsh CLAUDE_CODE_SHELL=/bin/bash", "{}", "bash"},
		{"SHELL=/bin/bash", `{"env": {"CLAUDE_CODE_SHELL": "/bin/zsh"}}`, "zsh"},
	} {
		t.Run(c.env+" "+c.settings, func(t *testing.T) {
			box, _ := withSecret(t)
			box.Env = append(box.Env, strings.Fields(c.env)...)
			which := sandbox.Bash(`echo "runs in ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}"`)
			reads := sandbox.Bash("a=(/dev/null apps/api/.env); cat $a")
			turn := box.Claude("--settings", c.settings).Prompt("go", which, reads)

			if !turn.Requests.Contain("runs in " + c.want) {
				t.Errorf("the client did not run %s: %s", c.want, which)
			}
			if c.want == "zsh" {
				wantRefused(t, reads, "path.secrets")
			} else {
				wantRan(t, reads)
			}
		})
	}
}

func TestCopilotRunsBashWhateverTheShell(t *testing.T) {
	box := sandbox.New(t)
	box.Env = append(box.Env, "SHELL=/bin/zsh")
	box.Write(".env", "API_TOKEN="+copilotSecret+"\n")
	box.Must("hookpin", "init", "--yes")
	which := copilotShell(`echo "runs in ${BASH_VERSION:+bash}"`)
	splits := copilotShell("c='cat .env'; $c")
	wantExit(t, box.Copilot(modelWithEdit, which, splits), 0, "")
	if !strings.Contains(which.Result, "runs in bash") {
		t.Errorf("Copilot did not run bash: %s", which)
	}
	wantRefused(t, splits, "path.secrets")
}
