package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"hookpin/internal/files"
	"hookpin/internal/host"
	"hookpin/internal/jsonv"
	"hookpin/internal/load"
	"hookpin/internal/state"
	"hookpin/internal/text"
	"hookpin/internal/trial"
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
				h, bench, err := openBench("")
				if err != nil {
					return err
				}
				var explanation trial.Explanation
				if *last && flags.NArg() == 0 {
					explanation, err = explainLast(h, bench, *format == "text")
				} else {
					explanation, err = explainCall(bench, flags)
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

// openBench reads the policy, with file in place of the project's if it is given.
func openBench(file string) (*host.Host, *trial.Bench, error) {
	h, err := findHost()
	if err != nil {
		return nil, nil, err
	}
	layers, err := load.LayersWith(h, file)
	if err != nil {
		return nil, nil, err
	}
	bench, err := trial.New(h, layers)
	return h, bench, err
}

func explainCall(bench *trial.Bench, flags *pflag.FlagSet) (trial.Explanation, error) {
	var call policy.Call
	switch operands, words := splitAtDash(flags); {
	case len(operands) == 0 && len(words) > 0:
		// Several words are a command that the person's shell has already split.
		script := words[0]
		if len(words) > 1 {
			script = text.ShellWords(words...)
		}
		call = policy.Call{Tool: "Bash", Input: `{"command":` + jsonv.Quote(script) + "}"}
	case len(words) == 0 && (len(operands) == 1 || len(operands) == 2):
		call = policy.Call{Tool: operands[0], Input: cmp.Or(strings.Join(operands[1:], ""), "{}")}
	default:
		return trial.Explanation{}, usageError("explain", "give a tool and its input, a command after --, or --last")
	}
	if input, err := jsonv.Parse(call.Input); err != nil || !input.IsObject() {
		return trial.Explanation{}, usageError("explain", `the input is not a JSON object, such as '{"file_path": "notes.md"}'; a shell command goes after --`)
	}
	if err := trial.Check(call); err != nil {
		return trial.Explanation{}, err
	}
	var err error
	call.Cwd, err = os.Getwd()
	return bench.Explain(call.Tool, bench.Decide(call)), err
}

func explainLast(h *host.Host, bench *trial.Bench, chatty bool) (trial.Explanation, error) {
	last, err := state.LoadLast(h)
	switch {
	case files.Missing(err) && chatty:
		fmt.Println("No call in this project has been denied or asked about.")
		return trial.Explanation{}, nil
	case files.Missing(err):
		return bench.Explain("", policy.Decision{Effect: policy.Allow}), nil
	case err == nil && chatty:
		fmt.Printf("At %s, ", last.Time.Local().Format(time.DateTime))
	}
	return bench.Explain(last.Tool, policy.Decision{Effect: last.Effect, AuditOnly: last.AuditOnly, Verdicts: last.Verdicts}), err
}
