package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

func helpCommand() command {
	return command{
		name:     "help",
		operands: "[COMMAND]",
		summary:  "List the commands, or show how to use one",
		examples: []string{"hookpin help pin"},
		setup: func(*pflag.FlagSet) action {
			return func(operands []string) error {
				if len(operands) == 0 {
					printOverview()
					return nil
				}
				c, err := findCommand(operands[0])
				if err == nil {
					printHelp(c)
				}
				return err
			}
		},
	}
}

func printOverview() {
	fmt.Print("hookpin checks Claude Code's tool calls against a policy and pins MCP tool\ndefinitions. Start with \"hookpin init\" in a repository.\n\nCommands:\n")
	for _, c := range commands() {
		fmt.Printf("  %-11s %s\n", c.name, c.summary)
	}
	fmt.Println("\n\"hookpin help COMMAND\" shows a command's flags and examples.")
}

func printHelp(c command) {
	flags, _ := c.prepare()
	usage := "hookpin " + c.name
	if flags.HasAvailableFlags() {
		usage += " [FLAGS]"
	}
	fmt.Printf("Usage: %s\n\n%s.\n", strings.TrimSpace(usage+" "+c.operands), c.summary)
	if c.details != "" {
		fmt.Printf("\n%s\n", c.details)
	}
	if flags.HasAvailableFlags() {
		fmt.Printf("\nFlags:\n%s", strings.ReplaceAll(flags.FlagUsagesWrapped(80), "[=true|false]", "             "))
	}
	fmt.Printf("\nExamples:\n  %s\n", strings.Join(c.examples, "\n  "))
}
