package policy

import (
	"iter"
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/shell"
)

// An inner is a path that a call reaches by touching a folder above it.
type inner struct {
	at   fspath.Location
	name string // the name whose exclusion would leave it out
}

// within yields the paths under a folder that the rule may object to. They come
// from the rule's patterns and the call's filters, never from walking the folder.
func (p pathRule) within(space *fspath.Space, t touch) iter.Seq[inner] {
	return func(yield func(inner) bool) {
		if !t.Tree || t.Access&p.access&^shell.List == 0 || space.Kind(t.Path) == File {
			return
		}
		tr := p.treeOf(space, t)
		var found []inner
		for _, name := range tr.singledOut(t.Include) {
			found = append(found, inner{space.Locate(name), path.Base(name)})
		}
		for _, e := range slices.Concat(p.deny.entries, p.ask.entries, p.allow.exceptions) {
			for i := range e.pattern {
				if pattern := &e.pattern[i]; !pattern.Floats() {
					found = append(found, tr.reach(pattern)...)
				}
			}
		}
		for _, in := range found {
			if way := tr.way(in.at.Written); way != "" && !tr.excludes(way) && !yield(in) {
				return
			}
		}
	}
}

// filterSpares reports whether a command takes in only files that the rule
// passes, in a folder that it objects to, as with *.pub in ~/.ssh.
func (p pathRule) filterSpares(space *fspath.Space, t touch) bool {
	if !t.Tree || t.Include == nil || space.Kind(t.Path) != Folder {
		return false
	}
	tr := p.treeOf(space, t)
	found := tr.peek(tr.root, tr.root)
	return found != nil && !slices.ContainsFunc(found, func(name string) bool {
		o, _ := p.answer(space, space.Locate(name))
		return !o.effect.Passes()
	})
}

func (p pathRule) treeOf(space *fspath.Space, t touch) tree {
	return tree{space: space, root: t.at.Resolved[0], writes: t.Access&p.access&shell.Write != 0, filter: newFilter(space, t.File)}
}

// A tree is a folder as one command goes through it.
type tree struct {
	filter
	space  *fspath.Space
	root   string
	writes bool
}

// singledOut returns the files that filters ask for by name, as --include=.env does.
func (t tree) singledOut(globs []string) (found []string) {
	for _, g := range globs {
		alternatives, _ := glob.Alternatives(g)
		for _, alternative := range alternatives {
			if name := strings.ReplaceAll(path.Base(alternative), "*", ""); strings.Trim(name, ".") != "" {
				found = append(found, path.Join(t.root, name))
			} else if !strings.HasPrefix(path.Base(alternative), ".") {
				return nil // like no filter at all
			}
		}
	}
	if len(globs) > 0 {
		present, _ := t.named(t.root, t.includes)
		found = append(found, present...)
	}
	return found
}

// named returns the paths in one folder whose names are wanted.
func (t tree) named(dir string, wanted func(name string) bool) (found []string, ok bool) {
	names, ok := t.space.ReadDir(dir, maxListing)
	for _, name := range names {
		if name = t.space.Fold(name); wanted(name) {
			found = append(found, path.Join(dir, name))
		}
	}
	return found, ok
}

// maxPeek bounds the names that are read in a protected folder to see whether
// a filter can match there. Past it, the filter is taken to match.
const maxPeek = 500

// reach returns what the command would touch of an anchored pattern.
func (t tree) reach(p *fspath.Pattern) (found []inner) {
	start, rest, ok := t.space.Below(p, t.root)
	mustExist := !t.writes || t.include != nil
	if !ok || mustExist && t.space.Kind(start) == Missing {
		return nil
	}
	places := []string{path.Join(start, rest.String())}
	if len(rest) > 0 && !rest.Floats() && mustExist {
		// A pattern such as ~/.claude.json* is about a few names in its folder, if any.
		if present, ok := t.named(start, rest[:1].Match); ok && len(rest) == 1 {
			places = present
		} else if ok && len(present) == 0 {
			return nil
		}
	}
	for _, place := range places {
		from := place
		if t.space.Kind(place) == Missing {
			from = start
		}
		for _, name := range t.peek(from, place) {
			found = append(found, inner{t.space.Locate(name), path.Base(from)})
		}
	}
	return found
}

// peek returns the paths at or under from that the filter takes in, or whole if it takes all or may.
func (t tree) peek(from, whole string) (found []string) {
	if t.include == nil || t.includes(t.way(from)) {
		return []string{whole}
	}
	budget := maxPeek
	for todo := []string{from}; len(todo) > 0; todo = todo[1:] {
		if t.space.Kind(todo[0]) != Folder || t.excludes(t.way(todo[0])) {
			continue
		}
		names, ok := t.space.ReadDir(todo[0], budget)
		if budget -= len(names); !ok {
			return []string{whole}
		}
		for _, name := range names {
			if name = path.Join(todo[0], t.space.Fold(name)); t.includes(t.way(name)) {
				found = append(found, name)
			} else {
				todo = append(todo, name)
			}
		}
	}
	return found
}

// way returns the part of a path that is below the tree's folder.
func (t tree) way(name string) string {
	rest, _ := fspath.Inside(t.root, name)
	return rest
}

// A filter narrows a tree. Its globs match at any depth, and hold what is under a match.
type filter struct {
	include, exclude []glob.Path
	skipHidden       bool
}

func newFilter(space *fspath.Space, f shell.File) filter {
	exclude, _ := compileFilters(space, f.Exclude)
	include, ok := compileFilters(space, f.Include)
	if !ok {
		include = nil // a filter that cannot be read narrows nothing
	}
	return filter{include, exclude, f.SkipHidden}
}

func compileFilters(space *fspath.Space, globs []string) (paths []glob.Path, ok bool) {
	ok = true
	for _, g := range globs {
		// "./x", "*/x/*" and "x/**" are the usual spellings of the folder x.
		g = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(space.Fold(g), "./"), "*/"), "/*")
		p, err := glob.CompilePath("**/" + g)
		if err != nil || g == "" {
			ok = false
			continue
		}
		paths = append(paths, p)
	}
	return paths, ok
}

func (t tree) includes(way string) bool {
	return slices.ContainsFunc(t.include, func(p glob.Path) bool {
		// A glob with folders in it may start above the tree, at the working folder.
		hasFolders := len(p) > 2 && !p[1:].Floats()
		return p.Holds(way) || hasFolders && p.Holds(path.Join(t.root, way)[1:])
	})
}

func (t tree) excludes(way string) bool {
	return t.hides(way) || slices.ContainsFunc(t.exclude, func(p glob.Path) bool { return p.Holds(way) })
}

// hides reports whether a search that skips hidden names passes way by. It still
// shows a hidden file that a filter asks for, but enters no hidden folder for it.
func (t tree) hides(way string) bool {
	folder, name := path.Split("/" + way)
	return t.skipHidden && (strings.Contains(folder, "/.") || strings.HasPrefix(name, ".") && !t.includes(way))
}
