package main

import (
	"github.com/spf13/pflag"

	"hookpin/internal/command/setup"
	"hookpin/internal/store/machine"
)

func uninstallCommand() command {
	return command{
		name:     "uninstall",
		summary:  "Take hookpin's hooks and relays out of this project",
		details:  "It also removes the launcher and the binaries beside it. The policy, the pins\nand every other byte stay.",
		examples: []string{"hookpin uninstall", "hookpin uninstall --user"},
		setup: func(flags *pflag.FlagSet) action {
			user := flags.Bool("user", false, "take it out of your own settings and servers instead")
			edit := editFlags(flags)
			return func(operands []string) error {
				if len(operands) > 0 {
					return usageError("uninstall", "it takes no operands")
				}
				return edit(func(m *machine.Machine, o setup.Options) error { return setup.Uninstall(m, *user, o) })
			}
		},
	}
}
