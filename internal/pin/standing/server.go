package standing

import (
	"path/filepath"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// Config returns the servers of a running session. Under "hookpin run" those are only the ones that it checked.
func Config(m *machine.Machine) claude.Config {
	if m.Copilot {
		return claude.LoadForCopilot(m)
	}
	if m.RunDir == "" {
		return claude.Load(m)
	}
	checked := filepath.Join(m.RunDir, machine.RunServersName)
	return claude.LoadWith(m, claude.Options{MCPConfig: []string{checked}, Strict: true})
}

// Identity returns the name and source by which Claude Code tells the hook of a server.
func Identity(s claude.Server) policy.Server { return policy.Server{Name: s.Name, Source: s.Source} }

// Subject returns a server as the policy should see it. Under "hookpin run"
// every server is dynamic or in-process, and counts as the project's unless its pin is personal.
func Subject(m *machine.Machine, server policy.Server) policy.Server {
	isJobs := server.Source == claude.Dynamic || server.Source == claude.InProcess
	if m.RunDir != "" && isJobs && !pin.SlotOf(m, server.Name, server.Source).Personal {
		server.Source = claude.Project
	}
	return server
}

// Launch returns what a policy's [servers] judges: the launch as it will run.
func Launch(m *machine.Machine, s claude.Server) policy.Launch {
	expanded, _ := s.Expand(m)
	return policy.Launch{Name: s.Name, Command: expanded.Words(), URL: expanded.URL}
}

// Usable reports whether Claude Code could run an entry.
func Usable(s claude.Server) bool { return !s.Disabled && s.Problem == nil }

// Known returns the servers that a tool's name may stand for: the usable ones,
// and those for which the project has only a pin.
func Known(m *machine.Machine, config claude.Config) []policy.Server {
	var known []policy.Server
	for _, s := range config.Servers {
		if Usable(s) {
			known = append(known, Identity(s))
		}
	}
	for _, slot := range pin.Slots(m, claude.Project) {
		configured := slices.ContainsFunc(known, func(s policy.Server) bool { return s.Name == slot.Server })
		if !configured {
			known = append(known, policy.Server{Name: slot.Server, Source: claude.Project})
		}
	}
	return known
}

// Names returns the names of the servers that Claude Code would run.
func Names(servers []claude.Server) []string {
	var names []string
	for _, s := range servers {
		if Usable(s) {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
