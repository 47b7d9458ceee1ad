package diff

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/store/files"
	"hookpin/internal/store/git"
)

// These bound one file, of which a vendored binary is the largest, and all that is read of one side.
const (
	maxFileMiB = 64
	maxSideMiB = 512
)

// A side is the repository's files before the change, or after it.
type side struct {
	when     string // for messages
	entries  git.Entries
	load     func(name string) ([]byte, error) // for a name that read has checked
	loaded   int
	reported map[string]bool          // the files that were found broken
	roots    map[string]string        // what rootOf has found
	servers  map[string]claude.Config // what readServers has found
}

func newSide(when string, entries git.Entries) *side {
	return &side{
		when: when, entries: entries,
		reported: map[string]bool{}, roots: map[string]string{}, servers: map[string]claude.Config{},
	}
}

func commitSide(r git.Revision) (*side, error) {
	entries, err := r.Entries()
	s := newSide("before the change", entries)
	s.load = func(name string) ([]byte, error) {
		entry, found := entries[name]
		if !found {
			return nil, fs.ErrNotExist // the commit has a file in the place of its folder
		}
		data, err := r.ReadObject(entry.Object, name, maxFileMiB<<20)
		if files.Missing(err) { // which must not pass for a file that the commit never had
			return nil, fmt.Errorf("the repository lacks the content of %s", name)
		}
		return data, err
	}
	return s, err
}

func workTreeSide(r git.Revision) (*side, error) {
	entries, err := r.WorkTreeEntries()
	s := newSide("after the change", entries)
	s.load = func(name string) ([]byte, error) {
		// The entries do not show a link that git has not been told of.
		for _, part := range git.Parts(name) {
			info, err := os.Lstat(filepath.Join(r.Root, part))
			if err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
				return nil, git.LinkError(part)
			}
		}
		return files.Read(filepath.Join(r.Root, name), maxFileMiB<<20)
	}
	return s, err
}

func (s *side) lists(name string) bool {
	_, found := s.entries[name]
	return found
}

// read returns a file's content, which is not nil. No part of its name may be a link or a submodule.
func (s *side) read(name string) ([]byte, error) {
	if err := s.entries.CheckNoLinks(name); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(git.Parts(name), s.lists) {
		return nil, fs.ErrNotExist
	}
	if s.loaded > maxSideMiB<<20 {
		return nil, fmt.Errorf("the guard's files are too large together: the limit is %d MiB", maxSideMiB)
	}
	data, err := s.load(name)
	s.loaded += len(data)
	if err != nil {
		return nil, err
	}
	return append([]byte{}, data...), nil
}
