package standing

import (
	"fmt"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/pin"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// Select returns the servers that a command line names, or all if it names none.
// A server that is named counts even if it is disabled.
func Select(m *machine.Machine, config claude.Config, names []string) ([]claude.Server, error) {
	if len(names) == 0 {
		return config.Servers, nil
	}
	var servers []claude.Server
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			continue
		}
		s, ok := config.Find(name)
		if !ok {
			return nil, unknownServer(m, config, name)
		}
		s.Disabled = false
		servers = append(servers, s)
	}
	return servers, nil
}

func unknownServer(m *machine.Machine, config claude.Config, name string) error {
	err := fmt.Errorf("no MCP server called %q is configured", name)
	for _, problem := range config.Problems {
		mayHideIt := problem.Server == "" || problem.Server == name
		if problem.Broken && mayHideIt {
			return fmt.Errorf("%w, perhaps because of %w", err, problem)
		}
	}
	nearest, isClose := spelling.Nearest(name, Names(config.Servers))
	hasPin := pin.SlotOf(m, name, claude.Project).Stamp() != "" // then the name is no slip
	if isClose && !hasPin {
		return show.Hint(err, fmt.Sprintf("did you mean %q?", nearest))
	}
	return show.Hint(err, "add it to .mcp.json, name its file with --mcp-config, or give its command after --")
}

// Given returns the server for "NAME -- COMMAND…". If that is the configured
// command, as written or as expanded, it is the configured server with its variables.
func Given(m *machine.Machine, config claude.Config, name string, command []string) claude.Server {
	s, configured := config.Find(name)
	expanded, _ := s.Expand(m)
	sameCommand := slices.Equal(command, s.Launch.Words()) || slices.Equal(command, expanded.Words())
	if configured && s.Problem == nil && sameCommand {
		s.Disabled = false
		return s
	}
	launch := claude.Launch{Transport: mcp.Stdio, Command: command[0], Args: command[1:]}
	return claude.Server{Name: name, Source: claude.Project, Launch: launch, Approved: true}
}

// Orphans warns of the project's pins that no server is configured for: a
// check that passes must not seem to have covered them.
func Orphans(m *machine.Machine, config claude.Config) []claude.Problem {
	var problems []claude.Problem
	for _, slot := range pin.Slots(m, claude.Project) {
		s, configured := config.Find(slot.Server)
		p := claude.Problem{File: slot.Path, Line: 1}
		switch {
		case !configured:
			p.Message = "not checked: no server of this name is configured"
			p.Hint = "delete the pin, or give the command: " + slot.Command("check") + " -- COMMAND"
		case pin.SlotOf(m, s.Name, s.Source).Personal:
			p.Message = "not checked: your " + s.Source + " server of the same name runs in its place"
			p.Hint = "rename or remove that server to use the project's"
		default:
			continue
		}
		problems = append(problems, p)
	}
	return problems
}
