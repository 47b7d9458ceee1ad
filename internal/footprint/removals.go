package footprint

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
)

// A Loss is a file or folder that a call removes or moves away whole, or a folder that it empties.
type Loss struct {
	Path    string // resolved and folded
	Emptied bool   // the folder stays, and so may its hidden entries
}

// Losses returns what the call takes away of what exists.
func (f *Footprint) Losses() []Loss { return f.losses() }

func (f *Footprint) findLosses() (losses []Loss) {
	space := f.machine.Space
	var folders []string
	removedIn := map[string]map[string]bool{}
	for _, file := range f.Files() {
		takesAll := file.Removed() && !file.Partly && file.Include == nil
		if !takesAll || !file.Located() || file.Alternative {
			continue
		}
		name := file.At.Resolved[0]
		folder := path.Dir(name)
		if removedIn[folder] == nil {
			removedIn[folder] = map[string]bool{}
			folders = append(folders, folder)
		}
		removedIn[folder][path.Base(name)] = true

		// Without -r, a folder with anything in it stays. A link to a folder is not that folder.
		_, isLink := space.LocateLink(name)
		kind := space.Kind(name)
		isTree := kind == fspath.Folder && file.Tree && !isLink
		if isTree || kind == fspath.File {
			losses = append(losses, Loss{Path: name})
		}
	}
	for _, folder := range folders {
		if f.empties(folder, removedIn[folder]) {
			losses = append(losses, Loss{Path: folder, Emptied: true})
		}
	}
	return losses
}

// empties reports whether removed holds every name in a folder that "*" stands for.
func (f *Footprint) empties(folder string, removed map[string]bool) bool {
	space := f.machine.Space
	names, _ := space.ReadDir(folder, MaxListing)
	visible := slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") })
	for _, name := range visible {
		if !removed[space.Fold(name)] {
			return false
		}
	}
	if len(visible) != 1 {
		return len(visible) > 1
	}
	// Removing the only file of a new project, or a project that has no neighbour, is not clearing out a folder.
	only := path.Join(folder, space.Fold(visible[0]))
	isProjectRoot := space.InProject(only) && !space.InProject(folder)
	return space.Kind(only) == fspath.Folder && !isProjectRoot
}

// Entries returns the paths in a folder, folded.
func (f *Footprint) Entries(folder string) (entries []string) {
	names, _ := f.machine.Space.ReadDir(folder, MaxListing)
	for _, name := range names {
		entries = append(entries, path.Join(folder, f.machine.Space.Fold(name)))
	}
	return entries
}

// otherPeoplesFolders hold installed packages or git's own files, and nothing that a person wrote.
var otherPeoplesFolders = []string{".git", "node_modules", "vendor", "target", ".venv", "venv", "__pycache__"}

// NearbyFiles returns the files in a folder, down to depth levels of it.
func (f *Footprint) NearbyFiles(folder string, depth int) (found []fspath.Location) {
	if slices.Contains(otherPeoplesFolders, path.Base(folder)) {
		return nil
	}
	space := f.machine.Space
	for _, name := range f.Entries(folder) {
		_, isLink := space.LocateLink(name)
		switch {
		case isLink:
		case space.Kind(name) != fspath.Folder:
			found = append(found, fspath.Location{Written: name, Resolved: []string{name}})
		case depth > 1:
			found = append(found, f.NearbyFiles(name, depth-1)...)
		}
	}
	return found
}
