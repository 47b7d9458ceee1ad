package main

import (
	"context"

	"github.com/spf13/pflag"

	"hookpin/internal/command/setup"
	"hookpin/internal/pin/review"
)

func initCommand() command {
	return command{
		name:     "init",
		operands: "[RELEASE-FOLDER]",
		summary:  "Set hookpin up in this project",
		details: `It reviews and pins the MCP servers that have no pin, drafts a policy if there
is none, puts the relay before the stdio servers of .mcp.json and of your local
scope, and adds the hooks to .claude/settings.json. It shows each change first.
A second run changes nothing. With --vendor, RELEASE-FOLDER holds binaries for
other platforms and their checksums.txt.`,
		examples: []string{
			"hookpin init",
			"hookpin init --dry-run",
			"hookpin init --vendor dist",
			"hookpin init --user",
		},
		setup: func(flags *pflag.FlagSet) action {
			var options setup.InitOptions
			flags.BoolVar(&options.User, "user", false, "set it up for all your projects instead")
			flags.BoolVar(&options.Vendor, "vendor", false,
				"keep binaries in the repository, so that a clone needs nothing installed")
			flags.BoolVar(&options.NoRelay, "no-relay", false, "leave the servers' entries as they are")
			flags.BoolVar(&options.AcceptFindings, "accept-findings", false,
				"pin a server even if it has a high finding")
			edit := declareEditFlags(flags)
			return func(operands []string) error { return runInit(operands, options, edit) }
		},
	}
}

func runInit(operands []string, options setup.InitOptions, edit *editFlags) error {
	switch {
	case len(operands) > 1, len(operands) == 1 && !options.Vendor:
		return usageError("init", "it takes one folder, and only with --vendor")
	case options.User && options.Vendor:
		return usageError("init", "--vendor is for a project, not for --user")
	}
	if len(operands) == 1 {
		options.Release = operands[0]
	}
	options.Options = edit.options()
	options.Unattended = edit.yes
	options.Progress = progressPrinter()

	m, err := findMachine()
	if err != nil {
		return err
	}
	if !options.DryRun {
		options.Pager = reviewPager(m, edit.yes)
	}
	unpinned, err := setup.Init(context.Background(), m, options)
	if err != nil {
		return editError(err)
	}
	return initExitCode(unpinned)
}

// initExitCode returns the status for the servers that init has left without a pin.
func initExitCode(unpinned []review.State) exitCode {
	code := exitOK
	for _, state := range unpinned {
		if state != review.Unlisted {
			return exitFound
		}
		code = exitUnverified
	}
	return code
}
