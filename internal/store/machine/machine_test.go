package machine

import (
	"os"
	"path/filepath"
	"testing"
)

func TestProjectRoot(t *testing.T) {
	home := t.TempDir()
	for _, dir := range []string{".claude/hookpin.toml", "repo/.git", "repo/.claude/hookpin.toml", "repo/a/b", "repo/own/.claude/hookpin.toml", "bare/.git", "bare/a", "loose"} {
		if err := os.MkdirAll(filepath.Join(home, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for start, want := range map[string]string{"repo/a/b": "repo", "repo/own": "repo/own", "bare/a": "bare/a", "loose": "loose"} {
		env := Env{"HOME=" + home, "USERPROFILE=" + home, "CLAUDE_PROJECT_DIR=" + filepath.Join(home, start), "XDG_STATE_HOME=relative"}
		m, err := Find(env, home, home)
		if err != nil || m.Root != filepath.Join(home, want) || m.StateDir != filepath.Join(home, ".local", "state", "hookpin") {
			t.Errorf("from %s: %+v, %v", start, m, err)
		}
	}
	if _, err := Find(nil, home, home); err == nil {
		t.Error("no error without a home folder")
	}
}
