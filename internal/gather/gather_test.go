//go:build unix

package gather

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

func scratch(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := files.Write(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestWorktreesMustPointBack(t *testing.T) {
	home := scratch(t)
	for _, line := range []string{
		"init -q main",
		"-C main commit -q --allow-empty -m x",
		"-C main worktree add -q ../one",
		"-C main worktree add -q ../two",
		"init -q other",
		"-C other commit -q --allow-empty -m x",
		"-C other worktree add -q ../others",
	} {
		args := strings.Fields("-c user.name=a -c user.email=a@example.com " + line)
		git := exec.CommandContext(t.Context(), "git", args...)
		git.Dir = home
		git.Env = []string{"HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", line, err, out)
		}
	}
	write(t, home+"/main/.git/worktrees/forged/gitdir", home+"/others/.git\n")
	write(t, home+"/claims/.git", "gitdir: "+home+"/main/.git/worktrees/one\n")
	if err := os.Symlink(home+"/other/.git/worktrees/others", home+"/main/.git/worktrees/linked"); err != nil {
		t.Fatal(err)
	}
	for root, want := range map[string][]string{"main": {"one", "two"}, "one": {"main", "two"}, "claims": nil} {
		var got []string
		m := &machine.Machine{GitRoot: home + "/" + root, Root: home + "/" + root + "/app"}
		for _, tree := range Facts(m).Places.Worktrees {
			got = append(got, strings.TrimSuffix(strings.TrimPrefix(tree, home+"/"), "/app"))
		}
		if !slices.Equal(got, want) {
			t.Errorf("from %s: got %q, want %q", root, got, want)
		}
	}
}

func TestTMPDIRCannotOpenTheHomeFolder(t *testing.T) {
	top := scratch(t)
	write(t, top+"/home/tmp/a", "")
	write(t, top+"/home/.ssh/a", "")
	if err := os.Symlink("home", top+"/link"); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]bool{
		top + "/home/tmp":    true,
		top + "/home/.ssh":   false,
		top + "/home":        false,
		top + "/home/tmp/..": false,
		top + "/link":        false,
		top:                  false,
		"/":                  false,
		"tmp":                false,
	} {
		m := &machine.Machine{Home: top + "/home", Env: machine.Env{"TMPDIR=" + dir}}
		if got := slices.Contains(tempFolders(m), dir); got != want {
			t.Errorf("%s: got %v", dir, got)
		}
	}
}
