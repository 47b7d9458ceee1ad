package gather

import (
	"context"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/copilot"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/policy"
)

// CopilotCalls takes a call of an MCP tool under the name that GitHub Copilot CLI gives it.
// It returns that call to each tool that the name may stand for: always at least one.
func CopilotCalls(ctx context.Context, servers *standing.Tracker, call policy.Call) []policy.Call {
	to := func(server policy.Server, tool string) policy.Call {
		return policy.Call{Tool: claude.ToolName(server.Name, tool), Input: call.Input, Cwd: call.Cwd, Server: server}
	}
	var pinned, guessed []policy.Call
	for _, server := range copilotOwners(servers, call.Tool) {
		tools := pinnedTools(servers, server, call.Tool)
		for _, tool := range tools {
			pinned = append(pinned, to(server, tool))
		}
		if len(tools) == 0 {
			tool, _ := copilot.ToolOf(call.Tool, server.Name)
			guessed = append(guessed, to(server, tool))
		}
	}
	if len(pinned) > 0 {
		// Another server may have a tool of the same spelling, unless it is just as it was pinned.
		guessed = slices.DeleteFunc(guessed, func(c policy.Call) bool { return servers.Lacks(ctx, c.Server, c.Tool) })
	}
	return append(pinned, guessed...)
}

// copilotOwners returns the known servers that a tool's name fits, or else every server that it could start with.
func copilotOwners(servers *standing.Tracker, name string) []policy.Server {
	known := standing.Known(servers.Machine, servers.Config())
	others := []policy.Server{{Name: copilot.GitHubServer, Source: claude.InCopilot}}
	for _, s := range servers.Config().Servers {
		others = slices.Insert(others, 0, standing.Identity(s)) // Copilot may run an entry that hookpin cannot
	}
	for _, other := range others {
		if !slices.ContainsFunc(known, func(s policy.Server) bool { return s.Name == other.Name }) {
			known = append(known, other)
		}
	}
	owners := slices.DeleteFunc(known, func(s policy.Server) bool {
		_, fits := copilot.ToolOf(name, s.Name)
		return !fits
	})
	if len(owners) > 0 {
		return owners
	}
	for _, guess := range copilot.Servers(name) {
		owners = append(owners, policy.Server{Name: guess, Source: claude.Dynamic})
	}
	return owners
}

// pinnedTools returns the tools in a server's pin that a name fits.
func pinnedTools(servers *standing.Tracker, server policy.Server, name string) (tools []string) {
	pinned, _ := pin.SlotOf(servers.Machine, server.Name, server.Source).Load() // Cases reports a broken pin
	if pinned == nil {
		return nil
	}
	for _, tool := range pinned.Of(pin.KindTool) {
		if copilot.Fits(name, server.Name, tool.Name) {
			tools = append(tools, tool.Name)
		}
	}
	return tools
}
