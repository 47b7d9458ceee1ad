package setup

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"hookpin/internal/claude"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

func newProject(t *testing.T) *machine.Machine {
	t.Helper()
	home := t.TempDir()
	root := filepath.Join(home, "my $project")
	write(t, filepath.Join(root, ".git", "HEAD"), "")
	m, err := machine.Find([]string{"HOME=" + home, "USERPROFILE=" + home}, root, filepath.Join(home, "system"))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := files.Write(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

// carry applies a plan, and reports whether that changed anything.
func carry(t *testing.T, m *machine.Machine, build func(*plan)) bool {
	t.Helper()
	sayYes := func(string) (bool, error) { return true, nil }
	changed, err := carryOut(m, Options{Out: io.Discard, Confirm: sayYes}, build)
	if err != nil {
		t.Fatal(err)
	}
	return changed
}

// changesOnce applies a plan twice, and reports whether only the first time changed anything.
func changesOnce(t *testing.T, m *machine.Machine, build func(*plan)) bool {
	t.Helper()
	first := carry(t, m, build)
	second := carry(t, m, build)
	return first && !second
}

func TestUnregisterRestoresTheBytes(t *testing.T) {
	existing, err := os.ReadFile("../../claude/testdata/11-existing-hooks.settings.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, src := range []string{
		string(existing), "\ufeff" + strings.ReplaceAll(string(existing), "\n", "\r\n"),
		"", "{}", "{ }\n", "{\n}\n", "\n", `{"model":"opus"}`, `{"hooks": {}}`,
		"{\n  \"hooks\": {\n    \"PreToolUse\": [\n    ]\n  }\n}\n",
	} {
		m := newProject(t)
		path := filepath.Join(m.ProjectDir, "settings.json")
		write(t, path, src)
		register := func(p *plan) { p.register(path, claude.ProjectHandler()) }
		if !changesOnce(t, m, register) {
			t.Errorf("%q: want a change the first time only", src)
		}
		if live := claude.LoadSettings(m).Baseline(m).Live; len(live) != len(claude.Events()) {
			t.Errorf("%q: %d live registrations", src, len(live))
		}
		carry(t, m, func(p *plan) { p.unregister(path) })
		if got, err := os.ReadFile(path); err != nil || string(got) != src {
			t.Errorf("got %q and %v, want %q", got, err, src)
		}
	}
}

func TestAKilledRunLeavesNothingToCommit(t *testing.T) {
	m := newProject(t)
	left := filepath.Join(m.ProjectDir, ".hookpin-1.tmp")
	write(t, left, "{")
	carry(t, m, func(p *plan) { p.register(filepath.Join(m.ProjectDir, "settings.json"), claude.ProjectHandler()) })
	if files.Exists(left) {
		t.Error("the unfinished file is still there")
	}
}

func TestAnEditWhileThePersonReadsIsKept(t *testing.T) {
	m := newProject(t)
	path := filepath.Join(m.ProjectDir, "settings.json")
	write(t, path, `{"model": "opus"}`)
	confirm := func(string) (bool, error) {
		write(t, path, `{"model": "sonnet"}`)
		return true, nil
	}
	register := func(p *plan) { p.register(path, claude.ProjectHandler()) }
	_, err := carryOut(m, Options{Out: io.Discard, Confirm: confirm}, register)
	got, _ := os.ReadFile(path)
	if err != nil || !strings.Contains(string(got), "sonnet") || !strings.Contains(string(got), "PreToolUse") {
		t.Errorf("got %s, %v", got, err)
	}
}

// A run that is killed has made some first changes of its plan.
func TestEveryPrefixOfInitIsSafe(t *testing.T) {
	for n := 0; ; n++ {
		m := newProject(t)
		write(t, filepath.Join(m.Root, ".mcp.json"), `{"mcpServers": {"a": {"command": "x"}}}`)
		write(t, filepath.Join(m.Home, "bin", "hookpin"+extension(runtime.GOOS)), "")
		t.Setenv("PATH", filepath.Join(m.Home, "bin"))
		in := installer{machine: m}
		p := plan{machine: m}
		in.planProject(&p)
		if n == len(p.changes) {
			return
		}
		p.changes = p.changes[:n]
		err := errors.Join(p.err, p.apply())
		if err != nil || len(claude.LoadSettings(m).Baseline(m).Live) > 0 {
			t.Fatalf("after %d changes the hook is on: %v", n, err)
		}
		if !changesOnce(t, m, in.planProject) {
			t.Errorf("after %d changes, one more run does not finish", n)
		}
	}
}

func TestAFolderWithALongerNameIsNotTheProject(t *testing.T) {
	m := newProject(t)
	if !isProjectFile(m, filepath.Join(m.Root, "sub", ".mcp.json")) {
		t.Error("a file in a subfolder is not the project's")
	}
	if isProjectFile(m, filepath.Join(m.Root+"2", ".mcp.json")) {
		t.Error("a neighbour's file is the project's")
	}
}

func TestVendorChecksTheRelease(t *testing.T) {
	m := newProject(t)
	release := filepath.Join(m.Home, "dist")
	other := binaryName("windows", "arm64")
	write(t, filepath.Join(release, thisPlatform()), "this")
	write(t, filepath.Join(release, other), "other")
	write(t, filepath.Join(release, checksumsName),
		checksum([]byte("this"))+"  "+thisPlatform()+"\r\n"+checksum([]byte("other"))+" *"+other+"\r\n")
	vendor := func(p *plan) { p.vendor(release) }
	if !changesOnce(t, m, vendor) || CheckVendored(m) != nil {
		t.Fatal("want one change, and sound checksums")
	}
	write(t, filepath.Join(VendorDir(m), other), "damaged")
	write(t, filepath.Join(release, other), "damaged")
	p := plan{machine: m}
	vendor(&p)
	for _, err := range []error{p.err, CheckVendored(m)} {
		if err == nil || !strings.Contains(err.Error(), other+" does not match its checksum") {
			t.Errorf("got %v", err)
		}
	}
}

func TestLauncher(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins for the binary are scripts")
	}
	const hooks = ".claude/hooks/"
	vendored := hooks + "hookpin-bin/" + thisPlatform()
	local := hooks + "hookpin-local/hookpin"
	elsewhere := hooks + "hookpin-bin/hookpin-windows-arm64.exe"
	for _, shell := range []string{"sh", "bash"} {
		for _, tc := range []struct {
			name     string
			binaries []string
			start    string
			relay    bool
			want     string
		}{
			{name: "vendored first", binaries: []string{vendored, local, "bin/hookpin"}, want: vendored + " hook"},
			{
				name: "the copy before PATH", binaries: []string{elsewhere, local, "bin/hookpin"},
				want: local + " hook",
			},
			{name: "PATH", binaries: []string{"bin/hookpin"}, want: "bin/hookpin hook"},
			{name: "not a relative folder on PATH", binaries: []string{"hookpin"}, want: "hookpin is not installed"},
			{name: "another platform", binaries: []string{elsewhere}, want: "has no binary for"},
			{name: "a worktree", binaries: []string{local}, start: ".claude/worktrees/w", want: local + " hook"},
			{
				name: "a branch with no launcher", binaries: []string{"bin/hookpin"},
				start: "old", want: "bin/hookpin hook",
			},
			{
				name: "a relay in a subfolder", binaries: []string{vendored},
				start: "a b/c", relay: true, want: vendored + " relay x y",
			},
		} {
			m := newProject(t)
			start := filepath.Join(m.Root, tc.start)
			write(t, filepath.Join(start, "file"), "")
			write(t, Launcher(m), launcher)
			write(t, filepath.Join(m.ProjectDir, "worktrees/w", claude.LauncherPath), launcher)
			for _, name := range tc.binaries {
				write(t, filepath.Join(m.Root, name), "#!/bin/sh\necho "+name+` "$@"`)
			}
			_ = os.Chmod(filepath.Join(m.Root, vendored), 0o644) // as if committed on Windows
			cmd := exec.Command(shell, "-c", claude.ProjectHandler().Command)
			if tc.relay {
				cmd = exec.Command(shell, append(claude.ViaLauncher()[1:], "relay", "x y")...)
			}
			if cmd.Err != nil {
				t.Skip(cmd.Err)
			}
			path := []string{m.Root + "/bin", m.Root + "/" + hooks, systemTools(t), "."}
			cmd.Dir = start
			cmd.Env = []string{"CLAUDE_PROJECT_DIR=" + start, "PATH=" + strings.Join(path, ":")}
			output, _ := cmd.CombinedOutput()
			blocks := strings.Contains(string(output), "not installed")
			if !strings.Contains(string(output), tc.want) || blocks != (cmd.ProcessState.ExitCode() == 2) {
				t.Errorf("%s, %s: got %q and %v, want %q", shell, tc.name, output, cmd.ProcessState, tc.want)
			}
		}
	}
}

// systemTools returns a folder with the programs that the launcher may need, and no installed hookpin.
func systemTools(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"sh", "chmod", "uname"} {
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
