//go:build unix

package git

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hookpin/internal/store/files"
)

const file = ".claude/local.toml"

// repository runs a script in a new repository that has some commits' worth of files, and an untracked file.
func repository(t *testing.T, initFlags, script string) string {
	t.Helper()
	home := t.TempDir()
	start := "set -e; git init -q " + initFlags + " r; cd r; mkdir -p .claude src/" + strings.Repeat("long", 50) +
		"; touch " + file + " .claude/local.toml.bak .claude/a z src/a; for d in src/long*; do touch $d/b; done" +
		"; git add src z .claude/a .claude/local.toml.bak; git commit -qm x; "
	cmd := exec.CommandContext(t.Context(), "sh", "-c", start+script)
	cmd.Dir = home
	cmd.Env = []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "EMAIL=a@example.com",
		"GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a",
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", script, err, out)
	}
	return filepath.Join(home, "r")
}

func TestEveryFormOfIndexIsRead(t *testing.T) {
	for _, form := range []struct{ initFlags, script string }{
		{"", "true"},
		{"", "touch n; git add -N n"}, // version 3
		{"", "git update-index --index-version 4"},
		{"", "git update-index --split-index"},
		{"", "git update-index --untracked-cache; git status"},
		{"--object-format=sha256", "true"},
		{"--object-format=sha256", "git update-index --index-version 4 --split-index"},
	} {
		top := repository(t, form.initFlags, form.script)
		for name, want := range map[string]bool{file: false, "z": true, ".claude/a": true, "src/a": true, "y": false} {
			if got, err := Tracks(filepath.Join(top, name)); got != want || err != nil {
				t.Errorf("%v, %s: got %v, %v", form, name, got, err)
			}
		}
	}
}

func TestTracks(t *testing.T) {
	for script, want := range map[string]bool{
		"git add " + file: true,
		"git add " + file + "; git rm -q --cached " + file: false,
		"rm .git/index":                          false,
		"rm -rf .git":                            false,
		"ln -sf ../z " + file:                    true,
		"touch ../out; ln -sf ../../out " + file: false,
		"touch ../out; ln -sf ../../out " + file + "; git add -A":                          true,
		"mv .claude ../c; ln -s ../c .claude; git add -A":                                  true,
		"touch .claude/LOCAL.toml; git add .claude/LOCAL.toml":                             true,
		"cd .claude; git init -q; git add local.toml":                                      true,
		"git add -A; git commit -qm y; git sparse-checkout set --cone --sparse-index src":  true,
		"git add -A; git commit -qm y; cd ..; mv r main; git -C main worktree add -q ../r": true,
		"cd ..; mv r main; git -C main worktree add -q ../r; git -C main add -A":           false,
	} {
		if got, err := Tracks(filepath.Join(repository(t, "", script), file)); got != want || err != nil {
			t.Errorf("%s: got %v, %v", script, got, err)
		}
	}
}

func TestWhatCannotBeReadIsAnError(t *testing.T) {
	for _, script := range []string{
		"rm -rf .git; echo 'gitdir: nowhere' > .git",
		"git update-index --split-index; rm .git/sharedindex.*",
	} {
		if _, err := Tracks(filepath.Join(repository(t, "", script), file)); err == nil {
			t.Errorf("%s: no error", script)
		}
	}
	top := repository(t, "", "git read-tree --empty; git add src; git update-index --index-version 4")
	index := filepath.Join(top, ".git", "index")
	whole, _ := os.ReadFile(index)
	for size := range len(whole) - sha1Size - 40 {
		if err := os.WriteFile(index, whole[:size], 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Tracks(filepath.Join(top, file)); err == nil {
			t.Errorf("cut at %d bytes: no error", size)
		}
	}
}

func TestExclusionIsSharedByWorkTreesAndMadeOnce(t *testing.T) {
	top := repository(t, "", "printf old > .git/info/exclude; git worktree add -q ../linked")
	edit, err := Exclude(filepath.Join(top, "..", "linked", "src"), "new")
	if err != nil || string(edit.After) != "old\nnew\n" {
		t.Fatalf("%+v, %v", edit, err)
	}
	if err := os.WriteFile(edit.Path, edit.After, 0o644); err != nil {
		t.Fatal(err)
	}
	if again, err := Exclude(top, "new"); again != nil || err != nil {
		t.Errorf("%+v, %v", again, err)
	}
}

func TestAFileOfACommitIsReadWithinItsBound(t *testing.T) {
	root := repository(t, "", `printf 'a\n\n' > src/a; ln -s src via; head -c 1000000 /dev/zero > big
		git add src via big; git commit -qm y`)
	r, err := OpenRevision(root, "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"src/a": "a\n\n", "via/a": "a\n\n", "z": ""} {
		if got, err := r.Read(filepath.Join(root, name)); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for name, want := range map[string]string{
		"via/a": "HEAD:via is a link", "src": "HEAD:src is not a file", "src/b": "does not exist", "..": "outside",
	} {
		if _, err := r.ReadNoLinks(filepath.Join(root, name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := r.ReadObject("HEAD:big", "big", 999_999); !errors.Is(err, files.ErrTooLarge) {
		t.Errorf("past the bound: got %v", err)
	}
}
