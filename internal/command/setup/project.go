package setup

import (
	"path/filepath"

	"hookpin/internal/claude"
)

// registerProject plans the project's hook. The client runs it once, though two files have it.
func (p *plan) registerProject() {
	m := p.machine
	p.excludeLocalFiles()
	switch path := claude.SubfolderSettings(m); {
	case path != "":
		p.register(path, always(claude.SubfolderHandler()), "the launcher, also after a start in a subfolder")
	case m.GitRoot != "":
		p.note(`the hooks load only when Claude Code starts in this folder; "hookpin init --user" guards every start`)
	}
	p.register(filepath.Join(m.ProjectDir, claude.SettingsName), always(claude.ProjectHandler()), "the launcher")
}

// isUpToDate reports whether the shared settings register the hook as this version does, as in a teammate's clone.
func (p *plan) isUpToDate() bool {
	path := filepath.Join(p.machine.ProjectDir, claude.SettingsName)
	for _, r := range claude.ParseSettings("", path, p.read(path)).Registrations() {
		if r.Command == claude.ProjectHandler().Command {
			return true
		}
	}
	return false
}
