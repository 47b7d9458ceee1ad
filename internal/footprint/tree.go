package footprint

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/shell"
)

// A Tree is a folder as one command goes through it, as grep -r or rm -r does.
//
// What the command would reach is worked out from the patterns that a rule cares
// about, and from the command's own filters. Only NearbyFiles walks it.
type Tree struct {
	space   *fspath.Space
	root    string
	creates bool   // so it counts even for a protected file that does not exist yet
	origin  string // the file or folder of which it becomes a copy, if all that is in that is known
	filter  filter
}

// An Inner is a path that a call reaches by touching a folder above it.
type Inner struct {
	At   fspath.Location
	Name string // the name whose exclusion would leave it out
}

// TreeOf returns the tree under file, if the call touches what is in it in one of these ways.
func (f *Footprint) TreeOf(file File, access shell.Access) (Tree, bool) {
	space := f.machine.Space
	if !file.Tree || !file.Does(access) || !file.Located() || space.Kind(file.Path) == fspath.File {
		return Tree{}, false
	}
	return Tree{
		space:   space,
		root:    file.At.Resolved[0],
		creates: file.Does(access&shell.Write) && !file.Removed(),
		origin:  f.originOf(file),
		filter:  newFilter(space, file.File),
	}, true
}

// ThroughLink returns file as a tree if it may be a link that the call makes, replaces or removes.
// That leaves the link's target alone, but changes what every path through the link leads to.
func (f *Footprint) ThroughLink(file File) File {
	if !file.Entry || !file.Located() {
		return file
	}
	space := f.machine.Space
	if _, isLink := space.LocateLink(file.Path); isLink || space.Kind(file.Path) == fspath.Missing {
		file.Tree = true
	}
	return file
}

// Reaches returns the paths in the tree that a filter asks for by name, or that one of the patterns names.
// A pattern for a name at any depth counts only through a filter, or in the folder that it starts with.
func (t Tree) Reaches(patterns []*fspath.Pattern) []Inner {
	var found []Inner
	for _, name := range t.askedFor() {
		found = append(found, Inner{t.space.Locate(name), path.Base(name)})
	}
	for _, p := range patterns {
		found = append(found, t.reach(p)...)
	}
	return slices.DeleteFunc(found, func(inner Inner) bool {
		way := t.wayTo(inner.At.Written)
		return way == "" || t.excludes(way)
	})
}

// Filtered returns the paths that the command's filters take in. It returns
// nothing if there is no filter, and the folder itself if it is too large to tell.
func (t Tree) Filtered() []string {
	if t.filter.written == nil || t.space.Kind(t.root) != fspath.Folder {
		return nil
	}
	return t.peek(t.root, t.root)
}

// askedFor returns the files that filters ask for by name, as --include=.env does.
func (t Tree) askedFor() (found []string) {
	for _, written := range t.filter.written {
		alternatives, _ := glob.Alternatives(written) // a glob that cannot be read names no file
		for _, alternative := range alternatives {
			base := path.Base(alternative)
			name := strings.ReplaceAll(base, "*", "")
			switch {
			case strings.Trim(name, ".") != "":
				found = append(found, path.Join(t.root, name))
			case !strings.HasPrefix(base, "."):
				return nil // "*" or "*.*" is like no filter at all
			}
		}
	}
	if len(t.filter.written) > 0 {
		present, _ := t.entries(t.root, t.includes)
		found = append(found, present...)
	}
	return found
}

// entries returns the paths in one folder whose names are wanted, and whether the folder could be listed.
func (t Tree) entries(dir string, wanted func(name string) bool) (found []string, listed bool) {
	names, listed := t.space.ReadDir(dir, shell.MaxListing)
	for _, name := range names {
		if folded := t.space.Fold(name); wanted(folded) {
			found = append(found, path.Join(dir, folded))
		}
	}
	return found, listed
}

func anyName(string) bool { return true }

