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
		setup:    func(flags *pflag.FlagSet) action { return wrapAction(flags, setup.Wrap) },
	}
}

func unwrapCommand() command {
	return command{
		name:     "unwrap",
		operands: "[SERVER…]",
		summary:  "Take the relay off MCP servers",
		details:  "With no name it unwraps every server of the project's .mcp.json.",
		examples: []string{"hookpin unwrap", "hookpin unwrap wiki"},
		setup:    func(flags *pflag.FlagSet) action { return wrapAction(flags, setup.Unwrap) },
	}
}

// A wrapFunc is setup.Wrap or setup.Unwrap.
type wrapFunc func(m *machine.Machine, names []string, user bool, options setup.Options) error

// wrapAction declares the flags that wrap and unwrap share, and returns the action that calls rewrite.
func wrapAction(flags *pflag.FlagSet, rewrite wrapFunc) action {
	user := flags.Bool("user", false, "take your own servers, from ~/.claude.json, instead")
	edit := declareEditFlags(flags)
	return func(names []string) error {
		m, err := findMachine()
		if err != nil {
			return err
		}
		options := edit.options()
		// This accepts no definition and is easily undone, so a script need not answer.
		if !isTerminal(os.Stdin) {
			options.Confirm = agree
		}
		return editError(rewrite(m, names, *user, options))
	}
}
