package main

import (
	"github.com/spf13/pflag"

	"hookpin/internal/command/setup"
)

func uninstallCommand() command {
	return command{
		name:    "uninstall",
		summary: "Take hookpin's hooks and relays out of this project",
		details: `It also removes the launcher and the binaries beside it. The policy, the pins
and your other settings stay as they are.`,
		examples: []string{"hookpin uninstall", "hookpin uninstall --user"},
		setup: func(flags *pflag.FlagSet) action {
			user := flags.Bool("user", false, "take it out of your own settings and servers instead")
			edit := declareEditFlags(flags)
			return func(operands []string) error {
				if len(operands) > 0 {
					return usageError("uninstall", "it takes no operands")
				}
				m, err := findMachine()
				if err != nil {
					return err
				}
				return editError(setup.Uninstall(m, *user, edit.options()))
			}
		},
	}
}
