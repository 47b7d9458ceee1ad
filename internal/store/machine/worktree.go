package machine

import (
	"os"
	"path/filepath"
	"strings"

	"hookpin/internal/store/files"
)

// Git keeps a record of each linked work tree, in the folder MAIN/.git/worktrees/NAME. The record's file
// "gitdir" points at the tree's .git, and that is a file which points back at the record.
const (
	dotGit         = ".git"
	recordsName    = "worktrees"
	maxPointerSize = 64 << 10
)

// MainWorktree returns the checkout that the project's linked git work tree says it belongs to, or "".
// Links in the path are not resolved.
func (m *Machine) MainWorktree() string {
	if m.GitRoot == "" {
		return ""
	}
	return MainWorktreeOf(m.GitRoot)
}

// MainWorktreeOf is MainWorktree for the work tree whose top folder is given.
func MainWorktreeOf(top string) string {
	record := filepath.ToSlash(readPointer(filepath.Join(top, dotGit)))
	main, _, linked := strings.Cut(record, "/"+dotGit+"/"+recordsName+"/")
	if !linked {
		return ""
	}
	return filepath.Clean(main)
}

// OtherWorktreeRoots returns the project's root in each other work tree of its repository.
//
// The agent can write the repository's records, so a tree counts only if its
// own .git file, which lies outside the project, points back at its record.
func (m *Machine) OtherWorktreeRoots() []string {
	if m.GitRoot == "" {
		return nil
	}
	ownTree, err := filepath.EvalSymlinks(m.GitRoot)
	if err != nil {
		return nil
	}
	rootInTree, err := filepath.Rel(m.GitRoot, m.Root)
	if err != nil {
		return nil
	}
	var roots []string
	for _, tree := range allWorktrees(ownTree) {
		if tree != ownTree {
			roots = append(roots, filepath.Join(tree, rootInTree))
		}
	}
	return roots
}

// allWorktrees returns the work trees of the repository that ownTree belongs to.
func allWorktrees(ownTree string) []string {
	ownRecord := followPointer(filepath.Join(ownTree, dotGit))
	if ownRecord == "" { // ownTree is the main one
		return linkedWorktrees(filepath.Join(ownTree, dotGit, recordsName))
	}
	records := filepath.Dir(ownRecord)
	if filepath.Base(records) != recordsName || worktreeOf(ownRecord) != ownTree {
		return nil
	}
	repository := filepath.Dir(records)
	if filepath.Base(repository) != dotGit { // a bare repository has no main tree
		return linkedWorktrees(records)
	}
	return append([]string{filepath.Dir(repository)}, linkedWorktrees(records)...)
}

// linkedWorktrees returns the work trees that the records in a folder name.
func linkedWorktrees(records string) []string {
	var trees []string
	entries, _ := os.ReadDir(records) // without the folder there are none
	for _, entry := range entries {
		if tree := worktreeOf(filepath.Join(records, entry.Name())); tree != "" {
			trees = append(trees, tree)
		}
	}
	return trees
}

// worktreeOf returns the work tree that a record names, or "" if that tree does not point back.
func worktreeOf(record string) string {
	gitFile := followPointer(filepath.Join(record, "gitdir"))
	if filepath.Base(gitFile) != dotGit || followPointer(gitFile) != record {
		return ""
	}
	return filepath.Dir(gitFile)
}

// followPointer is readPointer with links resolved. It returns "" if the target does not exist.
func followPointer(file string) string {
	target := readPointer(file)
	if target == "" {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(target)
	return resolved
}

// readPointer returns the absolute path that one of git's one-line files points at, or "" if it cannot be read.
func readPointer(file string) string {
	data, err := files.Read(file, maxPointerSize)
	if err != nil {
		return ""
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:"))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(file), target)
}
