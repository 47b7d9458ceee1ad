package machine

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"hookpin/internal/store/files"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := files.WritePrivate(path, []byte(content)); err != nil {
		t.Fatal(err)
	}
}

// find returns the machine for a session that starts in the folder start, under home.
func find(t *testing.T, home, start string, variables ...string) *Machine {
	t.Helper()
	env := Env{"HOME=" + home, "USERPROFILE=" + home, "CLAUDE_PROJECT_DIR=" + filepath.Join(home, start)}
	m, err := Find(append(env, variables...), home, home)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestWithoutAPolicyOnlyTheRootIsTheRepositorys(t *testing.T) {
	home := t.TempDir()
	write(t, filepath.Join(home, ".git", "HEAD"), "")
	write(t, filepath.Join(home, "repo", ".git", "HEAD"), "")
	if m := find(t, home, "notes"); m.Root != m.Start {
		t.Errorf("a repository of dotfiles became the project: %s", m.Root)
	}
	m := find(t, home, "repo/web")
	if m.Root != m.GitRoot || m.SetUpRoot() != m.Start || m.ProjectDir != filepath.Join(m.Start, ".claude") {
		t.Errorf("%+v", m)
	}
	run := filepath.Join(home, "run")
	write(t, filepath.Join(run, RunRootName), m.Root)
	write(t, filepath.Join(m.Root, ".claude", PolicyName), "")
	if frozen := find(t, home, "repo/web").Frozen(run); frozen.SetUpRoot() != m.Start {
		t.Errorf("a policy that appeared in mid-run moved the set-up to %s", frozen.SetUpRoot())
	}
}

func TestProjectRoot(t *testing.T) {
	home := t.TempDir()
	for _, dir := range []string{
		".claude/hookpin.toml",
		"repo/.git", "repo/.claude/hookpin.toml", "repo/a/b", "repo/own/.claude/hookpin.toml",
		"bare/.git", "bare/a",
		"loose",
	} {
		if err := os.MkdirAll(filepath.Join(home, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	roots := map[string]string{"repo/a/b": "repo", "repo/own": "repo/own", "bare/a": "bare", "loose": "loose"}
	for start, want := range roots {
		m := find(t, home, start, "XDG_STATE_HOME=relative")
		if m.Root != filepath.Join(home, want) || m.StateDir != filepath.Join(home, ".local", "state", "hookpin") {
			t.Errorf("from %s: %+v", start, m)
		}
	}
	if _, err := Find(nil, home, home); err == nil {
		t.Error("no error without a home folder")
	}
}

func TestRunVariableNamesOnlyARunOfThisProject(t *testing.T) {
	home := t.TempDir()
	runs := find(t, home, "shop").RunsDir()
	for _, name := range []string{"1", "planted", "../2", "."} {
		write(t, filepath.Join(runs, name, RunRootName), filepath.Join(home, "shop"))
	}
	tests := []struct {
		start, name string
		inRun       bool
	}{
		{"shop", "1", true},
		{"shop/sub", "1", true},
		{"blog", "1", false},
		{"shop-2", "1", false},
		{".", "1", false},
		{"shop", "3", false},
		{"shop", "planted", false},
		{"shop", "../2", false},
		{"shop", "", false},
	}
	for _, tt := range tests {
		m := find(t, home, tt.start, RunVariable+"="+tt.name).InRun("")
		if inRun := m.RunDir != ""; inRun != tt.inRun {
			t.Errorf("started in %s, with run %q: %+v", tt.start, tt.name, m)
		}
	}
}

func TestWorktrees(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	main, linked := filepath.Join(home, "main"), filepath.Join(home, "linked")
	write(t, filepath.Join(main, ".git", "worktrees", "linked", "gitdir"), filepath.Join(linked, ".git")+"\n")
	write(t, filepath.Join(linked, ".git"), "gitdir: ../main/.git/worktrees/linked\n")
	// This record names a repository that does not point back.
	write(t, filepath.Join(main, ".git", "worktrees", "planted", "gitdir"), filepath.Join(home, "other", ".git"))
	write(t, filepath.Join(home, "other", ".git", "HEAD"), "")

	tests := []struct {
		start, main string
		others      []string
	}{
		{"main", "", []string{linked}},
		{"linked", main, []string{main}},
		{"other", "", nil},
	}
	for _, tt := range tests {
		m := find(t, home, tt.start)
		if got := m.MainWorktree(); got != tt.main {
			t.Errorf("the main tree of %s is %q", tt.start, got)
		}
		if got := m.OtherWorktreeRoots(); !slices.Equal(got, tt.others) {
			t.Errorf("the other trees of %s are %q", tt.start, got)
		}
	}
}

func TestClientIsTheParentUnlessAnnounced(t *testing.T) {
	home := t.TempDir()
	if got := find(t, home, ".", "CLAUDE_PID=42").Client(); got != (Client{PID: 42, Announced: true}) {
		t.Errorf("announced: %+v", got)
	}
	if got := find(t, home, ".").Client(); got != (Client{PID: os.Getppid()}) {
		t.Errorf("not announced: %+v", got)
	}
}
