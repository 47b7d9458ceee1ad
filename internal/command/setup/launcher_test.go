//go:build unix

package setup

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
)

// Paths in these tests start at the home folder.
const (
	project  = "my $project/"
	hooks    = project + ".claude/hooks/"
	copied   = hooks + "hookpin-local/hookpin"
	onPATH   = "bin/hookpin"
	worktree = "tree/" // a linked one
)

// A launchCase is a machine on which the registered command, or a relay's entry, is run.
type launchCase struct {
	name      string
	binaries  []string // stand-ins that print their path and their arguments
	foreign   string   // a binary for another platform
	launchers []string // the folders that have one; the project's, if nil
	start     string   // the project, if empty
	want      string   // the stand-in that runs, or else a part of the message
	gitdir    string   // in the work tree's .git; an absolute path, if empty
	shOnly    bool
	relay     bool
}

func launchCases() []launchCase {
	vendored := hooks + "hookpin-bin/" + thisPlatform()
	const elsewhere = hooks + "hookpin-bin/hookpin-windows-arm64.exe"
	const below = project + "a b/c"
	const relative = "../" + project + ".git/worktrees/tree"
	none := []string{}
	return []launchCase{
		{name: "vendored first", binaries: []string{vendored, copied, onPATH}, want: vendored},
		{name: "the copy before PATH", binaries: []string{elsewhere, copied, onPATH}, want: copied},
		{name: "PATH before the usual folders", binaries: []string{onPATH, "go/bin/hookpin"}, want: onPATH},
		{name: "a short PATH", binaries: []string{"go/bin/hookpin"}, want: "go/bin/hookpin"},
		{name: "another platform's copy", binaries: []string{onPATH}, foreign: copied, want: onPATH},
		{name: "not a relative folder on PATH", binaries: []string{project + "hookpin"}, want: "Version 1.2.3 set"},
		{name: "another platform", binaries: []string{elsewhere}, want: "has no binary for", shOnly: true},
		{
			name: "a work tree has the main checkout's copy", binaries: []string{copied},
			launchers: []string{worktree}, start: worktree, want: copied,
		},
		{
			name: "a work tree with relative paths", binaries: []string{copied, onPATH}, gitdir: relative,
			launchers: []string{worktree}, start: worktree, want: copied,
		},
		{
			name: "a subfolder of that", binaries: []string{vendored, onPATH}, gitdir: relative,
			start: worktree + "sub", want: vendored, shOnly: true,
		},
		{
			name: "a subfolder of a submodule", binaries: []string{onPATH}, gitdir: "../.git/modules/tree",
			launchers: []string{worktree}, start: worktree + "sub", want: onPATH, shOnly: true,
		},
		{name: "a branch with no launcher", binaries: []string{onPATH}, launchers: none, want: onPATH},
		{name: "that branch and the copy", binaries: []string{copied}, launchers: none, want: copied, shOnly: true},
		{name: "that branch and nothing", launchers: none, want: "hookpin"},
		{name: "a subfolder", binaries: []string{vendored, onPATH}, start: below, want: vendored, shOnly: true},
		{
			name: "a subfolder of a work tree", binaries: []string{vendored, onPATH},
			start: worktree + "sub", want: vendored, shOnly: true,
		},
		{
			name: "not above the repository", binaries: []string{".claude/hooks/hookpin-local/hookpin"},
			launchers: []string{"."}, start: below, want: "settings*.json registers it", shOnly: true,
		},
		{name: "a relay in a subfolder", binaries: []string{vendored}, start: below, relay: true, want: vendored},
		{name: "a relay with a short PATH", binaries: []string{"go/bin/hookpin"}, relay: true, want: "go/bin/hookpin"},
		{
			name: "no relay from above the repository", launchers: []string{"."}, start: below, relay: true,
			binaries: []string{".claude/hooks/hookpin-local/hookpin", onPATH}, want: onPATH,
		},
	}
}

func TestLauncher(t *testing.T) {
	for _, shell := range []string{"sh", "bash", "pwsh"} {
		for _, tc := range launchCases() {
			needsSh := tc.shOnly || tc.relay
			if shell == "pwsh" && needsSh {
				continue
			}
			t.Run(shell+"/"+tc.name, func(t *testing.T) {
				if shell == "pwsh" {
					t.Parallel() // it is slow to start
				}
				home := tc.furnish(t)
				output, code := tc.run(t, shell, home)
				want, wantCode := tc.want, 2
				if slices.Contains(tc.binaries, tc.want) {
					want, wantCode = tc.want+" hook: input", 0
				}
				if hasNoLauncher := tc.launchers != nil && len(tc.launchers) == 0; hasNoLauncher {
					want = strings.Replace(want, "hook:", "hook --user:", 1)
				}
				if tc.relay {
					want = tc.want + " relay x y: input"
				}
				if !strings.Contains(output, want) || code != wantCode {
					t.Errorf("got %q and status %d, want %q and %d", output, code, want, wantCode)
				}
			})
		}
	}
}

func TestAFailingBinaryBlocks(t *testing.T) {
	for _, shell := range []string{"sh", "pwsh"} {
		t.Run(shell, func(t *testing.T) {
			var tc launchCase
			home := tc.furnish(t)
			write(t, filepath.Join(home, onPATH), "#!/bin/sh\nexit 2")
			if output, code := tc.run(t, shell, home); code != 2 || output != "" {
				t.Errorf("got %q and status %d", output, code)
			}
		})
	}
}

