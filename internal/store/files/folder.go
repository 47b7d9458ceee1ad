package files

import (
	"os"
	"path/filepath"
	"time"
)

// Inside reports whether path is dir or lies below it, and returns the rest of path, which is "." for dir itself.
// It compares native paths by segment, and does not resolve links.
func Inside(dir, path string) (rest string, ok bool) {
	rest, err := filepath.Rel(dir, path)
	if err != nil || !filepath.IsLocal(rest) {
		return "", false
	}
	return rest, true
}

// Sweep removes the files and folders in dir that were last changed before cutoff, but for those that inUse,
// which may be nil, reports. What cannot be removed is left for the next sweep.
func Sweep(dir string, cutoff time.Time, inUse func(path string) bool) {
	entries, _ := os.ReadDir(dir) // a missing folder has nothing to remove
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !info.ModTime().Before(cutoff) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if inUse == nil || !inUse(path) {
			_ = os.RemoveAll(path)
		}
	}
}
