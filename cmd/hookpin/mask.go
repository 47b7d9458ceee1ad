package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/pflag"

	"hookpin/hook"
	"hookpin/internal/claude"
	"hookpin/internal/show"
)

// maskDeadline is the most that masking delays a failed command. After it, the output stays as it is.
const maskDeadline = 5 * time.Second

// outputDescriptors are where the trap passes the command's stdout and stderr.
var outputDescriptors = []uintptr{3, 4}

func maskCommand() command {
	return command{
		name:     "mask",
		operands: "[NAME=VALUE…]",
		summary:  "Mask the output of a failed shell command, for the hook",
		details: `At session start the hook sets a trap that runs this when a Bash command fails,
and after a skill's inline command. It applies the output rules, in place, to
the file that the command prints to. It takes any file named tasks/*.output for
Claude Code's file of a command's output, and changes no other.
NAME=VALUE stands in for a variable that the command may have changed.`,
		examples: []string{"hookpin mask --help"},
		setup: func(flags *pflag.FlagSet) action {
			options := hook.Options{System: system}
			sessionID := flags.String("session", "", "use the files of settings that the session `ID` has found")
			addLayerFlags(flags, &options)
			return func(variables []string) error {
				options.Env = append(os.Environ(), variables...)
				return maskOutput(*sessionID, options)
			}
		},
	}
}

func maskOutput(sessionID string, options hook.Options) error {
	errLate := errors.New("masking ran out of time")
	watchdog := time.AfterFunc(maskDeadline, func() { exit(errLate) })
	deadline := time.Now().Add(maskDeadline)
	filter := func(text string) (string, error) {
		watchdog.Reset(time.Until(deadline))
		filtered, err := hook.FilterOutput(text, sessionID, options)
		// The process must not end in the middle of the write that follows.
		if inTime := watchdog.Stop(); !inTime {
			return "", errLate
		}
		return filtered, err
	}
	var err error
	for _, descriptor := range outputDescriptors { // the client gives both one file, unless the command moved one
		var output *claude.Output
		output, err = claude.OpenOutput(os.NewFile(descriptor, "output"))
		if err == nil {
			defer output.Close()
			return output.Rewrite(filter)
		}
	}
	err = fmt.Errorf("the output cannot be masked: %w", err)
	return show.Hint(err, "only the hook's trap has a use for this command")
}
