package doctor

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/command/setup"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

func (e *exam) checkFiles(ctx context.Context, live []claude.Registration) {
	m := e.machine
	for _, path := range setup.Programs(m) {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o100 == 0 && runtime.GOOS != "windows" {
			e.add(Warn, "run-bit", show.ShellWords("chmod", "+x", m.Short(path)), "%s has lost its run bit", m.Short(path))
		}
	}
	if err := setup.CheckVendored(m); err != nil {
		e.addError(Fail, "vendored", `restore it from git, or run "hookpin init --vendor"`, err)
	}
	if slices.ContainsFunc(live, func(r claude.Registration) bool { return strings.Contains(r.Command, claude.LauncherPath) }) {
		if _, err := os.Stat(setup.Launcher(m)); err != nil {
			e.add(Warn, "launcher", initFor(claude.Project), "%s is missing", claude.LauncherPath)
		}
		if ignored := setup.Ignored(ctx, m); ignored != nil {
			e.add(Warn, "git", setup.IgnoredHint, "git ignores %s, so a clone is not guarded alike", strings.Join(ignored, ", "))
		}
	}
	probe := filepath.Join(m.StateDir, "doctor")
	if err := files.WritePrivate(probe, []byte("\n")); err != nil { // a full disk still takes an empty file
		e.add(Warn, "state", "make it writable, with room to spare, or set XDG_STATE_HOME", "no log or session state can be kept in %s: %v", m.Short(m.StateDir), err)
	}
	_ = os.Remove(probe)
}
