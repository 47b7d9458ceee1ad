package doctor

import (
	"path/filepath"

	"hookpin/internal/claude"
	"hookpin/internal/store/files"
)

// checkOtherAgents says where another agent that works in this project is not guarded as Claude Code is.
func (e *exam) checkOtherAgents() {
	m := e.machine
	for _, agent := range []struct{ name, folder string }{
		{"Codex", ".codex"}, {"Gemini CLI", ".gemini"}, {"Cursor", ".cursor"},
	} {
		if m.Root != m.Home && files.Exists(filepath.Join(m.Root, agent.folder)) {
			e.warn("agents",
				"the project has "+agent.folder+", and "+agent.name+" gets no more than the relay: "+
					"its own tools are not checked",
				`start its MCP servers through "hookpin relay", and limit the rest in its own settings`)
		}
	}

	path := filepath.Join(m.Root, ".github", "copilot", "settings.json")
	data, _ := files.Read(path, claude.MaxFile) // usually missing
	if claude.ParseSettings(claude.Project, path, data).Get("disableAllHooks").Bool() {
		e.warn("agents",
			"GitHub Copilot CLI does not run the hook: "+m.Short(path)+` has "disableAllHooks": true`,
			"change that setting")
	}
}
