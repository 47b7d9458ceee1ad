package main

import (
	"os"
	"strings"

	"github.com/spf13/pflag"

	"hookpin/internal/command/ci"
)

func runCommand() command {
	return command{
		name:     "run",
		operands: "-- claude -p …",
		summary:  "Run Claude Code in CI, with hooks that no checkout can switch off",
		details: `It checks the MCP servers against their pins, and stops if one fails. It then
runs the agent under a frozen copy of the policy and pins. The exit status is
the agent's, unless a check fails, no hook ran or a prompt was held.`,
		examples: []string{
			`hookpin run -- claude -p "Label issue 7"`,
			`hookpin run --policy-ref origin/main --fail-on-deny -- claude -p "Review this"`,
		},
		setup: func(flags *pflag.FlagSet) action {
			// "run claude -p" is to be told of the missing "--", and not of an unknown flag.
			flags.SetInterspersed(false)
			options := ci.Options{Log: os.Stderr}
			flags.StringVar(&options.PolicyRef, "policy-ref", "",
				"take the policy, pins and servers from the git `REF`, and load none of the checkout's settings")
			policies := flags.StringArray("policy", nil,
				"also apply the policy in `FILE`, which the checkout cannot loosen")
			flags.BoolVar(&options.FailOnDeny, "fail-on-deny", false,
				"exit 1 if anything was denied, refused or withheld")
			flags.StringVar(&options.Summary, "summary", "",
				"append a Markdown summary to `FILE` (default $GITHUB_STEP_SUMMARY)")
			return func([]string) error {
				operands, agent := splitAtDash(flags)
				if len(operands) > 0 || len(agent) == 0 {
					return usageError("run", `the agent's command goes after "--"`)
				}
				// With --policy-ref "$BASE" and BASE unset, the policy must not come from the checkout.
				if flags.Changed("policy-ref") && options.PolicyRef == "" {
					return usageError("run", "--policy-ref is empty")
				}
				if len(*policies) > 1 {
					return usageError("run", "--policy takes one file, which can name others in extends")
				}
				options.Policy = strings.Join(*policies, "")
				if flags.Changed("policy") && options.Policy == "" {
					return usageError("run", "--policy is empty")
				}
				return runAgent(agent, options)
			}
		},
	}
}

func runAgent(agent []string, options ci.Options) error {
	// The agent starts in the working directory, so a project named by an outer Claude Code session does not count.
	_ = os.Unsetenv("CLAUDE_PROJECT_DIR")
	m, err := findMachine()
	if err != nil {
		return err
	}
	options.NamesOnly = underAgent()
	status, err := ci.Run(m, agent, options)
	if err != nil {
		return err
	}
	return exitCode(status)
}