func TestAnotherUsersLauncherIsNotRead(t *testing.T) {
	for _, relay := range []bool{false, true} {
		tc := launchCase{binaries: []string{copied, onPATH}, start: project + "sub", relay: relay}
		home := tc.furnish(t)
		const nobody = 65534
		for _, name := range []string{"hookpin", "hookpin-local"} {
			if err := os.Chown(filepath.Join(home, hooks, name), nobody, nobody); err != nil || os.Getuid() == nobody {
				t.Skip("only root can give a file away")
			}
		}
		if output, _ := tc.run(t, "sh", home); !strings.HasPrefix(output, onPATH) {
			t.Errorf("got %q", output)
		}
	}
}

func TestTheCopyIsTriedOnlyOnce(t *testing.T) {
	var tc launchCase
	home := tc.furnish(t)
	write(t, filepath.Join(home, copied), "#!/bin/sh\necho $1 >>\"$HOME/runs\"")
	tc.run(t, "sh", home)
	tc.run(t, "bash", home)
	if runs, _ := os.ReadFile(filepath.Join(home, "runs")); string(runs) != "version\nhook\nhook\n" {
		t.Errorf("got %q", runs)
	}
}

func TestAUserHookSaysHowToRepairItsPath(t *testing.T) {
	for _, shell := range []string{"sh", "pwsh"} {
		t.Run(shell, func(t *testing.T) {
			home := t.TempDir()
			binary := filepath.Join(home, "pat's $bin", "hookpin")
			run := func() (string, int) {
				cmd := exec.Command(shell, "-c", claude.UserHandler(binary, "UserPromptSubmit").Command)
				if cmd.Err != nil {
					t.Skip(cmd.Err)
				}
				cmd.Env = []string{"HOME=" + home, "PATH=" + systemTools(t), "POWERSHELL_TELEMETRY_OPTOUT=1"}
				output, _ := cmd.Output()
				return string(output), cmd.ProcessState.ExitCode()
			}
			if output, code := run(); !strings.Contains(gjson.Get(output, "reason").Str, "init --user") || code != 2 {
				t.Errorf("got %q and status %d", output, code)
			}
			write(t, binary, "#!/bin/sh\necho \"$@\"")
			if output, code := run(); output != "hook --user\n" || code != 0 {
				t.Errorf("got %q and status %d", output, code)
			}
		})
	}
}

// furnish returns a home folder with the case's files.
func (tc launchCase) furnish(t *testing.T) (home string) {
	for _, folder := range []string{"/opt/homebrew/bin", "/usr/local/bin", "/usr/bin"} {
		if _, err := os.Stat(folder + "/hookpin"); err == nil {
			t.Skip("the launcher would find the hookpin in " + folder)
		}
	}
	m := newProject(t)
	home = m.Home
	write(t, filepath.Join(home, worktree, ".git"), "gitdir: "+cmp.Or(tc.gitdir, m.Root+"/.git/worktrees/tree")+"\n")
	write(t, filepath.Join(home, tc.start, "file"), "")
	if tc.launchers == nil {
		tc.launchers = []string{project}
	}
	p := plan{machine: m, version: "1.2.3"}
	for _, folder := range tc.launchers {
		path := filepath.Join(home, folder, claude.LauncherPath)
		p.addScript(path, launcher, plainMode, "")
		p.addScript(path+powerShellExtension, powerShellLauncher, plainMode, "")
	}
	if err := p.apply(); err != nil {
		t.Fatal(err)
	}
	for _, name := range tc.binaries {
		write(t, filepath.Join(home, name), "#!/bin/sh\nread -r line\necho '"+name+`' "$*: $line"`)
	}
	if tc.foreign != "" {
		write(t, filepath.Join(home, tc.foreign), "\xcf\xfa\xed\xfe\x0c\x00\x00\x01\x00\x00\x00\x00\n")
	}
	return home
}

// run returns what the command prints, and its exit status.
func (tc launchCase) run(t *testing.T, shell, home string) (string, int) {
	cmd := exec.Command(shell, "-c", claude.ProjectHandler().Command)
	switch {
	case tc.relay:
		cmd = exec.Command(shell, append(claude.ViaLauncher()[1:], "relay", "x y")...)
	case shell == "pwsh":
		cmd = exec.Command(shell, "-NoProfile", "-NonInteractive", "-Command", claude.ProjectHandler().Command)
	}
	if cmd.Err != nil {
		t.Skip(cmd.Err)
	}
	if shell != "pwsh" {
		_ = os.Chmod(filepath.Join(home, hooks, "hookpin-bin", thisPlatform()), 0o644) // as if committed on Windows
	}
	cmd.Dir = filepath.Join(home, cmp.Or(tc.start, project))
	path := []string{home + "/bin", filepath.Join(home, hooks), systemTools(t), "."}
	cmd.Env = []string{
		"HOME=" + home, "CLAUDE_PROJECT_DIR=" + cmd.Dir, "PATH=" + strings.Join(path, ":"),
		"POWERSHELL_TELEMETRY_OPTOUT=1",
	}
	cmd.Stdin = strings.NewReader("input\n")
	output, _ := cmd.CombinedOutput()
	return string(output), cmd.ProcessState.ExitCode()
}

// systemTools returns a folder with the programs that the launcher and pwsh may need, and no installed hookpin.
func systemTools(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"sh", "chmod", "uname", "dirname"} {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(path, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
