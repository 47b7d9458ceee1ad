package main

import (
	"os"

	"github.com/spf13/pflag"

	"hookpin/internal/command/setup"
	"hookpin/internal/store/machine"
)

func wrapCommand() command {
	return command{
		name:     "wrap",
		operands: "[SERVER…]",
		summary:  "Put the relay before MCP servers",
		details: `With no name it wraps the stdio servers of the project's .mcp.json. A remote
server is wrapped only by name: it then needs "hookpin login" in place of
Claude Code's own login. Wrapping changes no pin.`,
		examples: []string{"hookpin wrap", "hookpin wrap wiki", "hookpin wrap --user"},
		setup:    rewrapping(setup.Wrap),
	}
}

func unwrapCommand() command {
	return command{
		name:     "unwrap",
		operands: "[SERVER…]",
		summary:  "Take the relay off MCP servers",
		details:  "With no name it unwraps every server of the project's .mcp.json.",
		examples: []string{"hookpin unwrap", "hookpin unwrap wiki"},
		setup:    rewrapping(setup.Unwrap),
	}
}

func rewrapping(run func(m *machine.Machine, names []string, user bool, o setup.Options) error) func(*pflag.FlagSet) action {
	return func(flags *pflag.FlagSet) action {
		user := flags.Bool("user", false, "take your own servers, from ~/.claude.json, instead")
		edit := editFlags(flags)
		return func(names []string) error {
			return edit(func(m *machine.Machine, o setup.Options) error {
				// This approves nothing and is easily undone, so a script need not answer.
				if !isTerminal(os.Stdin) {
					o.Confirm = confirmer(true)
				}
				return run(m, names, *user, o)
			})
		}
	}
}
