package main

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/pflag"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin/relay"
)

func relayCommand() command {
	return command{
		name:     "relay",
		operands: "NAME [-- COMMAND…]",
		summary:  "Serve an MCP server on stdio, withholding what differs from its pin",
		details:  "Claude Code runs this in the server's place. \"hookpin wrap\" writes the entry.",
		examples: []string{"hookpin relay notes -- npx -y notes-mcp@1.4.2", "hookpin relay tracker --http https://mcp.example.com/mcp"},
		setup: func(flags *pflag.FlagSet) action {
			http := flags.String("http", "", "bridge to the Streamable HTTP server at `URL`")
			sse := flags.String("sse", "", "bridge to the SSE server at `URL`")
			runDir := flags.String("run", "", "use the policy and pins that \"hookpin run\" froze in `DIR`")
			return func([]string) error {
				names, words := splitAtDash(flags)
				var given []claude.Launch
				if len(words) > 0 {
					given = append(given, claude.Launch{Transport: mcp.Stdio, Command: words[0], Args: words[1:]})
				}
				if *http != "" {
					given = append(given, claude.Launch{Transport: mcp.HTTP, URL: *http})
				}
				if *sse != "" {
					given = append(given, claude.Launch{Transport: mcp.SSE, URL: *sse})
				}
				if len(names) != 1 || len(given) != 1 {
					return usageError("relay", "give the server's name, and one of -- COMMAND, --http URL and --sse URL")
				}
				return runRelay(names[0], given[0], *runDir)
			}
		},
	}
}

func runRelay(name string, given claude.Launch, runDir string) error {
	// A session keeps one relay for each server, so memory counts for more than speed. Of about 14 MB,
	// the first setting saves 1 MB against 16 processors, and the second 2 MB.
	runtime.GOMAXPROCS(2)
	debug.SetGCPercent(25)
	m, err := findHost()
	if err != nil {
		return err
	}
	err = relay.Run(m.InRun(runDir), name, given, relay.Parent())
	if exit, ok := errors.AsType[*mcp.ExitError](err); ok {
		return exitCode(exit.Status())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
