package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"hookpin/internal/show"
)

func testCommand() command {
	return command{
		name:     "test",
		operands: "[FILE]",
		summary:  "Validate the policy and run its [test.*] tables",
		details:  "FILE stands in for the project's policy. A tool pattern or args name that matches\nnothing in the pinned schemas is a warning. It exits 1 if a test fails, and 2 if\na policy is broken.",
		examples: []string{"hookpin test", "hookpin test --format json draft.toml"},
		setup: func(flags *pflag.FlagSet) action {
			format := formatFlag(flags, "json")
			return func(operands []string) error {
				if len(operands) > 1 {
					return usageError("test", "it takes one file")
				}
				_, project, err := openProject(strings.Join(operands, ""))
				if err != nil {
					return err
				}
				report, err := project.Test()
				switch {
				case err != nil:
					return err
				case len(report.Files) == 0:
					return show.Hint(errors.New("there is no policy to test"), `"hookpin init" drafts .claude/hookpin.toml`)
				case *format == "json":
					err = printJSON(report)
				default:
					report.Write(os.Stdout, stdoutStyle())
				}
				if err == nil && report.Failed > 0 {
					return exitFound
				}
				return err
			}
		},
	}
}
