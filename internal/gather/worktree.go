package gather

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// worktrees returns the project's root in each other work tree of its repository.
//
// The agent can write the repository's list of them, so one counts only if its
// own .git file, which lies outside the project, points back.
func worktrees(m *machine.Machine) (roots []string) {
	if m.GitRoot == "" {
		return nil
	}
	if _, err := os.Lstat(filepath.Join(m.GitRoot, ".git", "worktrees")); errors.Is(err, fs.ErrNotExist) && runtime.GOOS != "windows" {
		return nil // the usual case, in one system call
	}
	own, err := filepath.EvalSymlinks(m.GitRoot)
	inside, relErr := filepath.Rel(m.GitRoot, m.Root)
	if err != nil || relErr != nil {
		return nil
	}
	var trees []string
	list := filepath.Join(own, ".git", "worktrees")
	if record := pointer(filepath.Join(own, ".git")); record != "" {
		if list = filepath.Dir(record); treeOf(record) != own || filepath.Base(list) != "worktrees" {
			return nil
		}
		if common := filepath.Dir(list); filepath.Base(common) == ".git" {
			trees = append(trees, filepath.Dir(common))
		}
	}
	records, _ := os.ReadDir(list)
	for _, record := range records {
		trees = append(trees, treeOf(filepath.Join(list, record.Name())))
	}
	for _, tree := range trees {
		if tree != "" && tree != own {
			roots = append(roots, filepath.Join(tree, inside))
		}
	}
	return roots
}

// treeOf returns the work tree that a repository's record names, if it points back to the record.
func treeOf(record string) string {
	if dotGit := pointer(filepath.Join(record, "gitdir")); filepath.Base(dotGit) == ".git" && pointer(dotGit) == record {
		return filepath.Dir(dotGit)
	}
	return ""
}

// pointer returns the path, with links resolved, in one of git's one-line files.
func pointer(file string) string {
	data, err := files.Read(file, 1<<16)
	if err != nil {
		return ""
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:"))
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	resolved, _ := filepath.EvalSymlinks(target)
	return resolved
}
