package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"hookpin/internal/command/doctor"
)

func doctorCommand() command {
	return command{
		name:    "doctor",
		summary: "Prove that the guard is on, and say how to fix what is not",
		details: `It checks a session that would start in this folder. It runs the hook command
that the settings register, so use it only where you would start Claude Code.
In a folder that you have trusted, it has Claude Code start up, offline, to see
the hook fire; that runs the folder's start-up hooks. Elsewhere it says "not
proved". It exits 1 if the guard is off or blocks everything, and otherwise 0.`,
		examples: []string{"hookpin doctor", "hookpin doctor --format json"},
		setup: func(flags *pflag.FlagSet) action {
			format := formatFlag(flags, "json")
			return func(operands []string) error {
				if len(operands) > 0 {
					return usageError("doctor", "it takes no operands")
				}
				return runDoctor(*format)
			}
		},
	}
}

func runDoctor(format string) error {
	m, err := findMachine()
	if err != nil {
		return err
	}
	// With the signals caught, the programs that it starts are ended and its temp folders removed.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	report := doctor.Examine(ctx, m)
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if format == "json" {
		if err := printJSON(report); err != nil {
			return err
		}
	} else {
		report.Write(os.Stdout, stdoutStyle())
	}
	if !report.OK {
		return exitFound
	}
	return nil
}
