package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"hookpin/internal/command/setup"
	"hookpin/internal/pin/review"
)

func pinCommand() command {
	return command{
		name:     "pin",
		operands: "[SERVER…] | NAME -- COMMAND…",
		summary:  "Review what MCP servers show to the model, and pin it",
		details: `It shows the servers' commands, and asks once before it starts those that you
have not accepted. For each server it then sums up the findings and tools, shows
the text or the difference from the pin in your pager, and asks again.
For a new server it then offers the relay, and entries under [tools].
The exit status is 1 if something is not accepted, and 3 if a server could
not be listed.`,
		examples: []string{
			"hookpin pin",
			"hookpin pin notes --upgrade",
			"hookpin pin mail --tool send_email",
			"hookpin pin mail --owner security@example.com --review-by 2030-06-30",
			"hookpin pin notes -- npx -y notes-mcp@1.4.2",
		},
		setup: func(flags *pflag.FlagSet) action {
			var options review.Options
			yes := flags.BoolP("yes", "y", false, "start the servers and accept them without asking")
			flags.BoolVar(&options.Upgrade, "upgrade", false, "review the newest release of a server from npx or uvx")
			flags.BoolVar(&options.Add, "add", false, "keep the pinned definitions, and add those served now")
			flags.StringSliceVar(&options.Tools, "tool", nil, "accept only the tool of this `NAME`; may be repeated")
			flags.BoolVar(&options.AcceptFindings, "accept-findings", false, "accept despite high findings")
			flags.StringVar(&options.Owner, "owner", "", "record `WHO` answers for the server")
			flags.StringVar(&options.ReviewBy, "review-by", "",
				"record the `DATE` (2030-06-30) after which check calls the review overdue")
			servers := declareServerFlags(flags)
			return func([]string) error { return runPin(servers, options, *yes) }
		},
	}
}

func runPin(flags serverFlags, options review.Options, yes bool) error {
	if options.ReviewBy != "" && !isDate(options.ReviewBy) {
		return usageError("pin", "--review-by takes a date such as 2030-06-30, not %q", options.ReviewBy)
	}
	if options.Add && options.Upgrade {
		return usageError("pin", "--add keeps the pinned release, so it cannot go with --upgrade")
	}
	s, err := flags.selectServers("pin")
	if err != nil {
		return err
	}
	if len(options.Tools) > 0 && len(s.servers) != 1 {
		return usageError("pin", "--tool needs the name of one server")
	}
	problems, configBroken := review.ConfigProblems(s.machine, s.config, s.servers, s.named)
	for _, problem := range problems {
		printWarning(problem)
	}

	options.Out = os.Stdout
	options.Style = reviewStyle()
	options.Pager = reviewPager(s.machine, yes)
	options.Progress = progressPrinter()
	options.Timeout = *flags.timeout
	options.Session = s.config.Servers
	options.Named = s.named
	options.DropVariants = len(options.Tools) == 0
	options.Consented = s.commandGiven
	switch {
	case yes:
		options.Confirm = agree
	case s.commandGiven && !isTerminal(os.Stdin) && !underAgent():
		// Jobs written for the script that made hash-only pins (docs/pin-format.md)
		// call "pin NAME -- COMMAND…" with no input and expect no question.
		options.Confirm = askUnlessNoInput
	default:
		options.Confirm = ask
		options.Attended = true
	}

	outcomes, err := review.Run(context.Background(), s.machine, s.layers, s.servers, options)
	if err != nil {
		return err
	}
	offerRest(s, outcomes, options)
	if configBroken {
		return exitBroken
	}
	if len(outcomes) == 0 {
		fmt.Println("No MCP server was found to pin.")
	}
	return pinExitCode(outcomes)
}

// offerRest offers to relay the newly pinned servers, and to list their tools.
// The pins stand whatever comes of it, so a failure is a warning, and to give no answer is to decline.
func offerRest(s selection, outcomes []review.Outcome, asked review.Options) {
	if s.commandGiven && !isTerminal(os.Stdin) {
		return // a job
	}
	confirm := func(question string) (bool, error) {
		if !asked.Attended {
			return false, nil
		}
		agreed, _ := ask(question)
		return agreed, nil
	}
	options := setup.Options{Out: os.Stdout, Style: stdoutStyle(), Confirm: confirm}
	if err := setup.OfferRest(s.machine, s.layers, outcomes, options); err != nil {
		printWarning(err)
	}
}

func pinExitCode(outcomes []review.Outcome) exitCode {
	code := exitOK
	for _, outcome := range outcomes {
		switch outcome.State {
		case review.Refused, review.Forbidden:
			return exitFound
		case review.Unlisted:
			code = exitUnverified
		}
	}
	return code
}
