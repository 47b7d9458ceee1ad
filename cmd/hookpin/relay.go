package main

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/pflag"

	"hookpin/internal/claude"
	"hookpin/internal/gather"
	"hookpin/internal/mcp"
	"hookpin/internal/pin/relay"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// A session keeps one relay for each server, so memory counts for more than speed.
const (
	relayProcessors = 2  // saves 1 MB against 16 processors
	relayGCPercent  = 25 // saves 2 MB
)

func relayCommand() command {
	return command{
		name:     "relay",
		operands: "NAME [-- COMMAND…]",
		summary:  "Stand in for an MCP server, withholding what differs from its pin",
		details:  `Claude Code runs this in the server's place. "hookpin wrap" writes the entry.`,
		examples: []string{
			"hookpin relay notes -- npx -y notes-mcp@1.4.2",
			"hookpin relay tracker --http https://mcp.example.com/mcp",
		},
		setup: func(flags *pflag.FlagSet) action {
			httpURL := flags.String("http", "", "bridge to the Streamable HTTP server at `URL`")
			sseURL := flags.String("sse", "", "bridge to the SSE server at `URL`")
			runDir := flags.String("run", "", "use the policy and pins that \"hookpin run\" froze in `DIR`")
			return func([]string) error {
				names, words := splitAtDash(flags)
				launches := givenLaunches(words, *httpURL, *sseURL)
				if len(names) != 1 || len(launches) != 1 {
					return usageError("relay",
						"give the server's name, and one of -- COMMAND, --http URL and --sse URL")
				}
				return runRelay(names[0], launches[0], *runDir)
			}
		},
	}
}

// givenLaunches returns a launch for each of -- COMMAND, --http and --sse that the command line has.
func givenLaunches(words []string, httpURL, sseURL string) []claude.Launch {
	var launches []claude.Launch
	if len(words) > 0 {
		launches = append(launches, claude.Launch{Transport: mcp.Stdio, Command: words[0], Args: words[1:]})
	}
	if httpURL != "" {
		launches = append(launches, claude.Launch{Transport: mcp.HTTP, URL: httpURL})
	}
	if sseURL != "" {
		launches = append(launches, claude.Launch{Transport: mcp.SSE, URL: sseURL})
	}
	return launches
}

func runRelay(name string, launch claude.Launch, runDir string) error {
	runtime.GOMAXPROCS(relayProcessors)
	debug.SetGCPercent(relayGCPercent)
	m, err := findMachine()
	if err != nil {
		return err
	}
	m = m.InRun(runDir)
	var session *sessions.Session // the hook keeps its list of the project's .env files there
	if id := m.Env.Get("CLAUDE_CODE_SESSION_ID"); id != "" {
		session = sessions.Open(m, id)
	}
	facts := func() policy.Facts { return gather.SessionFacts(m, session) }
	err = relay.Run(m, name, launch, relay.Parent(), facts)
	if serverExit, ok := errors.AsType[*mcp.ExitError](err); ok {
		return exitCode(serverExit.Status())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
