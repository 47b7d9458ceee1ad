package gather

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"hookpin/internal/parse/secret"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
)

// The bounds of the search for files of settings. The time is for a slow disk.
const (
	maxWalkNames = 1_000_000
	maxWalkTime  = 2 * time.Second
	maxWalkFiles = 2 * maxSecretFiles
)

// skippedFolders hold other people's code, what a build makes, or files that tests only pretend to be real.
var skippedFolders = []string{
	"node_modules", "bower_components", "vendor", "third_party", "site-packages", "Pods", ".pnpm-store", ".yarn",
	".terraform", ".terragrunt-cache", ".direnv", ".tox", ".gradle", ".cache", "__pycache__",
	"dist", "build", "target", "obj", "coverage", ".next", ".nuxt", ".svelte-kit", ".turbo",
	"testdata", "fixtures", "__fixtures__",
	".git", ".hg", ".svn",
}

// isInSkippedFolder reports whether the search from root would pass over path for the name of one of its folders.
func isInSkippedFolder(root, path string) bool {
	rest, _ := files.Inside(root, filepath.Dir(path))
	isSkipped := func(name string) bool { return slices.Contains(skippedFolders, name) }
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(rest), "/"), isSkipped)
}

// A walk is one search for files of settings. It goes breadth first, so that a bound leaves out the deepest.
// It follows no link to a folder.
type walk struct {
	found    sessions.SecretFiles
	names    int
	deadline time.Time
}

// findSecretFiles searches the project and, from a linked work tree, the main checkout.
func findSecretFiles(m *machine.Machine) sessions.SecretFiles {
	w := walk{deadline: time.Now().Add(maxWalkTime)}
	if repository, _ := machine.FindRepository(m.Root); repository.Dir != "" {
		w.add(filepath.Join(repository.Shared(), "config"))
	}
	roots := []string{m.Root}
	if main := m.MainWorktree(); main != "" {
		rootInTree, _ := files.Inside(m.GitRoot, m.Root)
		roots = append(roots, filepath.Join(main, rootInTree))
	}
	var queue []string
	for _, root := range roots {
		subfolders := w.visit(root, true)
		// The home folder is no project, and macOS asks the person before a program lists ~/Documents.
		if !m.HoldsHome(root) {
			queue = append(queue, subfolders...)
		}
	}
	for len(queue) > 0 && !w.found.Partial {
		queue = append(queue[1:], w.visit(queue[0], false)...)
	}
	return w.found
}

// visit adds a folder's files of settings, and returns its subfolders.
func (w *walk) visit(dir string, isRoot bool) (subfolders []string) {
	entries := w.list(dir)
	if !isRoot && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return marksForeignFolder(dir, e) }) {
		return nil
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() && !slices.Contains(skippedFolders, name):
			subfolders = append(subfolders, filepath.Join(dir, name))
		case !entry.IsDir() && secret.HoldsSettings(name):
			w.add(filepath.Join(dir, name))
		}
	}
	slices.Sort(subfolders)
	return subfolders
}

// list returns as much of a folder as the bounds allow. What hookpin cannot list, the agent cannot either.
func (w *walk) list(dir string) (entries []fs.DirEntry) {
	const batch = 4096
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	for w.names < maxWalkNames && time.Now().Before(w.deadline) {
		more, err := f.ReadDir(batch)
		w.names += len(more)
		entries = append(entries, more...)
		if err != nil {
			return entries
		}
	}
	w.found.Partial = true
	return entries
}

// marksForeignFolder reports whether an entry makes dir a Python environment, a cache or another work tree.
func marksForeignFolder(dir string, entry fs.DirEntry) bool {
	switch entry.Name() {
	case "pyvenv.cfg", "CACHEDIR.TAG":
		return true
	case ".git": // a submodule has one too, and is part of the project
		return machine.MainWorktreeOf(dir) != ""
	}
	return false
}

func (w *walk) add(path string) {
	if len(w.found.Files) == maxWalkFiles {
		w.found.Partial = true
	} else if info, err := os.Stat(path); err == nil && !info.IsDir() {
		w.found.Files = append(w.found.Files, sessions.SecretFile{Path: path, Size: info.Size()})
	}
}
