package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"hookpin/internal/command/setup"
	"hookpin/internal/pin/review"
	"hookpin/internal/store/machine"
)

func initCommand() command {
	return command{
		name:     "init",
		operands: "[RELEASE-FOLDER]",
		summary:  "Set hookpin up in this project",
		details: `It reviews and pins the MCP servers that have no pin, drafts a policy if there
is none, puts the relay before the stdio servers of .mcp.json, and adds the
hooks to .claude/settings.json. It shows each change first. A second run
changes nothing. With --vendor, RELEASE-FOLDER holds binaries for other
platforms and their checksums.txt.`,
		examples: []string{"hookpin init", "hookpin init --dry-run", "hookpin init --vendor dist", "hookpin init --user"},
		setup: func(flags *pflag.FlagSet) action {
			var o setup.InitOptions
			flags.BoolVar(&o.User, "user", false, "set it up for all your projects instead")
			flags.BoolVar(&o.Vendor, "vendor", false, "keep binaries in the repository, so that a clone needs nothing installed")
			flags.BoolVar(&o.NoRelay, "no-relay", false, "leave the servers' entries as they are")
			flags.BoolVar(&o.AcceptFindings, "accept-findings", false, "pin a server even if it has a high finding")
			edit := editFlags(flags)
			return func(operands []string) error {
				switch {
				case len(operands) > 1, len(operands) == 1 && !o.Vendor:
					return usageError("init", "it takes one folder, and only with --vendor")
				case o.User && o.Vendor:
					return usageError("init", "--vendor is for a project, not for --user")
				case len(operands) == 1:
					o.Release = operands[0]
				}
				o.Unattended, _ = flags.GetBool("yes")
				return edit(func(m *machine.Machine, options setup.Options) error {
					o.Options, o.Progress = options, progress()
					return runInit(m, o)
				})
			}
		},
	}
}

func runInit(m *machine.Machine, o setup.InitOptions) error {
	left, err := setup.Init(context.Background(), m, o)
	switch {
	case err != nil || left == nil:
		return err
	case slices.ContainsFunc(left, func(s review.State) bool { return s != review.Unlisted }):
		return exitFound
	}
	return exitUnverified
}

// editFlags declares the flags of a command that edits Claude Code's files, and returns what runs it.
func editFlags(flags *pflag.FlagSet) func(run func(*machine.Machine, setup.Options) error) error {
	// command.guard lets a dry run pass, so --dry-run=false must not undo it.
	dryRun := new(false)
	flags.BoolFunc("dry-run", "show the changes, but make none and start no server", func(string) error {
		*dryRun = true
		return nil
	})
	yes := flags.BoolP("yes", "y", false, "do not ask")
	return func(run func(*machine.Machine, setup.Options) error) error {
		m, err := findHost()
		if err != nil {
			return err
		}
		err = run(m, setup.Options{Out: os.Stdout, Style: stdoutStyle(), Confirm: confirmer(*yes), DryRun: *dryRun})
		if errors.Is(err, setup.ErrDeclined) {
			return exitFound
		}
		return err
	}
}
