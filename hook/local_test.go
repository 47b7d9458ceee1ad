package hook_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hookpin/policy"
)

func (w *world) localPath() string { return filepath.Join(w.project, ".claude", "hookpin.local.toml") }

func (w *world) git(args ...string) {
	w.Helper()
	cmd := exec.CommandContext(w.Context(), "git", args...)
	cmd.Dir = w.project
	cmd.Env = []string{"HOME=" + w.home(), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("git %q: %v: %s", args, err, out)
	}
}

func TestLocalPolicyAddsToTheProjects(t *testing.T) {
	w := newWorld(t, noSkill)
	w.write(w.localPath(), "version = 1\n"+noOther)
	w.want("Skill", policy.Deny, "tools")
	w.want("Other", policy.Deny, "tools")
	_ = os.Remove(w.localPath())
	w.want("Other", policy.Deny, "the local policy changed")
	w.prompt("go")
	w.want("Other", policy.Allow, "")
}

func TestLocalPolicyHoldsWithoutTheProjects(t *testing.T) {
	w := newWorld(t, "")
	_ = os.Remove(w.policyPath())
	w.write(w.localPath(), "\ufeffversion = 1\r\n"+noOther)
	w.want("Other", policy.Deny, "tools")
}

func TestTrackedLocalPolicyIsIgnoredAndToldOfOnce(t *testing.T) {
	w := newWorld(t, "")
	w.write(w.localPath(), "version = 1\n"+noOther)
	w.git("init", "-q")
	w.git("add", "-A")
	w.want("Other", policy.Allow, "is ignored, because git tracks it")
	w.write(filepath.Join(w.project, "new"), "")
	w.git("add", "new")
	if reply := w.send("PreToolUse", "again", "Other", ""); reply.JSON() != nil {
		t.Errorf("%s", reply.JSON())
	}
	w.git("rm", "-q", "--cached", w.localPath())
	w.want("Other", policy.Deny, "the local policy changed")
	w.write(filepath.Join(w.project, ".git", "index"), "rubbish")
	w.want("Skill", policy.Allow, "cannot tell whether git tracks it")
}

func TestBrokenLocalPolicyCanBeRepaired(t *testing.T) {
	w := newWorld(t, "[path.private]\ntools = [\"*\"]\ndeny = [\"./private\"]\n")
	w.write(w.localPath(), "version = 1\n[tools]\nalow = []\n")
	w.want("Skill", policy.Deny, ".claude/hookpin.local.toml:3")
	if reply := w.call("PreToolUse", "read", "Read", writeTo("private/a")); reply.Decision != policy.Deny {
		t.Errorf("the project's rules no longer hold: %s", reply.JSON())
	}
	reply := w.call("PreToolUse", "edit", "Write", writeTo(w.localPath()))
	if reply.Decision != policy.Ask || !strings.Contains(reply.Reason, "hookpin.local.toml") {
		t.Fatalf("%s", reply.JSON())
	}
	w.write(w.localPath(), "version = 1\n")
	w.call("PostToolUse", "edit", "Write", writeTo(w.localPath()))
	w.want("Skill", policy.Allow, "")
}
