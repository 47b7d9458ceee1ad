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
	e.checkCopilotSettings()
}

// checkCopilotSettings goes by the first file that has the setting. That in ~/.copilot spares a project's hooks.
func (e *exam) checkCopilotSettings() {
	for _, name := range []string{claude.LocalSettingsName, claude.SettingsName} {
		path := filepath.Join(e.machine.Root, ".github", "copilot", name)
		data, _ := files.Read(path, claude.MaxFile) // usually missing
		off := claude.ParseSettings(claude.Project, path, data).Get("disableAllHooks")
		if off.Bool() {
			e.warn("agents",
				"GitHub Copilot CLI does not run the hook: "+e.machine.Short(path)+` has "disableAllHooks": true`,
				"change that setting")
		}
		if off.Exists() {
			return
		}
	}
}
