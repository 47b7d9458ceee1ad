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

	"golang.org/x/text/unicode/norm"
)

// Places are the folders that patterns start from, in the system's own spelling.
type Places struct {
	OS        string // as runtime.GOOS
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
	anchors [anchorCount][]base
}

// New returns the space of the files in fsys.
func New(fsys FS, places Places) *Space {
	return &Space{fs: fsys, places: places, root: &node{kind: Folder}}
}

func (s *Space) windows() bool { return s.places.OS == "windows" }

// Abs returns name, as a program started in cwd would take it, without cleaning it.
func (s *Space) Abs(name, cwd string) string {
	if s.windows() {
		name = fromWindows(name, cwd)
	}
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		return s.Abs(s.places.Home, "/") + name[1:]
	case strings.HasPrefix(name, "/"):
		return name
	}
	return s.Abs(cwd, "/") + "/" + name
}

// fromWindows rewrites a Windows spelling to the one name that it stands for.
func fromWindows(name, cwd string) string {
	if strings.HasPrefix(name, `\`) && !strings.HasPrefix(name, `\\`) && hasDrive(cwd) {
		name = cwd[:2] + name
	}
	name = strings.ReplaceAll(name, `\`, "/")
	for _, device := range []string{"//?/", "//./"} {
		if rest, ok := strings.CutPrefix(name, device); ok {
			name = "/" + rest
		}
	}
	if rest, ok := strings.CutPrefix(name, "//"); ok {
		name = "/unc/" + rest
		// \\localhost\c$ is the drive C.
		if machine, share, _ := strings.Cut(strings.ToLower(rest), "/"); (machine == "localhost" || machine == "127.0.0.1") && strings.Index(share, "$") == 1 {
			name = share[:1] + ":" + rest[len(machine)+3:]
		}
	}
	var segments []string
	for segment := range strings.SplitSeq(name, "/") {
		switch {
		case hasDrive(segment):
			// The shell joins C:/x to its folder as it would any relative path.
			segments = []string{"", strings.TrimSuffix(strings.ToLower(segment[:1])+"/"+segment[2:], "/")}
		case segment == "." || segment == "..":
			segments = append(segments, segment)
		default:
			// Windows ignores a stream name, and trailing dots and spaces.
			segment, _, _ = strings.Cut(segment, ":")
			segments = append(segments, strings.TrimRight(segment, ". "))
		}
	}
	if strings.EqualFold(segments[len(segments)-1], "nul") {
		return "/dev/null"
	}
	return strings.Join(segments, "/")
}

func hasDrive(name string) bool {
	return len(name) >= 2 && name[1] == ':' && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z'
}

// Native returns a path in the system's own spelling.
func (s *Space) Native(name string) string {
	if !s.windows() {
		return name
	}
	switch top, rest, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/"); {
	case len(top) == 1:
		name = strings.ToUpper(top) + ":/" + rest
	case top == "unc":
		name = "//" + rest
	}
	return strings.ReplaceAll(name, "/", `\`)
}

// Fold returns the spelling under which the system compares name.
func (s *Space) Fold(name string) string {
	switch s.places.OS {
	case "darwin":
		return strings.ToLower(strings.ToUpper(norm.NFC.String(name)))
	case "windows":
		return strings.ToLower(strings.ToUpper(name))
	}
	return name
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
	l := Location{Written: s.Fold(clean), Resolved: []string{s.Fold(s.resolve(abs))}}
	if strings.Contains(abs, "..") {
		l.Resolved = slices.Compact(append(l.Resolved, s.Fold(s.resolve(clean))))
	}
	return l
}

// LocateLink returns the forms of the symbolic link at abs, rather than of its target, if it is one.
func (s *Space) LocateLink(abs string) (Location, bool) {
	dir, name := path.Split(abs)
	parent, missing, _ := s.walk(s.root, dir)
	if missing != "" || strings.Trim(name, ".") == "" {
		return Location{}, false
	}
	n := s.child(parent, name)
	if n == nil || n.kind != Link {
		return Location{}, false
	}
	return Location{s.Fold(path.Clean(abs)), []string{s.Fold(n.path)}}, true
}

// Inside returns the rest of name if it is the folder dir or lies under it.
func Inside(dir, name string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	if !ok || rest != "" && rest[0] != '/' {
		return "", false
	}
	return strings.TrimPrefix(rest, "/"), true
}

// Short returns a path as a policy would name it: from the project or the home folder.
func (s *Space) Short(name string) string {
	for _, from := range []struct {
		anchor anchor
		prefix string
	}{{atProject, "."}, {atHome, "~"}} {
		b := s.bases(from.anchor)[0]
		for _, dir := range []string{b.written, b.resolved} {
			if rest, ok := Inside(dir, s.Fold(name)); ok {
				return strings.TrimSuffix(from.prefix+"/"+rest, "/")
			}
		}
	}
	return s.Native(name)
}
