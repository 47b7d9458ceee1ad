package verify

import (
	"fmt"
	"path/filepath"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/host"
	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/text"
)

// Config returns the servers of a running session. Under "hookpin run" those are only the ones that it checked.
func Config(h *host.Host) claude.Config {
	if h.RunDir != "" {
		return claude.LoadWith(h, claude.Options{MCPConfig: []string{filepath.Join(h.RunDir, "mcp.json")}, Strict: true})
	}
	return claude.Load(h)
}

// Select returns the servers that a command line names, or all if it names none.
// A server that is named counts even if it is disabled.
func Select(h *host.Host, config claude.Config, names []string) ([]claude.Server, error) {
	if len(names) == 0 {
		return config.Servers, nil
	}
	var servers []claude.Server
	for i, name := range names {
		s, ok := config.Find(name)
		if !ok {
			return nil, unknown(h, config, name)
		}
		if s.Disabled = false; !slices.Contains(names[:i], name) {
			servers = append(servers, s)
		}
	}
	return servers, nil
}

func unknown(h *host.Host, config claude.Config, name string) error {
	err := fmt.Errorf("no MCP server called %q is configured", name)
	for _, problem := range config.Problems {
		if problem.Broken && (problem.Server == "" || problem.Server == name) {
			return fmt.Errorf("%w, perhaps because of %w", err, problem)
		}
	}
	if nearest, ok := text.Nearest(name, Names(config.Servers)); ok && pin.SlotOf(h, name, claude.Project).Stamp() == "" {
		return text.Hint(err, fmt.Sprintf("did you mean %q?", nearest))
	}
	return text.Hint(err, "add it to .mcp.json, name its file with --mcp-config, or give its command after --")
}

// Given returns the server for "NAME -- COMMAND…". If that is the configured
// command, as written or as expanded, it is the configured server with its variables.
func Given(h *host.Host, config claude.Config, name string, command []string) claude.Server {
	launch := claude.Launch{Transport: mcp.Stdio, Command: command[0], Args: command[1:]}
	s, ok := config.Find(name)
	if expanded, _ := s.Expand(h); ok && s.Problem == nil && (slices.Equal(command, s.Launch.Words()) || slices.Equal(command, expanded.Words())) {
		s.Disabled = false
		return s
	}
	return claude.Server{Name: name, Source: claude.Project, Launch: launch, Approved: true}
}

// Orphans warns of the project's pins that no server is configured for: a
// check that passes must not seem to have covered them.
func Orphans(h *host.Host, config claude.Config) []claude.Problem {
	var problems []claude.Problem
	for _, slot := range pin.Slots(h, claude.Project) {
		s, ok := config.Find(slot.Server)
		p := claude.Problem{File: slot.Path, Line: 1}
		switch {
		case !ok:
			p.Message = "not checked: no server of this name is configured"
			p.Hint = "delete the pin, or give the command: " + slot.Command("check") + " -- COMMAND"
		case pin.SlotOf(h, s.Name, s.Source).Personal:
			p.Message = "not checked: your " + s.Source + " server of the same name runs in its place"
			p.Hint = "rename or remove that server to use the project's"
		default:
			continue
		}
		problems = append(problems, p)
	}
	return problems
}
