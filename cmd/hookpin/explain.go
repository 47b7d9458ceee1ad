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
		operands: "TOOL [JSON] | -- COMMAND | --last",
		summary:  "Show how the policy decides a call, and how to change that",
		details:  "Nothing is run, logged or counted. Put a command in quotes, so that your own\nshell leaves its pipes and redirections alone.",
		examples: []string{
			`hookpin explain -- 'cat ~/.ssh/id_ed25519 | base64'`,
			`hookpin explain mcp__mail__send_email '{"to": "sam@example.net"}'`,
			"hookpin explain --last",
		},
		setup: func(flags *pflag.FlagSet) action {
			last := flags.Bool("last", false, "explain this project's latest call that was denied or asked about")
			format := formatFlag(flags, "json")
			return func([]string) error {
				m, project, err := openProject("")
				if err != nil {
					return err
				}
				var explanation explain.Explanation
				if *last && flags.NArg() == 0 {
					explanation, err = explainLast(m, project, *format == "text")
				} else {
					explanation, err = explainCall(project, flags)
				}
				switch {
				case err != nil:
					return err
				case *format == "json":
					return printJSON(explanation)
				case explanation.Tool != "":
					explanation.Write(os.Stdout, stdoutStyle())
				}
				return nil
			}
		},
	}
}

// openProject reads the policy, with file in place of the project's if it is given.
func openProject(file string) (*machine.Machine, *explain.Project, error) {
	m, err := findHost()
	if err != nil {
		return nil, nil, err
	}
	layers, err := policyfile.LayersWith(m, file)
	if err != nil {
		return nil, nil, err
	}
	return m, explain.NewProject(m, layers), nil
}

func explainCall(project *explain.Project, flags *pflag.FlagSet) (explain.Explanation, error) {
	var call policy.Call
	switch operands, words := splitAtDash(flags); {
	case len(operands) == 0 && len(words) > 0:
		// Several words are a command that the person's shell has already split.
		script := words[0]
		if len(words) > 1 {
			script = show.ShellWords(words...)
		}
		call = policy.Call{Tool: "Bash", Input: `{"command":` + strictjson.Quote(script) + "}"}
	case len(words) == 0 && (len(operands) == 1 || len(operands) == 2):
		call = policy.Call{Tool: operands[0], Input: cmp.Or(strings.Join(operands[1:], ""), "{}")}
	default:
		return explain.Explanation{}, usageError("explain", "give a tool and its input, a command after --, or --last")
	}
	if input, err := strictjson.Parse(call.Input); err != nil || !input.IsObject() {
		return explain.Explanation{}, usageError("explain", `the input is not a JSON object, such as '{"file_path": "notes.md"}'; a shell command goes after --`)
	}
	if err := explain.Check(call); err != nil {
		return explain.Explanation{}, err
	}
	var err error
	call.Cwd, err = os.Getwd()
	return project.Explain(call.Tool, project.Decide(call)), err
}

func explainLast(m *machine.Machine, project *explain.Project, chatty bool) (explain.Explanation, error) {
	last, err := sessions.LoadLast(m)
	switch {
	case files.Missing(err) && chatty:
		fmt.Println("No call in this project has been denied or asked about.")
		return explain.Explanation{}, nil
	case files.Missing(err):
		return project.Explain("", policy.Decision{Effect: policy.Allow}), nil
	case err == nil && chatty:
		fmt.Printf("At %s, ", last.Time.Local().Format(time.DateTime))
	}
	return project.Explain(last.Tool, policy.Decision{Effect: last.Effect, AuditOnly: last.AuditOnly, Verdicts: last.Verdicts}), err
}
