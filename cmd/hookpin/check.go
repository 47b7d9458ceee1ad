package main

import (
	"bufio"
	"context"
	"errors"
	"os"

	"github.com/spf13/pflag"

	"hookpin/internal/pin/review"
	"hookpin/internal/pin/scan"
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
			return func([]string) error { return runCheck(servers, *format) }
		},
	}
}

func runCheck(flags serverFlags, format string) error {
	s, err := flags.selectServers("check")
	if err != nil {
		return err
	}
	// After an interrupt, the servers that had not answered are reported as unverified.
	results, _ := standing.Check(context.Background(), s.machine, s.layers, s.servers, standing.Options{
		Timeout:  *flags.timeout,
		Progress: progressPrinter(),
		Session:  s.config.Servers,
	})
	problems, configBroken := review.ConfigProblems(s.machine, s.config, s.servers, s.named)
	if !s.named && !configBroken {
		problems = append(problems, standing.Orphans(s.machine, s.config)...)
	}

	out := bufio.NewWriter(os.Stdout)
	if format == "sarif" {
		found := review.CheckFindings(s.machine, reviewStyle(), results, problems)
		err = scan.WriteSARIF(out, s.machine, versionString(), scan.Fit(reviewStyle(), found))
	} else {
		err = review.PrintCheck(out, s.machine, format, reviewStyle(), results, problems)
	}
	err = errors.Join(err, out.Flush())
	if err != nil {
		return err
	}
	if err := standing.Log(s.machine, results); err != nil {
		printWarning(err)
	}
	if configBroken {
		return exitBroken
	}
	return exitCode(review.CheckExitCode(results))
}
