package doctor

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/files"
	"hookpin/internal/setup"
	"hookpin/internal/text"
)

func (e *exam) checkFiles(ctx context.Context, live []claude.Registration) {
	h := e.host
	for _, path := range setup.Programs(h) {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o100 == 0 && runtime.GOOS != "windows" {
			e.add(Warn, "run-bit", text.ShellWords("chmod", "+x", h.Short(path)), "%s has lost its run bit", h.Short(path))
		}
	}
	if err := setup.CheckVendored(h); err != nil {
		e.addError(Fail, "vendored", `restore it from git, or run "hookpin init --vendor"`, err)
	}
	if slices.ContainsFunc(live, func(r claude.Registration) bool { return strings.Contains(r.Command, claude.LauncherPath) }) {
		if _, err := os.Stat(setup.Launcher(h)); err != nil {
			e.add(Warn, "launcher", initFor(claude.Project), "%s is missing", claude.LauncherPath)
		}
		if ignored := setup.Ignored(ctx, h); ignored != nil {
			e.add(Warn, "git", setup.IgnoredHint, "git ignores %s, so a clone is not guarded alike", strings.Join(ignored, ", "))
		}
	}
	probe := filepath.Join(h.StateDir, "doctor")
	if err := files.WritePrivate(probe, []byte("\n")); err != nil { // a full disk still takes an empty file
		e.add(Warn, "state", "make it writable, with room to spare, or set XDG_STATE_HOME", "no log or session state can be kept in %s: %v", h.Short(h.StateDir), err)
	}
	_ = os.Remove(probe)
}
