package main

import (
	"time"

	"github.com/spf13/pflag"

	"hookpin/internal/claude"
	"hookpin/internal/pin/standing"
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
		set:       flags,
		mcpConfig: flags.StringArray("mcp-config", nil, "also read servers from `FILE`, as Claude Code's flag does"),
		timeout:   flags.Duration("timeout", 0, "wait this long for each server (default: [pins] timeout)"),
	}
}

// A selection is the servers that a command line asks for, with the policy and configuration around them.
type selection struct {
	machine      *machine.Machine
	layers       policy.Layers
	config       claude.Config
	servers      []claude.Server
	named        bool // the command line names the servers; otherwise they are all that are configured
	commandGiven bool // the command line is "NAME -- COMMAND…"
}

// selectServers reads the operands "[SERVER…]" or "NAME -- COMMAND…" of the command called commandName.
func (f serverFlags) selectServers(commandName string) (selection, error) {
	names, words := splitAtDash(f.set)
	s := selection{named: len(names) > 0, commandGiven: f.set.ArgsLenAtDash() >= 0}
	hasNameAndCommand := len(names) == 1 && names[0] != "" && len(words) > 0
	if s.commandGiven && !hasNameAndCommand {
		return selection{}, usageError(commandName, "-- takes one server's name before it, and its command after")
	}
	if *f.timeout < 0 {
		return selection{}, usageError(commandName, "--timeout cannot be negative")
	}

	var err error
	s.machine, err = findMachine()
	if err != nil {
		return selection{}, err
	}
	s.layers, err = policyfile.Layers(s.machine)
	if err != nil {
		return selection{}, err
	}
	s.config = claude.LoadWith(s.machine, claude.Options{MCPConfig: *f.mcpConfig})
	if s.commandGiven {
		s.servers = []claude.Server{standing.Given(s.machine, s.config, names[0], words)}
		return s, nil
	}
	s.servers, err = standing.Select(s.machine, s.config, names)
	return s, err
}
