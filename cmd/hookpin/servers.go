package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"hookpin/internal/claude"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// serverFlags are what pin and check share of their command lines.
type serverFlags struct {
	set       *pflag.FlagSet
	mcpConfig *[]string
	timeout   *time.Duration
}

func declareServerFlags(flags *pflag.FlagSet) serverFlags {
	return serverFlags{
		flags,
		flags.StringArray("mcp-config", nil, "also read servers from `FILE`, as Claude Code's flag does"),
		flags.Duration("timeout", 0, "wait this long for each server (default: [pins] timeout)"),
	}
}

// A selection is the servers that a command line names, and their surroundings.
type selection struct {
	machine *machine.Machine
	layers  policy.Layers
	config  claude.Config
	servers []claude.Server
	named   bool // the command line names them
	given   bool // and gives the command
}

func (f serverFlags) selectServers(command string) (s selection, err error) {
	names, words := splitAtDash(f.set)
	s.named, s.given = len(names) > 0, f.set.ArgsLenAtDash() >= 0
	switch {
	case s.given && (len(names) != 1 || names[0] == "" || len(words) == 0):
		return s, usageError(command, "-- takes one server's name before it, and its command after")
	case *f.timeout < 0:
		return s, usageError(command, "--timeout cannot be negative")
	}
	if s.machine, err = findHost(); err != nil {
		return s, err
	}
	if s.layers, err = policyfile.Layers(s.machine); err != nil {
		return s, err
	}
	s.config = claude.LoadWith(s.machine, claude.Options{MCPConfig: *f.mcpConfig})
	if s.given {
		s.servers = []claude.Server{standing.Given(s.machine, s.config, names[0], words)}
		return s, nil
	}
	s.servers, err = standing.Select(s.machine, s.config, names)
	return s, err
}

// problems returns what is wrong in the configuration of the selected servers,
// and whether part of it is unusable, so that servers may have been missed.
func (s selection) problems() (problems []claude.Problem, broken bool) {
	for _, p := range s.config.Problems {
		selected := slices.ContainsFunc(s.servers, func(server claude.Server) bool {
			return server.Name == p.Server && server.File == p.File && !server.Disabled
		})
		// A selected server's broken entry is the cause in its own result.
		if selected && !p.Broken || !selected && !s.named {
			p.File = s.machine.Short(p.File)
			problems, broken = append(problems, p), broken || p.Broken
		}
	}
	return problems, broken
}

// reviewStyle wraps only for a terminal, so that a saved review can be searched.
func reviewStyle() show.Style {
	if !isTerminal(os.Stdout) {
		return show.Style{}
	}
	return stdoutStyle()
}

// progress returns a function that shows, on a terminal, which servers are still awaited.
func progress() func(waiting []string) {
	if !isTerminal(os.Stderr) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return func(waiting []string) {
		line := ""
		if len(waiting) > 0 {
			line = fmt.Sprintf("Waiting for %s: %s", show.Count(len(waiting), "server"), show.Line(strings.Join(waiting, ", ")))
		}
		fmt.Fprint(os.Stderr, "\r\x1b[K", show.Clip(line, stdoutStyle().Width-2))
	}
}
