package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/command/setup"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

// checkFolders touches, one by one, the folders and files that the hook, git and the client open, so
// that the watchdog can name one that hangs. It reports the named pipes among them.
func (e *exam) checkFolders() {
	m := e.machine
	paths := []string{m.ClaudeJSON, filepath.Join(m.ClaudeDir, claude.SettingsName)}
	folders := []string{m.StateDir, m.ConfigDir, m.OrgDir, m.ManagedDir, m.ProjectDir}
	if m.GitRoot != "" {
		paths = append(paths, filepath.Join(m.GitRoot, claude.ServersName))
		folders = append(folders, filepath.Join(m.GitRoot, ".git"))
	}
	for _, dir := range folders {
		e.begin(dir, 0)
		entries, _ := os.ReadDir(dir) // most are missing
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	for _, path := range paths {
		e.begin(path, 0)
		if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
			e.hasPipe = true
			e.warn("hang", m.Short(path)+" is a named pipe, on which a program that reads it waits", "remove it")
		}
	}
}

// checkFiles looks at the files that "hookpin init" wrote, and at the state folder.
func (e *exam) checkFiles(ctx context.Context, running []claude.Registration) {
	e.begin(e.machine.ProjectDir, diskTimeout)
	e.checkRunBits()
	if err := setup.CheckVendored(e.machine); err != nil {
		e.addError(Fail, "vendored", err, `restore it from git, or run "hookpin init --vendor"`)
	}
	usesLauncher := func(r claude.Registration) bool { return strings.Contains(r.Command, claude.LauncherPath) }
	if slices.ContainsFunc(running, usesLauncher) {
		e.checkLauncher(ctx)
	}
	e.checkStateFolder()
}

func (e *exam) checkRunBits() {
	for _, path := range setup.WithoutRunBit(e.machine) {
		file := e.machine.Short(path)
		e.warn("run-bit", file+" has lost its run bit", show.ShellWords("chmod", "+x", file))
	}
}

func (e *exam) checkLauncher(ctx context.Context) {
	if _, err := os.Stat(setup.Launcher(e.machine)); err != nil {
		e.warn("launcher", claude.LauncherPath+" is missing", howToRegister(claude.Project))
	}
	if e.hasPipe {
		return
	}
	if ignored := setup.Ignored(ctx, e.machine); ignored != nil {
		e.warn("git",
			fmt.Sprintf("git ignores %s, so a clone is not guarded alike", strings.Join(ignored, ", ")),
			setup.IgnoredHint)
	}
}

func (e *exam) checkStateFolder() {
	dir := e.machine.StateDir
	e.begin(dir, 0)
	probe := filepath.Join(dir, "doctor")
	// The probe has content, because an empty file can be made on a full disk.
	if err := files.WritePrivate(probe, []byte("\n")); err != nil {
		e.warn("state",
			fmt.Sprintf("no log or session state can be kept in %s: %v", e.machine.Short(dir), err),
			"make it writable, with room to spare, or set XDG_STATE_HOME")
	}
	_ = os.Remove(probe)
}
