package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"hookpin/internal/command/diff"
	"hookpin/internal/show"
)

func diffCommand() command {
	return command{
		name:     "diff",
		operands: "[REF]",
		summary:  "Show what a change does to the policy, the pins and the hook",
		details: `It compares the work tree with the commit at which it left REF. The default is
the pull request's base branch, or else the default branch. It starts no server.
The exit status is 1 if something loosens the guard or may, as a pin that
accepts new text does, and 2 for a broken file on either side.`,
		examples: []string{"hookpin diff", "hookpin diff origin/main --format markdown"},
		setup: func(flags *pflag.FlagSet) action {
			format := formatFlag(flags, "markdown")
			return func(operands []string) error {
				if len(operands) > 1 {
					return usageError("diff", "it takes one git revision, or none")
				}
				return runDiff(strings.Join(operands, ""), *format)
			}
		},
	}
}

// markdownWidth is where the text in a block of code wraps, since the page would not wrap it.
const markdownWidth = 100

func runDiff(ref, format string) error {
	m, err := findMachine()
	if err != nil {
		return err
	}
	style, render := reviewStyle(), (*diff.Report).Text
	if format == "markdown" {
		style, render = show.Style{Width: markdownWidth, NamesOnly: style.NamesOnly}, (*diff.Report).Markdown
	}
	report, err := diff.Compare(m, ref, style)
	if err != nil {
		return err
	}
	_, err = fmt.Print(render(report))
	switch {
	case err != nil:
		return err
	case report.Broken():
		return exitBroken
	case report.Loosens():
		return exitFound
	}
	return nil
}
