package machine

import (
	"path/filepath"

	"hookpin/internal/store/files"
)

// findRoots returns the nearest folder with a project policy from start up to
// the git root (else start), and that git root, if any. Outside a repository
// only start counts, so that a policy planted in a shared parent such as /tmp
// governs nobody.
func findRoots(start string) (root, gitRoot string) {
	for dir := start; ; dir = filepath.Dir(dir) {
		if root == "" && files.Exists(filepath.Join(dir, ".claude", PolicyName)) {
			root = dir
		}
		if files.Exists(filepath.Join(dir, ".git")) {
			if root == "" {
				root = start
			}
			return root, dir
		}
		if dir == filepath.Dir(dir) {
			return start, ""
		}
	}
}
