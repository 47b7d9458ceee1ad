package main

import (
	"errors"
	"os"

	"github.com/spf13/pflag"

	"hookpin/internal/command/allow"
	"hookpin/internal/show"
)

func allowCommand() command {
	return command{
		name:    "allow",
		summary: "Let the call that was last denied or asked about pass from now on",
		details: `It shows this project's latest objection and the narrowest edit that lifts it,
and asks before it writes. The edit goes to .claude/hookpin.local.toml, which is
yours alone and which git ignores. It never opens a credential file, lets a
secret out, or loosens the rules that guard hookpin itself.`,
		examples: []string{
			"hookpin allow",
			"hookpin allow --project",
			"hookpin allow --user",
		},
		setup: func(flags *pflag.FlagSet) action {
			project := flags.Bool("project", false, "edit the project's shared policy instead")
			user := flags.Bool("user", false, "edit your policy for all projects instead")
			yes := flags.BoolP("yes", "y", false, "do not ask")
			return func(operands []string) error {
				options := allow.Options{Out: os.Stdout, Confirm: askInTerminal}
				switch {
				case len(operands) > 0:
					return usageError("allow", "it takes no operand, since it acts on the latest objection")
				case *project && *user:
					return usageError("allow", "give --project or --user, not both")
				case *project:
					options.Target = allow.Project
				case *user:
					options.Target = allow.User
				}
				if *yes {
					options.Confirm = agree
				}
				return runAllow(options)
			}
		},
	}
}

func runAllow(options allow.Options) error {
	m, err := findMachine()
	if err != nil {
		return err
	}
	err = allow.Run(m, options)
	if errors.Is(err, allow.ErrStands) {
		return exitFound
	}
	return err
}

// askInTerminal is ask, but takes no answer from a pipe or a file.
func askInTerminal(question string) (bool, error) {
	if !isTerminal(os.Stdin) {
		return false, show.Hint(errors.New("nothing was changed, since there is no terminal to ask in"),
			"run this in a terminal")
	}
	return ask(question)
}