// reach returns what the command would touch of a pattern.
func (t Tree) reach(p *fspath.Pattern) (found []Inner) {
	start := t.root
	wildcards, ok := p.Under(t.root)
	if !p.Floats() {
		start, wildcards, ok = t.space.Below(p, t.root)
	}
	if !ok {
		return nil
	}
	for _, place := range t.places(start, wildcards) {
		from := place
		// A file that was listed and has vanished since, as in /proc, is no reason to search all of start.
		wasListed := t.filter.include != nil && place != path.Join(start, wildcards.String())
		if !wasListed && t.space.Kind(place) == fspath.Missing {
			from = start
		}
		for _, name := range t.peek(from, place) {
			found = append(found, Inner{t.space.Locate(name), path.Base(from)})
		}
	}
	return found
}

// places returns what a pattern stands for in the tree: the files that it
// matches where those are easily listed, and otherwise its own spelling.
func (t Tree) places(start string, wildcards glob.Path) []string {
	spelledOut := []string{path.Join(start, wildcards.String())}
	mayCreate := t.creates && t.filter.include == nil
	switch {
	case mayCreate && t.origin != "":
		return t.placesCopied(start, wildcards)
	case mayCreate:
		return spelledOut
	case t.space.Kind(start) == fspath.Missing:
		return nil
	case len(wildcards) == 0 || wildcards.Floats():
		return spelledOut
	}
	// A pattern such as ~/.claude.json* or /proc/*/environ is about a few files, if any.
	present := []string{start}
	for i := range wildcards {
		var next []string
		for _, dir := range present {
			if t.space.Kind(dir) != fspath.Folder {
				continue
			}
			matches, listed := t.entries(dir, wildcards[i:i+1].Match)
			cannotList := !listed && dir == start
			if cannotList || len(next) > shell.MaxListing || wildcards[i:].Floats() {
				return spelledOut
			}
			next = append(next, matches...)
		}
		present = next
		if t.filter.include == nil && len(present) > 0 && i < len(wildcards)-1 {
			return spelledOut // one place says it all, where no filter has to be tried on each
		}
	}
	return present
}

// placesCopied is places for a copy, which creates only what its origin has.
func (t Tree) placesCopied(start string, wildcards glob.Path) (copied []string) {
	origin := Tree{space: t.space, root: t.origin}
	for _, place := range origin.places(path.Join(t.origin, t.wayTo(start)), wildcards) {
		copied = append(copied, path.Join(t.root, origin.wayTo(place)))
	}
	return copied
}

// maxPeek bounds the names that are read in a protected folder to see whether
// a filter can match there. Past it, the filter is taken to match.
const maxPeek = 500

// peek returns the paths at or under from that the filter takes in. If it takes all, or may, that is whole.
func (t Tree) peek(from, whole string) (found []string) {
	if t.filter.include == nil || t.includes(t.wayTo(from)) {
		return []string{whole}
	}
	budget := maxPeek
	for todo := []string{from}; len(todo) > 0; todo = todo[1:] {
		dir := todo[0]
		if t.space.Kind(dir) != fspath.Folder || t.excludes(t.wayTo(dir)) {
			continue
		}
		names, listed := t.space.ReadDir(dir, budget)
		if !listed {
			return []string{whole}
		}
		budget -= len(names)
		for _, name := range names {
			entry := path.Join(dir, t.space.Fold(name))
			if t.includes(t.wayTo(entry)) {
				found = append(found, entry)
			} else {
				todo = append(todo, entry)
			}
		}
	}
	return found
}

// wayTo returns the part of a path that is below the tree's folder.
func (t Tree) wayTo(name string) string {
	rest, _ := fspath.Inside(t.root, name)
	return rest
}

// takes reports whether the command takes in a path of the tree.
func (t Tree) takes(name string) bool {
	way := t.wayTo(name)
	if t.filter.include != nil && !t.includes(way) {
		return false
	}
	return !t.excludes(way)
}
