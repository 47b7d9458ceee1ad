package claude

import (
	"path/filepath"
	"strings"

	"hookpin/internal/files"
)

// mainWorktree returns the checkout that a linked git worktree belongs to, or "".
func mainWorktree(gitRoot string) string {
	if gitRoot == "" {
		return ""
	}
	link, err := files.Read(filepath.Join(gitRoot, ".git"), 4096)
	if err != nil {
		return ""
	}
	gitDir := strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))
	main, _, linked := strings.Cut(filepath.ToSlash(gitDir), "/.git/worktrees/")
	switch {
	case !linked:
		return ""
	case filepath.IsAbs(gitDir):
		return filepath.Clean(main)
	}
	return filepath.Join(gitRoot, main)
}
