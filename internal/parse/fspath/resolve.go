package fspath

import (
	"path"
	"slices"
	"strings"
)

// A Kind is what a path names.
type Kind uint8

// The kinds of path. One that cannot be looked at is Missing.
const (
	Missing Kind = iota
	File
	Folder
	Link
	Alias // a second name on Windows, such as PROGRA~1. Unlike a link it cannot be removed alone
)

// An FS answers questions about paths, given in the system's own spelling.
type FS interface {
	// Lstat returns what path is, and a symbolic link's target or an alias's long name.
	Lstat(path string) (kind Kind, target string)
	// ReadDir returns the names in a folder, unless it is unreadable or has more than limit.
	ReadDir(path string, limit int) (names []string, ok bool)
	// ReadFile returns a file's content, or nothing.
	ReadFile(path string) string
}

const (
	maxLinks = 64 // more than any kernel follows in one path

	// The patterns of a policy name many files that are not there. Once listAfter names were looked up in
	// one folder, it is listed if it has at most listLimit, and names that it lacks are not looked up.
	// With the built-in rules alone, a Read call makes 29 such system calls in place of 50.
	listAfter = 4
	listLimit = 1000
)

// A node is a path without links above it, as far as it has been looked up.
type node struct {
	parent   *node
	path     string // empty for the root
	kind     Kind
	target   string           // of a link or an alias
	children map[string]*node // nil for a name that is missing
	listing  map[string]bool  // the folder's folded names, once it has been listed
}

// up returns what ".." leads to. The root is its own parent.
func (n *node) up() *node {
	if n.parent == nil {
		return n
	}
	return n.parent
}

// child returns dir's entry, or nil if there is none.
func (s *Space) child(dir *node, name string) *node {
	if dir.kind != Folder {
		return nil
	}
	if dir.listing != nil && !dir.listing[s.Fold(name)] {
		return nil
	}
	if known, ok := dir.children[name]; ok {
		return known
	}
	entry := &node{parent: dir, path: dir.path + "/" + name}
	entry.kind, entry.target = s.lstat(entry.path)
	if entry.kind == Missing {
		entry = nil
	}
	if dir.children == nil {
		dir.children = map[string]*node{}
	}
	dir.children[name] = entry
	// Neither the drives nor the short names of Windows are in a listing.
	if len(dir.children) == listAfter && !s.OnWindows() {
		s.list(dir)
	}
	return entry
}

func (s *Space) list(dir *node) {
	names, ok := s.fs.ReadDir(dir.path+"/", listLimit)
	if !ok {
		return
	}
	dir.listing = make(map[string]bool, len(names))
	for _, name := range names {
		dir.listing[s.Fold(name)] = true
	}
}

// lstat is FS.Lstat, with its own answers for the few paths on which that would mislead.
func (s *Space) lstat(name string) (Kind, string) {
	switch name {
	case "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd":
		// These would lead to the hook's own descriptors.
		return File, ""
	case "/proc/self/fd":
		return Link, "/dev/fd"
	case "/proc/self":
		return Folder, ""
	}
	if s.places.OS == "darwin" && strings.EqualFold(name, "/System/Volumes/Data") {
		// Firm links show /Users and its like under this volume too.
		return Link, "/"
	}
	if s.OnWindows() {
		return s.lstatOnWindows(name)
	}
	return s.fs.Lstat(name)
}

// A destination is where a path leads.
type destination struct {
	last        *node  // the last folder or file on the way that exists
	missing     string // the rest of the path below it
	crossedLink bool
}

func (d destination) exists() bool { return d.missing == "" }
func (d destination) path() string { return path.Join("/", d.last.path, d.missing) }

// walk follows the path rest from the folder at, as the kernel would.
func (s *Space) walk(at *node, rest string) destination {
	links := 0
	for rest != "" {
		name, after, _ := strings.Cut(rest, "/")
		next := s.step(at, name)
		inLinkLoop := links == maxLinks && !isDots(name)
		switch {
		case next == nil || inLinkLoop:
			// "new/../link" leads on through link once new has been made.
			afterReturn, returns := cutReturn(after)
			if !returns {
				return destination{last: at, missing: rest, crossedLink: links > 0}
			}
			rest = afterReturn
		case next.kind == Link || next.kind == Alias:
			links++
			rest = next.target + "/" + after
			if strings.HasPrefix(next.target, "/") {
				at = s.root
			}
		default:
			at = next
			rest = after
		}
	}
	return destination{last: at, crossedLink: links > 0}
}

// step returns what one segment of a path names in dir, or nil if that is missing.
func (s *Space) step(dir *node, name string) *node {
	switch name {
	case "", ".":
		return dir
	case "..":
		return dir.up()
	}
	return s.child(dir, name)
}

// isDots reports whether a segment names the folder itself or its parent, rather than an entry.
func isDots(name string) bool { return name == "" || name == "." || name == ".." }

// cutReturn returns what follows the ".." with which rest leaves the folder that it starts in, if it does.
func cutReturn(rest string) (after string, returns bool) {
	depth := 0
	for rest != "" {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		switch {
		case !isDots(name):
			depth++
		case name == ".." && depth == 0:
			return rest, true
		case name == "..":
			depth--
		}
	}
	return "", false
}

func (s *Space) resolve(abs string) string { return s.walk(s.root, abs).path() }

// Kind returns what an absolute path names, after any links.
func (s *Space) Kind(abs string) Kind {
	end := s.walk(s.root, abs)
	if !end.exists() {
		return Missing
	}
	return end.last.kind
}

// IsSurelyTop reports whether name is a top folder of this machine, spelled as a program here would spell it.
// On macOS /users leads to /Users, and on Windows to C:\Users, but it may as well be the start of a URL's path.
func (s *Space) IsSurelyTop(name string) bool {
	entry := s.step(s.root, name)
	switch {
	case entry == nil || entry.kind == Alias:
		return false
	case s.places.OS == "darwin" && name == strings.ToLower(name):
		names, ok := s.ReadDir("/", listLimit)
		return !ok || slices.Contains(names, name)
	}
	return true
}

// ReadDir returns the names in a folder, unless it is unreadable or has more than limit.
func (s *Space) ReadDir(abs string, limit int) ([]string, bool) {
	return s.fs.ReadDir(s.Native(abs), limit)
}

// ReadFile returns a file's content, or nothing.
func (s *Space) ReadFile(abs string) string { return s.fs.ReadFile(s.Native(abs)) }
