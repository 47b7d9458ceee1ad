package setup

import (
	"errors"
	"io"
	"os"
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

// Claude Code reads such a file, so its hooks would outlast the launcher.
func TestUninstallStopsAtAHookInUTF16(t *testing.T) {
	m := newProject(t)
	src := `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "hookpin"}]}]}}`
	inUTF16 := "\xff\xfe" + strings.Join(strings.Split(src, ""), "\x00") + "\x00"
	write(t, filepath.Join(m.ProjectDir, claude.SettingsName), inUTF16)
	_, err := newPlan(m, Options{}, (*plan).uninstallProject)
	if err == nil || !strings.Contains(err.Error(), "it is in UTF-16") {
		t.Errorf("got %v", err)
	}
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
		register := func(p *plan) { p.register(path, always(claude.ProjectHandler()), "") }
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
	carry(t, m, (*plan).registerProject)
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
	register := func(p *plan) { p.register(path, always(claude.ProjectHandler()), "") }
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
		if registrations := 2; n > len(p.changes)-registrations {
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

func TestTheRelayVariableIsTakenOutAgain(t *testing.T) {
	for _, src := range []string{"{}\n", `{"env": {"A": "1"}}`} {
		m := newProject(t)
		t.Setenv("PATH", m.Home)
		path := filepath.Join(m.ClaudeDir, claude.SettingsName)
		write(t, path, src)
		if !changesOnce(t, m, (*plan).setRelayVariable) {
			t.Errorf("%q: want a change the first time only", src)
		}
		got := claude.LoadSettings(m).Env(m).Get(claude.RelayVariable)
		if got != copyIn(m.ClaudeDir) || !files.Exists(got) {
			t.Errorf("%q: the variable is %q", src, got)
		}
		carry(t, m, (*plan).uninstallUser)
		if got, _ := os.ReadFile(path); string(got) != src {
			t.Errorf("got %q, want %q", got, src)
		}
	}
}
