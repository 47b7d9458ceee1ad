// Package gather collects all that a decision needs to know: the machine's
// folders and files, the time, and how a call's server stands.
package gather

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// Facts describes this machine, now. It says nothing of a server or a session.
func Facts(m *machine.Machine) policy.Facts {
	ownFolders := []string{m.ConfigDir, m.StateDir, m.OrgDir}
	if m.RunDir != "" {
		ownFolders = append(ownFolders, m.RunDir)
	}
	return policy.Facts{
		Places: policy.Places{
			OS:        runtime.GOOS,
			Home:      m.Home,
			Project:   m.Root,
			Start:     m.Start,
			Worktrees: m.OtherWorktreeRoots(),
			Temp:      tempFolders(m),
			Claude:    m.ClaudeDir,
			Hookpin:   ownFolders,
		},
		FS:  disk{},
		Env: m.Env,
		Now: time.Now(),
	}
}

// tempFolders returns the folders of {tmp}, first the one that mktemp uses.
func tempFolders(m *machine.Machine) []string {
	folders := []string{"/tmp", "/var/tmp"}
	switch runtime.GOOS {
	case "linux":
		folders = append(folders, "/dev/shm")
	case "darwin":
		folders = append(folders, "/var/folders")
	case "windows":
		folders = append(folders, filepath.Join(m.Home, "AppData", "Local", "Temp"))
	}
	// A project can set TMPDIR, so it must not open a folder that is worth guarding.
	dir := m.Env.Get("TMPDIR")
	if !filepath.IsAbs(dir) || holdsHome(dir, m.Home) || isSettingsFolder(dir, m.Home) {
		return folders
	}
	return append([]string{dir}, folders...)
}

// isSettingsFolder reports whether dir is in a hidden folder of home, such as .ssh,
// and is not named like a temp folder.
func isSettingsFolder(dir, home string) bool {
	dir, _ = filepath.EvalSymlinks(dir)
	home, _ = filepath.EvalSymlinks(home)
	rest, hidden := strings.CutPrefix(dir, home+string(filepath.Separator)+".")
	namedLikeTemp := strings.Contains(rest, "tmp") || strings.Contains(rest, "temp") || strings.HasPrefix(rest, "cache")
	return hidden && !namedLikeTemp
}

// holdsHome reports whether dir is the home folder or above it, under any name.
func holdsHome(dir, home string) bool {
	info, err := os.Stat(dir)
	if err != nil {
		return true // it may be created later, as a link to anywhere
	}
	resolvedHome, _ := filepath.EvalSymlinks(home)
	return isAtOrAbove(info, home) || isAtOrAbove(info, resolvedHome)
}

// isAtOrAbove reports whether folder is path or one of its parents.
func isAtOrAbove(folder os.FileInfo, path string) bool {
	for path != "" {
		if info, err := os.Stat(path); err == nil && os.SameFile(folder, info) {
			return true
		}
		parent := filepath.Dir(path)
		if parent == path {
			break
		}
		path = parent
	}
	return false
}
