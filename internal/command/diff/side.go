package diff

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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
	entries  map[string]entry
	load     func(name string) ([]byte, error) // for a name that read has checked
	loaded   int
	reported map[string]bool          // the files that were found broken
	roots    map[string]string        // what rootOf has found
	servers  map[string]claude.Config // what readServers has found
}

// An entry is what git knows of a file. A file that it does not track has none of it.
type entry struct {
	mode, object string
	size         int64
}

const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// listEntries runs a git command that prints "FIELDS\tNAME\0", or "NAME\0" if parse is nil, for each file.
func listEntries(r git.Revision, entries map[string]entry, parse func([]string) entry, args ...string) error {
	out, err := r.Git("", args...)
	for record := range strings.FieldsFuncSeq(out, func(c rune) bool { return c == 0 }) {
		if parse == nil {
			entries[record] = entry{}
			continue
		}
		fields, name, _ := strings.Cut(record, "\t")
		entries[name] = parse(strings.Fields(fields))
	}
	return err
}

func commitSide(r git.Revision) (*side, error) {
	s := newSide("before the change")
	s.load = func(name string) ([]byte, error) {
		if s.entries[name].size > maxFileMiB<<20 {
			return nil, fmt.Errorf("%s is too large: the limit is %d MiB", name, maxFileMiB)
		}
		content, err := r.Git("", "cat-file", "blob", s.entries[name].object)
		return []byte(content), err
	}
	parse := func(fields []string) entry { // mode, type, object, size
		size, _ := strconv.ParseInt(fields[3], 10, 64) // a submodule has none
		return entry{mode: fields[0], object: fields[2], size: size}
	}
	return s, listEntries(r, s.entries, parse, "ls-tree", "-r", "-z", "--long", r.Commit)
}

// workTreeSide holds the files that a commit of everything would: those that git tracks or does not ignore.
// Neither command that lists them looks at a file's content, for which git could run a filter.
func workTreeSide(r git.Revision) (*side, error) {
	s := newSide("after the change")
	s.load = func(name string) ([]byte, error) {
		for part := name; part != "."; part = path.Dir(part) {
			info, err := os.Lstat(filepath.Join(r.Root, part))
			if err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
				return nil, isLink(part)
			}
		}
		return files.Read(filepath.Join(r.Root, name), maxFileMiB<<20)
	}
	if err := listEntries(r, s.entries, nil, "ls-files", "-z", "--others", "--exclude-standard"); err != nil {
		return nil, err
	}
	parse := func(fields []string) entry { return entry{mode: fields[0]} }
	return s, listEntries(r, s.entries, parse, "ls-files", "-z", "--stage")
}

func isLink(name string) error { return fmt.Errorf("%s is a link, which is not followed", name) }

func (s *side) names() []string { return slices.Collect(maps.Keys(s.entries)) }

// read returns a file's content, which is not nil. No part of its name may be a link or a submodule.
func (s *side) read(name string) ([]byte, error) {
	isListed := false
	for part := name; part != "."; part = path.Dir(part) {
		e, found := s.entries[part]
		switch {
		case e.mode == linkMode:
			return nil, isLink(part)
		case e.mode == submoduleMode:
			return nil, fmt.Errorf("%s is a submodule, whose files the commit does not hold", part)
		case found && part != name && e.object != "":
			return nil, fs.ErrNotExist // the commit has a file in the place of the folder
		}
		isListed = isListed || found
	}
	if !isListed {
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

func newSide(when string) *side {
	return &side{
		when: when, entries: map[string]entry{},
		reported: map[string]bool{}, roots: map[string]string{}, servers: map[string]claude.Config{},
	}
}
