package policy

import (
	"strings"
	"time"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/strictjson"
)

// A Call is one use of a tool.
type Call struct {
	Tool   string // as Claude Code names it, such as Bash or mcp__mail__send
	Input  string // its arguments, as a JSON object
	Cwd    string // resolves relative paths
	Server Server // the MCP server that it goes to, if any
}

// IsMCP reports whether the tool is an MCP server's.
func (c Call) IsMCP() bool { return strings.HasPrefix(c.Tool, "mcp__") }

// A Server is an MCP server as Claude Code identifies it.
type Server struct {
	Name   string
	Source string // project, local, user, plugin, managed, dynamic or agent
}

// Facts are all that a decision knows besides the call and the policy.
type Facts struct {
	Places  Places
	FS      FS
	Env     []string // as NAME=value
	Now     time.Time
	History History // without one, the rules that need it fire
	Pin     PinFacts

	// ValidJSON vouches that the input or result is valid JSON, at most 200 deep,
	// so that it is not checked a second time.
	ValidJSON bool
}

func (f Facts) checkJSON(src string) error {
	if f.ValidJSON {
		return nil
	}
	return strictjson.Check(src)
}

// Places are the folders that path patterns start from.
type Places = fspath.Places

// An FS answers questions about the machine's files.
type FS = fspath.FS

// A FileKind is what a path names.
type FileKind = fspath.Kind

// What FS.Lstat may find.
const (
	Missing = fspath.Missing
	File    = fspath.File
	Folder  = fspath.Folder
	Link    = fspath.Link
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
