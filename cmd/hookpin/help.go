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
		setup:    func(*pflag.FlagSet) action { return runHelp },
	}
}

func runHelp(operands []string) error {
	if len(operands) == 0 {
		printOverview()
		return nil
	}
	c, err := findCommand(operands[0])
	if err != nil {
		return err
	}
	printHelp(c)
	return nil
}

func printOverview() {
	fmt.Print(`hookpin checks Claude Code's tool calls against a policy and pins MCP tool
definitions. Start with "hookpin init" in a repository.
`)
	for _, g := range groups() {
		fmt.Printf("\n%s:\n", g.title)
		for _, c := range g.commands {
			fmt.Printf("  %-11s %s\n", c.name, c.summary)
		}
	}
	fmt.Println()
	fmt.Println(`"hookpin help COMMAND" shows a command's flags and examples.`)
}

func printHelp(c command) {
	flags, _ := c.prepare()
	usage := "hookpin " + c.name
	if flags.HasAvailableFlags() {
		usage += " [FLAGS]"
	}
	if c.operands != "" {
		usage += " " + c.operands
	}
	fmt.Printf("Usage: %s\n\n%s.\n", usage, c.summary)
	if c.details != "" {
		fmt.Printf("\n%s\n", c.details)
	}
	if flags.HasAvailableFlags() {
		fmt.Printf("\nFlags:\n%s", flagUsages(flags))
	}
	fmt.Printf("\nExamples:\n  %s\n", strings.Join(c.examples, "\n  "))
}

func flagUsages(flags *pflag.FlagSet) string {
	// pflag prints this after --dry-run, which ignores any value. Spaces in its place keep the columns aligned.
	const optionalValue = "[=true|false]"
	blank := strings.Repeat(" ", len(optionalValue))
	return strings.ReplaceAll(flags.FlagUsagesWrapped(defaultWidth), optionalValue, blank)
}
