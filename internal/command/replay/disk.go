package replay

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/policy"
)

// A pastDisk is today's disk, with the folders put back that a session shows to have been there.
type pastDisk struct {
	today    policy.FS
	standIns map[string]string // for a checkout that is gone, the one whose files stand in for its own
	folders  map[string]string // by key, the last name of each that was there, whatever it held
	gitFiles map[string]bool   // by key, the .git of each linked work tree, which is a file
	notYet   map[string]bool   // by key, what the current call is about to create
}

func newPastDisk(today policy.FS) *pastDisk {
	return &pastDisk{
		today:    newTodaysDisk(today),
		standIns: map[string]string{},
		folders:  map[string]string{},
		gitFiles: map[string]bool{},
		notYet:   map[string]bool{},
	}
}

// slashed returns a transcript's path with forward slashes, also where a transcript from Windows is replayed on Linux.
func slashed(name string) string {
	if fspath.HasDrive(name) {
		name = strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], `\`, "/")
	}
	return name
}

// key returns one spelling of a path. For a session on macOS or Windows, the policy asks in any letter case.
func key(name string) string { return strings.ToLower(path.Clean(slashed(name))) }

func isInside(dir, name string) bool {
	_, inside := fspath.Inside(dir, name)
	return inside
}

func (d *pastDisk) isGone(name string) bool {
	kind, _ := d.today.Lstat(name)
	return kind == policy.Missing
}

// addFolder notes that dir was there, and so were the folders above it.
func (d *pastDisk) addFolder(dir string) {
	for ; d.folders[key(dir)] == ""; dir = path.Dir(dir) {
		d.folders[key(dir)] = path.Base(dir)
	}
}

// todays returns where to look today for what was at name.
func (d *pastDisk) todays(name string) string {
	name = slashed(name)
	nearest := ""
	for checkout := range d.standIns {
		holdsName := len(checkout) <= len(name) && isInside(key(checkout), key(name))
		if holdsName && len(checkout) > len(nearest) {
			nearest = checkout
		}
	}
	if nearest == "" {
		return name
	}
	return d.standIns[nearest] + name[len(nearest):]
}

func (d *pastDisk) Lstat(name string) (policy.FileKind, string) {
	k := key(name)
	if d.notYet[k] {
		return policy.Missing, ""
	}
	if d.gitFiles[k] {
		return policy.File, ""
	}
	kind, target := d.today.Lstat(d.todays(name))
	if kind == policy.Missing && d.folders[k] != "" {
		return policy.Folder, ""
	}
	return kind, target
}

func (d *pastDisk) ReadDir(name string, limit int) ([]string, bool) {
	names, ok := d.today.ReadDir(d.todays(name), limit)
	dir := key(name)
	if d.folders[dir] == "" {
		return names, ok
	}
	for folder, base := range d.folders {
		if path.Dir(folder) == dir && folder != dir && !slices.Contains(names, base) {
			names = append(names, base)
		}
	}
	slices.Sort(names)
	return names, ok || d.isGone(d.todays(name))
}

func (d *pastDisk) ReadFile(name string) string { return d.today.ReadFile(d.todays(name)) }

// spaceDisk is a pastDisk in the types of the fspath package.
type spaceDisk struct{ *pastDisk }

func (d spaceDisk) Lstat(name string) (fspath.Kind, string) {
	kind, target := d.pastDisk.Lstat(name)
	return fspath.Kind(kind), target
}
