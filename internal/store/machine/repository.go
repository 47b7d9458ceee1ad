package machine

import (
	"cmp"
	"os"
	"path/filepath"
)

// A Repository is where one git work tree and its records are.
type Repository struct {
	Top string // of the work tree
	Dir string // holds its index: .git, or the folder that a .git file names; "" if that is not there
}

// FindRepository returns the nearest repository at or above dir.
func FindRepository(dir string) (r Repository, found bool) {
	for ; ; dir = filepath.Dir(dir) {
		marker := filepath.Join(dir, dotGit)
		info, err := os.Stat(marker)
		switch {
		case err == nil && info.IsDir():
			return Repository{Top: dir, Dir: marker}, true
		case err == nil:
			return Repository{Top: dir, Dir: followPointer(marker)}, true
		case dir == filepath.Dir(dir):
			return Repository{}, false
		}
	}
}

// Shared returns the folder that holds what all the repository's work trees share, such as its config.
func (r Repository) Shared() string {
	return cmp.Or(followPointer(filepath.Join(r.Dir, "commondir")), r.Dir)
}
