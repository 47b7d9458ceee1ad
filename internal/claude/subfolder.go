package claude

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// UnguardedBelowAdvice is what a person is told if Settings.UnguardedBelow is true.
const UnguardedBelowAdvice = `a session that starts in a subfolder is not guarded yet; "hookpin init" adds that`

// SubfolderSettings returns the file that can register the project's hook for a start in a subfolder, or "".
// There the client loads no settings.json, only the settings.local.json of the repository's main checkout,
// and on Windows not even that.
func SubfolderSettings(m *machine.Machine) string {
	if m.GitRoot != m.SetUpRoot() || runtime.GOOS == "windows" {
		return ""
	}
	checkout := cmp.Or(m.MainWorktree(), m.GitRoot)
	if checkout != m.GitRoot && !files.Exists(filepath.Join(checkout, LauncherPath)) {
		return "" // the hook would also run in a checkout that nobody has set up
	}
	return filepath.Join(checkout, machine.ClaudeDirName, LocalSettingsName)
}

// UnguardedBelow reports whether the project is set up, but a start in a subfolder would run no hook
// until "hookpin init" registers one there. That is how every fresh clone begins.
func (s Settings) UnguardedBelow(m *machine.Machine) bool {
	path := SubfolderSettings(m)
	if path == "" || !files.Exists(filepath.Join(m.GitRoot, LauncherPath)) {
		return false
	}
	if readDocument(path).settings(Local).Registrations() != nil {
		return false
	}
	runsEverywhere := func(r Registration) bool { return r.Off == "" && !OfProject(r.Source) }
	return !slices.ContainsFunc(s.Registrations(m), runsEverywhere)
}
