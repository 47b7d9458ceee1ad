package main

import (
	"errors"
	"os"

	"github.com/spf13/pflag"

	"hookpin/internal/show"
)

func testCommand() command {
	return command{
		name:     "test",
		operands: "[FILE]",
		summary:  "Validate the policy and run its [test.*] tables",
		details: `FILE stands in for the project's policy. It warns of a tool pattern or an args
name that matches nothing in the pins. It exits 1 if a test fails, and 2 if a
policy is broken.`,
		examples: []string{"hookpin test", "hookpin test --format json draft.toml"},
		setup: func(flags *pflag.FlagSet) action {
			format := formatFlag(flags, "json")
			return func(operands []string) error {
				if len(operands) > 1 {
					return usageError("test", "it takes one file")
				}
				return runTest(flags.Arg(0), *format)
			}
		},
	}
}

// runTest tests the policies in force, with file in place of the project's unless it is empty.
func runTest(file, format string) error {
	_, project, err := openProject(file)
	if err != nil {
		return err
	}
	report, err := project.Test()
	if err != nil {
		return err
	}
	if len(report.Files) == 0 {
		return show.Hint(errors.New("there is no policy to test"), `"hookpin init" drafts .claude/hookpin.toml`)
	}
	if format == "json" {
		if err := printJSON(report); err != nil {
			return err
		}
	} else {
		report.Write(os.Stdout, stdoutStyle())
	}
	if report.Failed > 0 {
		return exitFound
	}
	return nil
}
