package fspath

import (
	"path"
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
)

// An FS answers questions about paths, given in the system's own spelling.
type FS interface {
	// Lstat returns what path is, and a symbolic link's target.
	Lstat(path string) (kind Kind, target string)
	// ReadDir returns the names in a folder, unless it is unreadable or has more than limit.
	ReadDir(path string, limit int) (names []string, ok bool)
	// ReadFile returns a file's content, or nothing.
	ReadFile(path string) string
}

const (
	maxLinks = 64 // more than any kernel follows in one path
	// Once listAfter names were asked for in one folder, a listing of up to
	// listLimit names answers for the missing ones.
	listAfter = 4
	listLimit = 1000
)

// A node is a path without links above it, as far as it has been looked up.
type node struct {
	parent   *node
	path     string // empty for the root
	kind     Kind
	target   string
	children map[string]*node
	listing  map[string]bool
}

// child returns dir's entry, or nil if there is none.
func (s *Space) child(dir *node, name string) *node {
	if dir.kind != Folder || dir.listing != nil && !dir.listing[s.Fold(name)] {
		return nil
	}
	if n, ok := dir.children[name]; ok {
		return n
	}
	if dir.children == nil {
		dir.children = map[string]*node{}
	}
	n := &node{parent: dir, path: dir.path + "/" + name}
	if n.kind, n.target = s.lstat(n.path); n.kind == Missing {
		n = nil
	}
	// Neither the drives nor the short names of Windows are in a listing.
	if dir.children[name] = n; len(dir.children) == listAfter && !s.windows() {
		if names, ok := s.fs.ReadDir(dir.path+"/", listLimit); ok {
			dir.listing = make(map[string]bool, len(names))
			for _, name := range names {
				dir.listing[s.Fold(name)] = true
			}
		}
	}
	return n
}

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
	kind, target := s.fs.Lstat(s.Native(name))
	if kind == Link && s.windows() {
		target = fromWindows(target, "")
	}
	return kind, target
}

// walk follows rest from the folder at, as the kernel would. It returns the
// last node that exists, the part below it that does not, and whether it
// crossed a link.
func (s *Space) walk(at *node, rest string) (last *node, missing string, linked bool) {
	for links := 0; rest != ""; {
		name, after, _ := strings.Cut(rest, "/")
		switch name {
		case "", ".":
		case "..":
			if at.parent != nil {
				at = at.parent
			}
		default:
			next := s.child(at, name)
			switch {
			case next == nil || links == maxLinks:
				// "new/../link" leads on through link once new has been made.
				if after = afterReturn(after); after == noReturn {
					return at, rest, links > 0
				}
			case next.kind == Link:
				links++
				if after = next.target + "/" + after; next.target != "" && next.target[0] == '/' {
					at = s.root
				}
			default:
				at = next
			}
		}
		rest, linked = after, links > 0
	}
	return at, "", linked
}

const noReturn = "\x00"

// afterReturn returns what follows the ".." with which rest leaves its folder, or noReturn.
func afterReturn(rest string) string {
	for depth := 1; rest != ""; {
		var name string
		switch name, rest, _ = strings.Cut(rest, "/"); name {
		case "", ".":
		case "..":
			if depth--; depth == 0 {
				return rest
			}
		default:
			depth++
		}
	}
	return noReturn
}

func (s *Space) resolve(abs string) string {
	last, missing, _ := s.walk(s.root, abs)
	return path.Join("/", last.path, missing)
}

// Kind returns what an absolute path names, after any links.
func (s *Space) Kind(abs string) Kind {
	if last, missing, _ := s.walk(s.root, abs); missing == "" {
		return last.kind
	}
	return Missing
}

// ReadDir returns the names in a folder, unless it is unreadable or has more than limit.
func (s *Space) ReadDir(abs string, limit int) ([]string, bool) {
	return s.fs.ReadDir(s.Native(abs), limit)
}

// ReadFile returns a file's content, or nothing.
func (s *Space) ReadFile(abs string) string { return s.fs.ReadFile(s.Native(abs)) }
