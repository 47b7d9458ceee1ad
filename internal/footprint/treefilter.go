package footprint

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/shell"
)

// A filter narrows a tree, as --include and --exclude do. Its globs match at
// any depth, and hold what is under a match.
type filter struct {
	written          []string // the globs to include, as the call spells them
	include, exclude []glob.Path
	skipHidden       bool
}

func newFilter(space *fspath.Space, file shell.File) filter {
	exclude, _ := compileFilters(space, file.Exclude) // one that cannot be read excludes nothing
	include, allRead := compileFilters(space, file.Include)
	if !allRead {
		include = nil // the unread one could take in anything
	}
	return filter{written: file.Include, include: include, exclude: exclude, skipHidden: file.SkipHidden}
}

func compileFilters(space *fspath.Space, globs []string) (paths []glob.Path, allRead bool) {
	for _, written := range globs {
		name := shell.NormalizeFilter(space.Fold(written))
		if p, err := glob.CompilePath("**/" + name); err == nil && name != "" {
			paths = append(paths, p)
		}
	}
	return paths, len(paths) == len(globs)
}

// includes reports whether a filter asks for the path that way leads to from the tree's folder.
func (t Tree) includes(way string) bool {
	return slices.ContainsFunc(t.filter.include, func(p glob.Path) bool {
		if p.Holds(way) {
			return true
		}
		// A glob with folders in it may start above the tree, at the working folder.
		written := p[1:] // without the "**" that compileFilters put first
		hasFolders := len(written) > 1 && !written.Floats()
		return hasFolders && p.Holds(strings.TrimPrefix(path.Join(t.root, way), "/"))
	})
}

func (t Tree) excludes(way string) bool {
	return t.hides(way) || slices.ContainsFunc(t.filter.exclude, func(p glob.Path) bool { return p.Holds(way) })
}

// hides reports whether a search that skips hidden names passes way by. It still
// shows a hidden file that a filter asks for, but enters no hidden folder for it.
func (t Tree) hides(way string) bool {
	if !t.filter.skipHidden {
		return false
	}
	folder, name := path.Split("/" + way)
	if strings.Contains(folder, "/.") {
		return true
	}
	return strings.HasPrefix(name, ".") && !t.includes(way)
}
