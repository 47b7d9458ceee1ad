package claude

import (
	"cmp"
	"path/filepath"

	"hookpin/internal/mcp"
	"hookpin/internal/store/machine"
)

// InCopilot is the source of the server that is built into GitHub Copilot CLI.
const InCopilot = "copilot"

// LoadForCopilot returns the servers of a session of GitHub Copilot CLI. It shares .mcp.json with Claude Code.
// Its own files have the same form, and count as if they were given with --mcp-config, which is how they are pinned.
func LoadForCopilot(m *machine.Machine) Config {
	l := loader{machine: m}
	for _, dir := range ancestors(m.Start) {
		if shared := readDocument(filepath.Join(dir, ServersName)); shared.exists() {
			l.addForCopilot(shared, Project)
		} else {
			l.addForCopilot(readDocument(filepath.Join(dir, ".github", "mcp.json")), Dynamic)
		}
		if dir == cmp.Or(m.GitRoot, m.Root) {
			break
		}
	}
	for i := range l.found {
		l.found[i].Shipped = true
	}
	personal := cmp.Or(m.Env.Get("COPILOT_HOME"), filepath.Join(m.Home, ".copilot"))
	l.addForCopilot(readDocument(filepath.Join(personal, "mcp-config.json")), Dynamic)
	// Copilot runs a project's hooks only once the person has trusted the folder, and then starts its servers too.
	for i := range l.found {
		l.found[i].Approved = true
		l.found[i].Starts = true
	}
	return l.applyPrecedence()
}

// addForCopilot is addFile for a client that also loads much of what Claude Code rejects: servers
// without "mcpServers" around them, the type "local", a reserved name, and options that it does not know.
func (l *loader) addForCopilot(d *document, source string) {
	first := len(l.found)
	l.addFile(d, source)
	for i := first; i < len(l.found); i++ {
		s := &l.found[i]
		if !s.Ignored || s.Disabled || d.notPlainJSON {
			continue
		}
		s.Ignored = false
		s.Problem = nil
		s.Relayed = false
		switch kind := field(s.entry, "type"); {
		case kind.Str == "local":
			s.readCommand()
		case !kind.Exists() && !field(s.entry, "command").Exists():
			s.readRemote(mcp.HTTP) // in case Copilot takes a bare url so
		default:
			s.readLaunch()
		}
	}
}
