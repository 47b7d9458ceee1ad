package policy

import (
	"fmt"
	"time"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/spelling"
)

// Facts are all that a decision knows besides the call and the policy.
// If one that Check asks for is missing, every call is denied.
type Facts struct {
	Places  Places
	FS      FS
	Env     []string // as NAME=value; may be empty, but not nil
	Now     time.Time
	History History  // without one, the rules that need it fire
	Pin     PinFacts // without them, an MCP tool counts as unpinned

	// AddedFolders, if set, returns the folders that the person gave to Claude Code, as with /add-dir.
	// It is called only when a path is about to be asked about.
	AddedFolders func() []string
	// SecretFiles, if set, returns more files that hold live secrets, such as the .env files of subfolders.
	// Those of the project root and the working folder count without it. It is called only when text is searched.
	SecretFiles func() []string
	// Tool, if set, describes the call's MCP tool. It is called only if the call has a path, a command or a repository.
	Tool func() ToolFacts
}

// ToolFacts are what is known of an MCP tool apart from the call. With the zero value, all its paths are local.
type ToolFacts struct {
	Remote   bool     // its server is on another machine
	Required []string // the arguments that its pinned schema requires
}

// Places are the folders that path patterns start from. Each is absolute, in the system's own spelling.
type Places struct {
	OS        string   // as runtime.GOOS; it says how paths are spelled and compared
	Host      string   // on Windows, the machine's name, under which it shares its drives; may be empty
	Home      string   // "~"
	Project   string   // "."
	Start     string   // where Claude Code started, and its MCP servers run
	Worktrees []string // the project's root in the repository's other work trees, if it has any
	Temp      []string // "{tmp}", first the one that mktemp uses
	Claude    string   // "{claude}": Claude Code's folder for this user
	Hookpin   []string // "{hookpin}": hookpin's own folders, outside the project
}

// An FS answers questions about the machine's files. Paths are in the system's own spelling.
type FS interface {
	// Lstat returns what path is, and a symbolic link's target or an Alias's long name.
	Lstat(path string) (kind FileKind, target string)
	// ReadDir returns the names in a folder, unless it is unreadable or has more than limit.
	ReadDir(path string, limit int) (names []string, ok bool)
	// ReadFile returns a file's content, or nothing.
	ReadFile(path string) string
}

// A FileKind is what a path names.
type FileKind uint8

// What FS.Lstat may find. A path that cannot be looked at is Missing.
const (
	Missing = FileKind(fspath.Missing)
	File    = FileKind(fspath.File)
	Folder  = FileKind(fspath.Folder)
	Link    = FileKind(fspath.Link)
	Alias   = FileKind(fspath.Alias) // a short name on Windows, such as PROGRA~1
)

// A Mark is something that a session must remember of a call that ran.
type Mark struct {
	Key  string // which rule's count or flow it belongs to
	Time time.Time
	Call string // names the call in a later message
}

// A History holds the marks of one session.
type History interface {
	// Recent returns the nth latest mark under key, counting from 1, if there are that many.
	Recent(key string, n int) (Mark, bool, error)
}

// Check returns an error if a fact is missing. Without the home folder, for
// one, no rule could tell that a path leads into ~/.ssh.
func (f Facts) Check() error {
	p := f.Places
	for _, fact := range []struct {
		name  string
		given bool
	}{
		{"FS", f.FS != nil},
		{"Env", f.Env != nil},
		{"Now", !f.Now.IsZero()},
		{"Places.OS", p.OS != ""},
		{"Places.Home", areAbsolute(p.Home)},
		{"Places.Project", areAbsolute(p.Project)},
		{"Places.Start", areAbsolute(p.Start)},
		{"Places.Temp", areAbsolute(p.Temp...)},
		{"Places.Claude", areAbsolute(p.Claude)},
		{"Places.Hookpin", areAbsolute(p.Hookpin...)},
	} {
		if !fact.given {
			return fmt.Errorf("the fact Facts.%s is missing, or is not as its type describes", fact.name)
		}
	}
	return nil
}

// areAbsolute reports whether there are paths, and each starts at a root or a drive.
func areAbsolute(paths ...string) bool {
	for _, name := range paths {
		if !fspath.HasDrive(name) && !spelling.HasPrefix(name, "/", `\`) {
			return false
		}
	}
	return len(paths) > 0
}

// space returns the machine's files, for one decision.
func (f Facts) space() *fspath.Space { return fspath.New(spaceFS{f.FS}, fspath.Places(f.Places)) }

// spaceFS is an FS in the types of the fspath package.
type spaceFS struct{ FS }

func (fs spaceFS) Lstat(path string) (fspath.Kind, string) {
	kind, target := fs.FS.Lstat(path)
	return fspath.Kind(kind), target
}
