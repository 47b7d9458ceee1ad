package relay

import (
	"os"
	"time"

	"hookpin/internal/store/files"
	"hookpin/policy"
)

// clockStep is the coarsest step of a file system's clock. Two writes within it can leave the same stamp.
const clockStep = 2 * time.Second

// A fileCache is a policy.FS that reads a file or folder again only if it may have changed.
// The output rules look for .env files on every call.
type fileCache struct {
	policy.FS
	texts    cache[string]
	listings cache[folderListing]
}

type folderListing struct {
	names []string
	whole bool
}

func (c *fileCache) ReadFile(path string) string {
	return c.texts.get(path, func() string { return c.FS.ReadFile(path) })
}

func (c *fileCache) ReadDir(path string, limit int) (names []string, ok bool) {
	l := c.listings.get(path, func() (l folderListing) {
		l.names, l.whole = c.FS.ReadDir(path, limit)
		return l
	})
	return l.names, l.whole && len(l.names) <= limit
}

// A cache holds what was read of each path.
type cache[T any] struct{ byPath map[string]cached[T] }

type cached[T any] struct {
	value T
	stamp string
}

func (c *cache[T]) get(path string, read func() T) T {
	stamp := files.Stamp(path)
	if entry, isKnown := c.byPath[path]; isKnown && entry.stamp == stamp {
		return entry.value
	}
	info, err := os.Stat(path)
	isSettled := err == nil && time.Since(info.ModTime()) > clockStep
	value := read()
	if c.byPath == nil {
		c.byPath = map[string]cached[T]{}
	}
	if isSettled {
		c.byPath[path] = cached[T]{value, stamp}
	}
	return value
}
