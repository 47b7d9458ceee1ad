package gather

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// Facts describes this machine, now. The caller adds the history and the pin's status.
func Facts(m *machine.Machine) policy.Facts {
	own := []string{m.ConfigDir, m.StateDir, m.OrgDir}
	if m.RunDir != "" {
		own = append(own, m.RunDir)
	}
	return policy.Facts{
		Places: policy.Places{
			OS: runtime.GOOS, Home: m.Home, Project: m.Root, Start: m.Start, Worktrees: worktrees(m),
			Temp: tempFolders(m), Claude: m.ClaudeDir, Hookpin: own,
		},
		FS: disk{}, Env: m.Env, Now: time.Now(),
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
	if dir := m.Env.Get("TMPDIR"); filepath.IsAbs(dir) && !holdsHome(dir, m.Home) && !holdsSettings(dir, m.Home) {
		return append([]string{dir}, folders...)
	}
	return folders
}

// holdsSettings reports whether dir is in a hidden folder of home, such as .ssh,
// without being named like a temp folder. A project can set TMPDIR.
func holdsSettings(dir, home string) bool {
	dir, _ = filepath.EvalSymlinks(dir)
	home, _ = filepath.EvalSymlinks(home)
	rest, hidden := strings.CutPrefix(dir, home+string(filepath.Separator)+".")
	return hidden && !strings.Contains(rest, "tmp") && !strings.Contains(rest, "temp") && !strings.HasPrefix(rest, "cache")
}

// holdsHome reports whether dir is the home folder or above it, under any name.
func holdsHome(dir, home string) bool {
	info, err := os.Stat(dir)
	if err != nil {
		return true // what it will be cannot be told
	}
	resolved, _ := filepath.EvalSymlinks(home)
	for _, folder := range []string{home, resolved} {
		for previous := ""; folder != previous; previous, folder = folder, filepath.Dir(folder) {
			if other, err := os.Stat(folder); err == nil && os.SameFile(info, other) {
				return true
			}
		}
	}
	return false
}

// disk is the real file system.
type disk struct{}

func (disk) Lstat(path string) (policy.FileKind, string) {
	info, err := os.Lstat(path)
	if err != nil {
		return policy.Missing, ""
	}
	// A junction on Windows is an irregular file.
	if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		if target, err := os.Readlink(path); err == nil {
			return policy.Link, target
		}
	}
	if info.IsDir() {
		return policy.Folder, ""
	}
	return policy.File, ""
}

func (disk) ReadDir(path string, limit int) (names []string, ok bool) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false
	}
	defer f.Close()
	for len(names) <= limit {
		more, err := f.Readdirnames(limit + 1 - len(names))
		if names = append(names, more...); err != nil {
			return names, errors.Is(err, io.EOF)
		}
	}
	return nil, false
}

// maxRead bounds a file that is searched for secrets.
const maxRead = 16 << 20

func (disk) ReadFile(path string) string {
	data, _ := files.Read(path, maxRead)
	content, _ := files.Decode(data)
	return content
}
