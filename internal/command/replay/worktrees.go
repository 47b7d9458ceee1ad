package replay

import (
	"path"
	"strings"
)

// worktrees gives the main checkout of each linked work tree that the transcripts have shown so far.
// Git forgets a work tree that is removed, and most are removed when their work is merged.
type worktrees map[string]string

// worktreeFolders follow a checkout's path in that of the folder where Claude Code, or people, keep its work trees.
var worktreeFolders = []string{"/.claude/worktrees/", "/.worktrees/", "-worktrees/", ".worktrees/"}

// holding returns the work tree that name lies in, and its main checkout, or nothing.
func (w worktrees) holding(name string) (tree, main string) {
	for dir := name; dir != path.Dir(dir); dir = path.Dir(dir) {
		if main := w[dir]; main != "" {
			return dir, main
		}
	}
	for _, folder := range worktreeFolders {
		main, rest, _ := strings.Cut(name, folder)
		if treeName, _, _ := strings.Cut(rest, "/"); treeName != "" && main != "" {
			return main + folder + treeName, main
		}
	}
	return "", ""
}

// guessCheckout returns the top of the checkout that held a folder which is gone, and its main checkout.
// It goes by the project's name: for "shop", code/shop/web was in a checkout, and code/shop-fix a work tree of that.
func guessCheckout(folder, projectName string) (top, main string) {
	for dir := folder; dir != path.Dir(dir); dir = path.Dir(dir) {
		suffix, ok := strings.CutPrefix(path.Base(dir), projectName)
		home, _ := homeOf(dir)
		endsName := suffix == "" || strings.IndexAny(suffix, "-_.") == 0
		if ok && endsName && dir != home {
			return dir, path.Join(path.Dir(dir), projectName)
		}
	}
	return folder, folder
}
