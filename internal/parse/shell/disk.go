package shell

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
)

// MaxListing is how many names of one folder are looked at.
const MaxListing = 100_000

// maxLinks is how many links are followed in one path.
const maxLinks = 40

// disk is what the script has done to the file system so far, by clean path.
// Unlike a variable, it is not undone at the end of a branch.
type disk struct {
	contents map[string]value    // of the files that it wrote
	stored   map[string]*origin  // all that it has put into each file, even if that was overwritten later
	links    map[string]string   // the targets of the links that it made
	folders  map[string]bool     // true once it made the folder, false once it removed it
	listings map[string][]string // the real folders that have been read
	earned   int                 // the steps that their names have added to the budget
}

func newDisk() disk {
	return disk{
		contents: map[string]value{},
		stored:   map[string]*origin{},
		links:    map[string]string{},
		folders:  map[string]bool{},
		listings: map[string][]string{},
	}
}

// cwd returns the working folder, which may have holes.
func (a *analyzer) cwd() string {
	if a.isSet(keyFallbackCwd) {
		if b := a.pick(keyFallbackCwd); b != nil {
			return b.first().text
		}
	}
	return a.pick(keyCwd).first().text
}

// enter makes to the working folder, and returns its absolute path. The shell's
// own cd is logical: it drops x/.. without looking at whether x is a link.
func (a *analyzer) enter(to value, logical bool) string {
	dir := a.absolute(to.text)
	if to.text == hole && len(to.found) == 1 {
		dir = to.found[0].Path + "/" + hole
	}
	if logical && !strings.HasPrefix(dir, hole) {
		dir = path.Clean(dir)
	}
	a.spendOn(dir)
	if _, inside := fspath.Inside(a.env.Cwd, path.Clean(dir)); !inside {
		a.altered = true // another project's settings can make git or make run anything
	}
	a.set(keyCwd, bind(literal(dir)))
	if a.isSet(keyFallbackCwd) {
		a.unset(keyFallbackCwd)
	}
	return dir
}

// isAbsolute reports whether name starts with a slash, or with a drive as in C:/x.
func isAbsolute(name string) bool {
	hasDrive := len(name) > len("C:") && slices.Contains([]string{":/", `:\`}, name[1:3])
	return hasDrive || strings.HasPrefix(name, "/")
}

// isRelative reports whether name surely starts from the working folder. One
// that starts with a hole may not.
func isRelative(name string) bool { return !isAbsolute(name) && !strings.HasPrefix(name, hole) }

// parent returns the folder of an absolute path below the root, or else nothing.
func parent(name string) string {
	if !isAbsolute(name) {
		return ""
	}
	return name[:max(strings.LastIndexAny(name, `/\`), 0)]
}

// inFolder joins dir and name. Unlike path.Join, it leaves link/.. in place.
func inFolder(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// absolute returns name from the root, through the links that the script has
// made. The result starts with a hole if its top is unknown.
func (a *analyzer) absolute(name string) string {
	if rest, ok := strings.CutPrefix(name, "/proc/self/cwd/"); ok {
		name = "./" + rest
	} else if rest, ok := strings.CutPrefix(name, "/proc/self/root/"); ok {
		name = "/" + rest
	}
	if name == "." {
		name = a.cwd()
	} else if isRelative(name) {
		name = inFolder(a.cwd(), strings.TrimPrefix(name, "./"))
	}
	if len(a.disk.links) == 0 {
		return name
	}
	for range maxLinks {
		resolved, ok := a.followFirstLink(name)
		if !ok {
			break
		}
		name = resolved
	}
	return name
}

// followFirstLink replaces the shortest start of name that is one of the
// script's links, and reports whether there was one.
func (a *analyzer) followFirstLink(name string) (string, bool) {
	for end := 1; end <= len(name); end++ {
		endsSegment := end == len(name) || name[end] == '/'
		if !endsSegment {
			continue
		}
		if !a.spendOn(name[:end]) {
			continue
		}
		if target, ok := a.disk.links[path.Clean(name[:end])]; ok {
			return target + name[end:], true
		}
	}
	return name, false
}

// cleanPath returns the path under which the disk knows the file v.
func (a *analyzer) cleanPath(v value) string { return path.Clean(a.absolute(v.text)) }

// isDir reports whether the absolute path name is known to be a folder.
func (a *analyzer) isDir(name string) bool {
	if name == "" || strings.Contains(name, hole) {
		return false
	}
	if exists, ok := a.disk.folders[path.Clean(name)]; ok {
		return exists
	}
	if a.env.IsDir == nil {
		return false
	}
	if !a.spend(isDirSteps) {
		return false
	}
	return a.env.IsDir(name)
}

// exists reports whether anything is known to be at the absolute path name.
func (a *analyzer) exists(name string) bool {
	if a.isDir(name) {
		return true
	}
	dir, base := path.Split(name)
	if !a.isDir(dir) {
		return false
	}
	names, _ := a.list(dir)
	return slices.Contains(names, base)
}

// list returns the names in dir, and false if it has more, or if the budget is used up.
func (a *analyzer) list(dir string) ([]string, bool) {
	if names, ok := a.disk.listings[dir]; ok {
		return names, len(names) <= MaxListing
	}
	if a.env.ReadDir == nil || strings.Contains(dir, hole) {
		return nil, true
	}
	if !a.spend(listSteps) {
		return nil, false
	}
	names := slices.Sorted(slices.Values(a.env.ReadDir(dir)))
	a.disk.listings[dir] = names
	earned := min(stepsPerListedName*len(names), maxEarnedSteps-a.disk.earned)
	a.disk.earned += earned
	a.steps += earned
	return names, len(names) <= MaxListing
}

// content returns what reading the file v gives. No real file is ever read, so
// it is unknown unless the script wrote it.
func (a *analyzer) content(v value) value {
	if v.text == "-" || v.text == "/dev/stdin" || v.text == "/dev/fd/0" {
		return a.input()
	}
	name := a.cleanPath(v)
	if strings.HasPrefix(name, "/proc/") && path.Base(name) == "environ" {
		return a.wholeEnvironment(isExported)
	}
	if name == "/dev/null" {
		return value{}
	}
	if content, ok := a.disk.contents[name]; ok {
		return content
	}
	if extension := path.Ext(name); slices.Contains(addedExtensions, extension) {
		return unknownFrom(a.disk.contents[strings.TrimSuffix(name, extension)].asOrigin())
	}
	return unknown()
}

// addedExtensions are those that a program adds to a name by itself, as gzip does.
var addedExtensions = []string{".gz", ".bz2", ".xz", ".zst", ".zip", ".7z", ".gpg"}

// streamDevices are the names in /dev that hold nothing of their own.
var streamDevices = []string{"null", "zero", "stdin", "stdout", "stderr", "tty", "random", "urandom"}

// isStream reports whether name is one of the process's own descriptors or a
// device that holds nothing.
func isStream(name string) bool {
	device, ok := strings.CutPrefix(name, "/dev/")
	if !ok {
		return false
	}
	if descriptor, ok := strings.CutPrefix(device, "fd/"); ok {
		return !strings.Contains(descriptor, "/")
	}
	return slices.Contains(streamDevices, device)
}
