package main

import (
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/spf13/pflag"

	"hookpin/internal/claude"
	"hookpin/internal/command/export"
	"hookpin/internal/command/report"
	"hookpin/internal/gather"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

func exportCommand() command {
	return command{
		name:     "export",
		operands: "managed|permissions",
		summary:  "Print Claude Code's own settings, made from the policy and pins",
		details: `"managed" is for managed-settings.json: hooks that no user or project can switch
off, and the lists of allowed and denied MCP servers.
"permissions" is for a project's .claude/settings.json: deny rules that hide
tools and cover @file mentions, the sandbox's domains and a limit on results.
What Claude Code cannot express is left out and named on standard error.`,
		examples: []string{
			"hookpin export managed --policy org.toml --binary /usr/bin/hookpin",
			"hookpin export permissions --block-writes",
		},
		setup: func(flags *pflag.FlagSet) action {
			choose := policyFlag(flags, policyfile.SharedLayers)
			binary := flags.String("binary", "",
				"managed: hookpin's absolute `PATH` on the machines (default: this one's)")
			blockWrites := flags.Bool("block-writes", false,
				"permissions: also deny files such as .env, which then cannot be written either")
			return func(operands []string) error {
				what := strings.Join(operands, " ")
				switch {
				case what != "managed" && what != "permissions":
					return usageError("export", `say "managed" or "permissions"`)
				case what == "managed" && *blockWrites, what == "permissions" && *binary != "":
					return usageError("export", "--binary is for managed, and --block-writes for permissions")
				}
				m, layers, err := choose()
				if err != nil {
					return err
				}
				if what == "managed" {
					return exportManaged(m, layers, *binary)
				}
				return exportPermissions(m, layers, *blockWrites)
			}
		},
	}
}

// policyFlag declares --policy, and returns a function that loads the layers it stands for.
// Without the flag, inForce reads them.
func policyFlag(
	flags *pflag.FlagSet, inForce func(*machine.Machine) (policy.Layers, error),
) func() (*machine.Machine, policy.Layers, error) {
	file := flags.String("policy", "", "use the policy in `FILE` alone, not those in force here")
	return func() (*machine.Machine, policy.Layers, error) {
		m, err := findMachine()
		if err != nil {
			return nil, nil, err
		}
		if *file != "" {
			p, err := policyfile.File(m, *file)
			return m, policy.Layers{{Scope: policy.Project, Path: *file, Policy: p}}, err
		}
		layers, err := inForce(m)
		return m, layers, err
	}
}

func exportManaged(m *machine.Machine, layers policy.Layers, binary string) (err error) {
	// The settings may be for another system than this one.
	if binary != "" && !path.IsAbs(binary) && strings.IndexByte(binary, ':') != 1 {
		return usageError("export", "--binary must be an absolute path, since a project can change PATH")
	}
	if binary == "" {
		binary, err = os.Executable()
		if err != nil {
			return err
		}
		printNotes("hooks: they run " + binary +
			", and block every call where that is missing; --binary names another path")
	}
	config := claude.Load(m)
	for _, problem := range config.Problems {
		if problem.Broken {
			return problem // An allow list without that file's servers would refuse them.
		}
	}
	settings, notes := export.ToManaged(m, layers, config.Servers, binary)
	printNotes(notes.Lines()...)
	return printJSON(settings)
}

func exportPermissions(m *machine.Machine, layers policy.Layers, blockWrites bool) error {
	pinned, err := report.PinnedTools(m, layers)
	if err != nil {
		return err
	}
	source := export.Source{Layers: layers, Facts: gather.Facts(m), BlockWrites: blockWrites}
	for _, tool := range pinned {
		source.Pinned = append(source.Pinned, tool.Name)
	}
	settings, notes := export.ToPermissions(source)
	printNotes(notes.Lines()...)
	return printJSON(settings)
}

func printNotes(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(os.Stderr, show.Line(line))
	}
}
