package footprint

import (
	"path"
	"slices"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
)

// NearDepth is how far down a whole tree is searched for credentials, as in apps/web/config/.env.
const NearDepth = 4

// maxNearby bounds the names that such a search looks at, so that it ends well before the hook's time is up.
// It is no more than one listing may have, so a folder that is listed only in part ends the search too.
const maxNearby = shell.MaxListing

// NearbyFiles returns the files in a folder, down to depth levels of it, but not those of packages.
// Past maxNearby it returns those found so far.
func (f *Footprint) NearbyFiles(folder string, depth int) []fspath.Location {
	found, _ := Tree{space: f.machine.Space, root: folder}.NearbyFiles(depth)
	return found
}

// NearbyFiles returns the files that the command takes in, down to depth levels of the tree, but not those of packages.
// It goes level by level, and reports whether it got to the end within maxNearby.
func (t Tree) NearbyFiles(depth int) (found []fspath.Location, finished bool) {
	budget := maxNearby
	for level := []string{t.root}; depth > 0; depth-- {
		var next []string
		for _, dir := range slices.DeleteFunc(level, holdsNothingOwn) {
			entries, _ := t.entries(dir, anyName)
			budget -= len(entries)
			if budget < 0 {
				return found, false
			}
			for _, name := range entries {
				_, isLink := t.space.LocateLink(name)
				switch {
				case isLink || t.excludes(t.wayTo(name)):
				case t.space.Kind(name) == fspath.Folder:
					next = append(next, name)
				case t.takes(name):
					found = append(found, fspath.Location{Written: name, Resolved: []string{name}})
				}
			}
		}
		level = next
	}
	return found, true
}

// holdsNothingOwn reports whether a folder is git's, or holds installed packages.
func holdsNothingOwn(dir string) bool {
	name := path.Base(dir)
	return name == ".git" || slices.Contains(packageFolders, name)
}
