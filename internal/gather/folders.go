package gather

import (
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
)

// addedFolders returns the folders that the person gave to Claude Code: in their settings,
// on its command line and with /add-dir. session is nil for a call that does not really happen.
func addedFolders(m *machine.Machine, session *sessions.Session) []string {
	if m.RunDir != "" {
		return sessions.OpenRun(m).AddedFolders()
	}
	var onCommandLine, added []string
	if client := m.Client(); client.Announced {
		onCommandLine = claude.FoldersOnCommandLine(m, client.CommandLine())
	}
	if state := session.OfClient(m); state != nil {
		added = state.AddedFolders()
	}
	return slices.Concat(claude.LoadSettings(m).AddedFolders(m), onCommandLine, added)
}
