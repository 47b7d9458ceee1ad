package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"hookpin/internal/command/explain"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

func explainCommand() command {
	return command{
		name:     "explain",
		operands: "TOOL [JSON] | [PowerShell] -- COMMAND | --last",
		summary:  "Show how the policy decides a call, and how to change that",
		details: `Nothing is run, logged or counted. Put a command in quotes, so that your own
shell leaves its pipes and redirections alone.`,
		examples: []string{
			`hookpin explain -- 'cat ~/.ssh/id_ed25519 | base64'`,
			`hookpin explain PowerShell -- 'Get-Content .env'`,
			`hookpin explain mcp__mail__send_email '{"to": "sam@example.net"}'`,
			"hookpin explain --last",
		},
		setup: func(flags *pflag.FlagSet) action {
			last := flags.Bool("last", false, "explain this project's latest call that was denied or asked about")
			format := formatFlag(flags, "json")
			return func(operands []string) error {
				if *last && len(operands) > 0 {
					return usageError("explain", "give --last or a call, not both")
				}
				m, project, err := openProject("")
				if err != nil {
					return err
				}
				if *last {
					return explainLast(m, project, *format)
				}
				call, err := parseCall(splitAtDash(flags))
				if err != nil {
					return err
				}
				warnOfBareName(call.Tool)
				return printExplanation(project.Explain(call.Tool, project.Decide(call)), *format)
			}
		},
	}
}

// warnOfBareName keeps "allow" for a name such as send_email or printenv from being read as the answer for that MCP
// tool or command. Claude Code's own tools have capitals, but those of a program that imports the hook need not.
func warnOfBareName(tool string) {
	if tool == strings.ToLower(tool) && !strings.HasPrefix(tool, "mcp__") {
		printWarning(show.Hint(fmt.Errorf("%.80q is judged as one of the client's own tools", tool),
			"name an MCP tool as mcp__SERVER__TOOL, and put a shell command after --"))
	}
}

// openProject reads the policy, with file in place of the project's if it is given.
func openProject(file string) (*machine.Machine, *explain.Project, error) {
	m, err := findMachine()
	if err != nil {
		return nil, nil, err
	}
	layers, err := policyfile.LayersWith(m, file)
	if err != nil {
		return nil, nil, err
	}
	return m, explain.NewProject(m, layers), nil
}

// parseCall returns the call for "TOOL [JSON]", which are the operands, or for the words of "-- COMMAND".
func parseCall(operands, words []string) (policy.Call, error) {
	isTool := func(name string) bool { return len(operands) == 1 && strings.EqualFold(operands[0], name) }
	forBash := len(operands) == 0 || isTool("Bash")
	var call policy.Call
	switch {
	case forBash && len(words) == 1:
		call = shellCall("Bash", words[0])
	case forBash && len(words) > 1: // The person's shell has already split the command.
		call = shellCall("Bash", show.ShellWords(words...))
	case isTool("PowerShell") && len(words) > 0:
		call = shellCall("PowerShell", strings.Join(words, " ")) // as pwsh -Command joins them
	case len(operands) == 1 && len(words) == 0:
		call = policy.Call{Tool: operands[0], Input: "{}"}
	case len(operands) == 2 && len(words) == 0:
		call = policy.Call{Tool: operands[0], Input: cmp.Or(operands[1], "{}")}
	default:
		return policy.Call{}, usageError("explain", "give a tool and its input, a command after --, or --last")
	}

	input, err := strictjson.Parse(call.Input)
	if err != nil || !input.IsObject() {
		return policy.Call{}, usageError("explain",
			`the input is not a JSON object, such as '{"file_path": "notes.md"}'; a shell command goes after --`)
	}
	if err := explain.Check(call); err != nil {
		return policy.Call{}, err
	}
	call.Cwd, err = os.Getwd()
	return call, err
}

func shellCall(tool, script string) policy.Call {
	return policy.Call{Tool: tool, Input: `{"command":` + strictjson.Quote(script) + "}"}
}

// explainLast explains the decision that the hook stored when it last denied a call or asked about one.
func explainLast(m *machine.Machine, project *explain.Project, format string) error {
	last, err := sessions.LoadLast(m)
	if files.Missing(err) {
		if format == "json" {
			return printJSON(project.Explain("", policy.Decision{Effect: policy.Allow}))
		}
		fmt.Println("No call in this project has been denied or asked about.")
		return nil
	}
	if err != nil {
		return err
	}
	if format == "text" {
		fmt.Printf("At %s, ", last.Time.Local().Format(time.DateTime))
	}
	decision := policy.Decision{Effect: last.Effect, AuditOnly: last.AuditOnly, Verdicts: last.Verdicts}
	explanation := project.Explain(last.Tool, decision)
	if err := printExplanation(explanation, format); err != nil {
		return err
	}
	if notice := project.AllowNotice(decision, explanation); format == "text" && notice != "" {
		fmt.Printf("\nhint: %s\n", notice)
	}
	return nil
}

func printExplanation(explanation explain.Explanation, format string) error {
	if format == "json" {
		return printJSON(explanation)
	}
	if explanation.Tool != "" {
		explanation.Write(os.Stdout, stdoutStyle())
	}
	return nil
}
