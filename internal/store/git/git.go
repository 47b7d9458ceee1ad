// Package git tells whether git tracks a file, makes git ignore one, and reads the files of a commit.
//
// Only a Revision runs git, for "hookpin diff" and "hookpin run". All else reads the repository's own files, since the
// hook uses it: a project can set PATH, and a repository's settings can name programs for git to run.
package git

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// maxSettings bounds a repository's config and its list of files to ignore.
const maxSettings = 16 << 20

// Tracks reports whether git tracks the file at path, a link on the way to it, or the file that it leads to.
// An error means that the file is in a repository whose index cannot be read.
func Tracks(path string) (bool, error) {
	for _, spelling := range spellings(path) {
		repository, found := machine.FindRepository(filepath.Dir(spelling))
		if !found {
			continue
		}
		name, _ := files.Inside(repository.Top, spelling)
		tracked, err := indexHas(repository, filepath.ToSlash(name))
		if tracked || err != nil {
			return tracked, err
		}
	}
	return false, nil
}

// Stamp changes whenever the answer of Tracks may have. It opens no index.
func Stamp(path string) string {
	var stamp []byte
	for _, spelling := range spellings(path) {
		repository, _ := machine.FindRepository(filepath.Dir(spelling))
		stamp = fmt.Appendln(stamp, spelling, repository.Dir)
		if repository.Dir == "" {
			continue
		}
		stamp = fmt.Appendln(stamp, files.Stamp(filepath.Join(repository.Dir, indexName)))
	}
	return string(stamp)
}

// spellings returns path as it is, with the links among its folders resolved, and with all links resolved.
func spellings(path string) []string {
	all := []string{path}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		all = append(all, filepath.Join(folder, filepath.Base(path)))
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		all = append(all, resolved)
	}
	return slices.Compact(all)
}

// Exclude returns the edit of info/exclude, a .gitignore that is never committed, that makes the repository around
// dir ignore patterns in all its work trees. It returns nil if they are there already, or dir is in no repository.
func Exclude(dir string, patterns ...string) (*files.Edit, error) {
	repository, _ := machine.FindRepository(dir)
	if repository.Dir == "" {
		return nil, nil
	}
	path := filepath.Join(repository.Shared(), "info", "exclude")
	before, err := files.Read(path, maxSettings)
	if err != nil && !files.Missing(err) {
		return nil, err
	}
	missing := slices.Clone(patterns)
	for line := range strings.Lines(string(before)) {
		missing = slices.DeleteFunc(missing, func(pattern string) bool { return pattern == strings.TrimSpace(line) })
	}
	if len(missing) == 0 {
		return nil, nil
	}
	added := strings.Join(missing, "\n") + "\n"
	if len(before) > 0 && !bytes.HasSuffix(before, []byte("\n")) {
		added = "\n" + added
	}
	return &files.Edit{Path: path, Before: before, After: slices.Concat(before, []byte(added))}, nil
}
