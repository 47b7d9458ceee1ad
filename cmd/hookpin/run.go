package main

import (
	"os"

	"github.com/spf13/pflag"

	"hookpin/internal/command/ci"
)

func runCommand() command {
	return command{
		name:     "run",
		operands: "-- claude -p …",
		summary:  "Run Claude Code in CI, under hooks that the checkout cannot switch off",
		details: `It checks the MCP servers against their pins, and stops if one fails. It then
runs the agent under a frozen copy of the policy and pins. The exit status is the
agent's, unless a check fails, no hook ran or a prompt was held.`,
		examples: []string{
			`hookpin run -- claude -p "Label issue 7"`,
			`hookpin run --policy-ref origin/main --fail-on-deny -- claude -p "Review this"`,
		},
		setup: func(flags *pflag.FlagSet) action {
			options := ci.Options{Log: os.Stderr}
			flags.StringVar(&options.PolicyRef, "policy-ref", "", "take the policy, pins and servers from the git `REF`, and load none of the checkout's settings")
			flags.BoolVar(&options.FailOnDeny, "fail-on-deny", false, "exit 1 if anything was denied")
			flags.StringVar(&options.Summary, "summary", "", "append a Markdown summary to `FILE` (default $GITHUB_STEP_SUMMARY)")
			return func([]string) error {
				before, argv := splitAtDash(flags)
				switch {
				case len(before) > 0 || len(argv) == 0:
					return usageError("run", `the agent's command goes after "--"`)
				case flags.Changed("policy-ref") && options.PolicyRef == "":
					// An unset variable must not quietly put the checkout in charge.
					return usageError("run", "--policy-ref is empty")
				}
				// Claude Code starts in the working directory, whatever this says.
				_ = os.Unsetenv("CLAUDE_PROJECT_DIR")
				m, err := findHost()
				if err != nil {
					return err
				}
				status, err := ci.Run(m, argv, options)
				if err != nil {
					return err
				}
				return exitCode(status)
			}
		},
	}
}
