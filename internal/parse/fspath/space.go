// Package fspath decides whether a path lies under a pattern, as the file
// system sees it: with symbolic links, "..", and the spellings that macOS and
// Windows take for the same name. It touches the disk only through an FS.
//
// On every system a path here has forward slashes and starts with one;
// C:\Users is /c/Users, as in Git Bash.
package fspath

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Places are the folders that patterns start from, in the system's own spelling.
type Places struct {
	OS        string // as runtime.GOOS
	Host      string // the machine's name on a Windows network
	Home      string
	Project   string
	Start     string   // where Claude Code started, and its MCP servers run
	Worktrees []string // the project's root in the repository's other work trees
	Temp      []string
	Claude    string   // Claude Code's folder for this user
	Hookpin   []string // hookpin's own folders, outside the project
}

// A Space is one machine's files. It remembers what it has looked up, so it
// serves one decision.
type Space struct {
	fs      FS
	places  Places
	root    *node
	anchors [anchorCount][]base // filled in by bases
}

// New returns the space of the files in fsys.
func New(fsys FS, places Places) *Space {
	return &Space{fs: fsys, places: places, root: &node{kind: Folder}}
}

// OnWindows reports whether the machine runs Windows.
func (s *Space) OnWindows() bool { return s.places.OS == "windows" }

// Abs returns name, as a program started in cwd would take it, without cleaning it.
func (s *Space) Abs(name, cwd string) string {
	if s.OnWindows() {
		name = s.fromWindows(name, cwd)
	}
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		return s.Abs(s.places.Home, "/") + name[1:]
	case strings.HasPrefix(name, "/"):
		return name
	}
	return s.Abs(cwd, "/") + "/" + name
}

// Native returns a path in the system's own spelling.
func (s *Space) Native(name string) string {
	if !s.OnWindows() {
		return name
	}
	return toWindows(name)
}

// Fold returns the spelling under which the system compares name.
// Going through upper case first makes one letter of those that share a capital, such as "s" and "ſ".
func (s *Space) Fold(name string) string {
	isNotASCII := func(r rune) bool { return r > unicode.MaxASCII }
	switch {
	case s.places.OS != "darwin" && !s.OnWindows():
		return name
	case !strings.ContainsFunc(name, isNotASCII):
		return strings.ToLower(name) // this saves a tenth of a decision's time
	case s.places.OS == "darwin":
		name = norm.NFC.String(name)
	}
	return strings.ToLower(strings.ToUpper(name))
}

// A Location is a path in each form that a program may take it in, folded.
type Location struct {
	Written string
	// Resolved has symbolic links resolved. It has two forms where "link/.."
	// leads elsewhere for the kernel than for a program that cleans paths first.
	Resolved []string
}

// Locate returns the forms of an absolute path.
func (s *Space) Locate(abs string) Location {
	clean := path.Clean(abs)
	l := Location{Written: s.Fold(s.withLongNames(clean)), Resolved: []string{s.Fold(s.resolve(abs))}}
	if strings.Contains(abs, "..") {
		l.Resolved = slices.Compact(append(l.Resolved, s.Fold(s.resolve(clean))))
	}
	return l
}

// LocateLink returns the forms of the symbolic link at abs, rather than of its target, if it is one.
func (s *Space) LocateLink(abs string) (Location, bool) {
	dir, name := path.Split(abs)
	parent := s.walk(s.root, dir)
	if !parent.exists() || strings.Trim(name, ".") == "" {
		return Location{}, false
	}
	entry := s.child(parent.last, s.longName(parent.last, name))
	if entry == nil || entry.kind != Link {
		return Location{}, false
	}
	return Location{Written: s.Fold(s.withLongNames(path.Clean(abs))), Resolved: []string{s.Fold(entry.path)}}, true
}

// Inside returns the rest of name if it is the folder dir or lies under it.
func Inside(dir, name string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	endsAtSegment := rest == "" || rest[0] == '/'
	if !ok || !endsAtSegment {
		return "", false
	}
	return strings.TrimPrefix(rest, "/"), true
}

// Short returns a path as a policy would name it: from the project or the home folder.
func (s *Space) Short(name string) string {
	for _, from := range []anchor{atProject, atHome} {
		b := s.bases(from)[0]
		for _, dir := range []string{b.written, b.resolved} {
			if rest, ok := Inside(dir, s.Fold(name)); ok {
				return strings.TrimSuffix(anchorNames[from]+"/"+rest, "/")
			}
		}
	}
	return s.Native(name)
}
