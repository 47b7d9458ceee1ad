package main

import (
	"bufio"
	"context"
	"errors"
	"os"

	"github.com/spf13/pflag"

	"hookpin/internal/pin/review"
	"hookpin/internal/pin/standing"
)

func checkCommand() command {
	return command{
		name:     "check",
		operands: "[SERVER…] | NAME -- COMMAND…",
		summary:  "Compare MCP servers with their pins, and show the difference",
		details: `It starts only a server whose launch matches its pin, and asks nothing.
The exit status is 0 if all match, 1 if one changed or is unpinned or denied,
2 for a broken file, and 3 if one could not be verified.`,
		examples: []string{
			"hookpin check",
			"hookpin check mail --format markdown",
			"hookpin check notes -- npx -y notes-mcp@1.4.2",
		},
		setup: func(flags *pflag.FlagSet) action {
			format := formatFlag(flags, "json", "sarif", "markdown")
			servers := declareServerFlags(flags)
			return func([]string) error { return check(servers, *format) }
		},
	}
}

func check(flags serverFlags, format string) error {
	s, err := flags.selectServers("check")
	if err != nil {
		return err
	}
	options := standing.Options{Timeout: *flags.timeout, Progress: progress(), Session: s.config.Servers}
	results := standing.Check(context.Background(), s.machine, s.layers, s.servers, options)
	problems, broken := s.problems()
	if !s.named && !broken {
		problems = append(problems, standing.Orphans(s.machine, s.config)...)
	}
	out := bufio.NewWriter(os.Stdout)
	if err := errors.Join(review.Report(out, s.machine, format, reviewStyle(), results, problems), out.Flush()); err != nil {
		return err
	}
	if err := standing.Log(s.machine, results); err != nil {
		warn(err)
	}
	if broken {
		return exitBroken
	}
	if code := review.ExitCode(results); code != 0 {
		return exitCode(code)
	}
	return nil
}
