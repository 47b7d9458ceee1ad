package claude

import (
	"cmp"
	"path/filepath"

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
			l.addFile(shared, Project)
		} else {
			l.addFile(readDocument(filepath.Join(dir, ".github", "mcp.json")), Dynamic)
		}
		if dir == cmp.Or(m.GitRoot, m.Root) {
			break
		}
	}
	personal := cmp.Or(m.Env.Get("COPILOT_HOME"), filepath.Join(m.Home, ".copilot"))
	l.addFile(readDocument(filepath.Join(personal, "mcp-config.json")), Dynamic)
	// Copilot runs a project's hooks only once the person has trusted the folder, and then starts its servers too.
	for i := range l.found {
		l.found[i].Approved = true
		l.found[i].Starts = true
	}
	return l.applyPrecedence()
}
