package policy

import "hookpin/internal/footprint"

// A Call is one use of a tool.
type Call struct {
	Tool   string // as Claude Code names it, such as Bash or mcp__mail__send
	Input  string // its arguments, as a JSON object
	Cwd    string // resolves relative paths; the project root if empty
	Server Server // the MCP server that it goes to, if any

	// Removes is set on a Write that stands for deleting the file, which another agent's patch can do.
	Removes bool
}

// IsMCP reports whether the tool is an MCP server's.
func (c Call) IsMCP() bool { return footprint.IsMCP(c.Tool) }

// A Server is an MCP server as Claude Code identifies it.
type Server struct {
	Name   string
	Source string // project, local, user, plugin, managed, dynamic or agent
}
