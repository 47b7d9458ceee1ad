package claude

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func TestNoProgramComesFromTheProject(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links and run bits")
	}
	const setsPath = `{"env": {"PATH": "$HOME/other:$HOME/bin"}}`
	for _, tc := range []struct{ name, path, settings, env, want string }{
		{"on PATH", "$HOME/none:$HOME/bin", "", "", "bin/claude"},
		{"not installed", "$HOME/none", "", "", ""},
		{"a relative folder", "tools:.::$HOME/bin", "", "", "bin/claude"},
		{"a folder of the project", "$HOME/project/tools:$HOME/bin", "", "", "bin/claude"},
		{"a link into the project", "$HOME/linked:$HOME/bin", "", "", "bin/claude"},
		{"the project's PATH", "$HOME/other:$HOME/bin", setsPath, "", ""},
		{"that PATH, added to by a shell", "$HOME/none:$HOME/other", setsPath, "CLAUDECODE=1", ""},
		{"the person's own terminal", "$HOME/bin", setsPath, "", "bin/claude"},
		{"a process that is no client", "$HOME/bin", "", "CLAUDE_PID=" + strconv.Itoa(os.Getpid()), "bin/claude"},
	} {
		programs := []string{"bin/claude", "other/claude", "project/tools/claude"}
		content := map[string]string{"project/.claude/settings.json": tc.settings}
		for _, name := range programs {
			content[name] = ""
		}
		m := scratchMachine(t, "project", content, tc.env)
		m.Env = append(m.Env, "PATH="+strings.ReplaceAll(tc.path, "$HOME", m.Home))
		for _, name := range programs {
			if err := os.Chmod(filepath.Join(m.Home, name), 0o755); err != nil {
				t.Fatal(err)
			}
		}
		if err := os.Symlink("project/tools", filepath.Join(m.Home, "linked")); err != nil {
			t.Fatal(err)
		}
		t.Chdir(m.Root)
		p := LoadSettings(m).ProgramOfHook(m)
		if got := strings.TrimPrefix(p.Path, m.Home+"/"); got != tc.want || strings.Contains(p.Search, "tools") {
			t.Errorf("%s: got %+v", tc.name, p)
		}
	}
}

func TestTrust(t *testing.T) {
	const record = "$HOME/project/.git/worktrees/tree"
	for _, tc := range []struct {
		start, trusted string
		want           bool
	}{
		{"project", "project", true},
		{"project/sub", "project", true},
		{"project", "project/sub", false},
		{"project", "", false}, // a repository does not inherit it
		{"plain", "", true},
		{"tree", "project", true},
		{"impostor", "project", false},
	} {
		m := scratchMachine(t, tc.start, map[string]string{
			".claude.json": `{"projects": {"` + strings.TrimSuffix("$HOME/"+tc.trusted, "/") +
				`": {"hasTrustDialogAccepted": true}}}`,
			"project/sub/file":                   "",
			"plain/file":                         "",
			"project/.git/worktrees/tree/gitdir": "$HOME/tree/.git",
			"tree/.git":                          "gitdir: " + record,
			"impostor/.git":                      "gitdir: " + record,
		})
		if got := Trusted(m); got != tc.want {
			t.Errorf("%+v: got %v", tc, got)
		}
	}
}

func TestOnlyTheProbesSessionIsOne(t *testing.T) {
	probe, err := NewProbe()
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(probe.StateHome)
	m := scratchMachine(t, "project", map[string]string{}, "XDG_STATE_HOME="+probe.StateHome)
	if AnswerProbe(m, "another") || AnswerProbe(m, "") || probe.TakeAnswer() {
		t.Error("another session answered")
	}
	if !AnswerProbe(m, probe.SessionID) || !probe.TakeAnswer() || probe.TakeAnswer() {
		t.Error("the probe's session must answer once")
	}
}
