package footprint

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
)

// A Loss is a file or folder that a call removes or moves away whole, or a folder that it empties.
type Loss struct {
	Path string // resolved and folded
	// Shallow is set if the folder need not be searched for an entry such as .git. That entry would
	// stay, move with the folder within the project, or be fetched or built again.
	Shallow bool
	Emptied bool // the folder itself stays
}

// Losses returns what the call takes away of what exists.
func (f *Footprint) Losses() []Loss { return f.losses() }

// LossesAmong is Losses for some files, such as those that a rule's args name.
func (f *Footprint) LossesAmong(files []File) (losses []Loss) {
	var folders []string
	removedIn := map[string]map[string]bool{}
	for _, file := range files {
		if !file.Removed() || !file.Located() || file.Alternative {
			continue
		}
		if file.Partly || file.Include != nil {
			losses = append(losses, f.singledOut(file)...)
			continue
		}
		name := file.At.Resolved[0]
		target, isMoved := f.MovedTo(file)
		staysInProject := isMoved && f.machine.Space.InProject(target.Resolved[0])
		if f.goesWhole(file) {
			losses = append(losses, Loss{Path: name, Shallow: staysInProject || f.IsGenerated(name)})
		}
		folder := path.Dir(name)
		if staysInProject && f.machine.Space.InProject(folder) {
			continue // as in "mv *.py src/"
		}
		if removedIn[folder] == nil {
			removedIn[folder] = map[string]bool{}
			folders = append(folders, folder)
		}
		removedIn[folder][path.Base(name)] = true
	}
	for _, folder := range folders {
		if f.empties(folder, removedIn[folder]) {
			losses = append(losses, Loss{Path: folder, Shallow: true, Emptied: true})
		}
	}
	return losses
}

// goesWhole is false for what does not exist, for a folder without -r, and for a link to a folder.
func (f *Footprint) goesWhole(file File) bool {
	name := file.At.Resolved[0]
	kind := f.machine.Space.Kind(name)
	if kind != fspath.Folder {
		return kind == fspath.File
	}
	_, isLink := f.machine.Space.LocateLink(name)
	return file.Tree && !isLink
}

// singledOut returns the folder's own entries that a filter names, as "find . -name .git" does.
func (f *Footprint) singledOut(folder File) (losses []Loss) {
	tree, isTree := f.TreeOf(folder, shell.Write)
	if !isTree || tree.filter.include == nil {
		return nil
	}
	for _, name := range f.Entries(tree.root) {
		if tree.takes(name) {
			losses = append(losses, Loss{Path: name, Shallow: true})
		}
	}
	return losses
}

// empties reports whether removed holds every name in a folder that "*" stands for.
func (f *Footprint) empties(folder string, removed map[string]bool) bool {
	space := f.machine.Space
	names, _ := space.ReadDir(folder, shell.MaxListing)
	visible := slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") })
	for _, name := range visible {
		if !removed[space.Fold(name)] {
			return false
		}
	}
	if len(visible) != 1 {
		return len(visible) > 1
	}
	// Removing a single thing is not clearing out a folder, unless it is all of the project's work, such as src.
	only := path.Join(folder, space.Fold(visible[0]))
	return space.InProject(folder) && space.Kind(only) == fspath.Folder
}

// Entries returns the paths in a folder, folded.
func (f *Footprint) Entries(folder string) []string {
	entries, _ := Tree{space: f.machine.Space}.entries(folder, anyName)
	return entries
}

var (
	// packageFolders hold installed packages, and nothing that a person wrote.
	packageFolders = []string{"node_modules", "vendor", "deps", ".venv", "venv", ".terraform", "__pycache__"}
	buildFolders   = []string{"build", "dist", "out", "target", ".next", ".output", ".cache"}
)

// IsGenerated reports whether a path of the project lies in a folder that is fetched or built.
func (f *Footprint) IsGenerated(name string) bool {
	inside, inProject := strings.CutPrefix(f.machine.Space.Short(name), "./")
	segments := strings.Split(inside, "/")
	isFetchedOrBuilt := hasAny(segments, packageFolders) || hasAny(segments, buildFolders)
	return inProject && isFetchedOrBuilt
}
