package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/pflag"

	"hookpin/internal/pin/review"
	"hookpin/internal/show"
)

func pinCommand() command {
	return command{
		name:     "pin",
		operands: "[SERVER…] | NAME -- COMMAND…",
		summary:  "Review what MCP servers show to the model, and approve it",
		details: `It shows each server's command and asks before starting it. Then it shows the
full text, or the difference from the pin, with findings, and asks again.
The exit status is 1 if something stays unapproved, and 3 if a server could
not be listed.`,
		examples: []string{
			"hookpin pin",
			"hookpin pin mail --tool send_email",
			"hookpin pin mail --owner security@example.com --review-by 2030-06-30",
			"hookpin pin notes -- npx -y notes-mcp@1.4.2",
		},
		setup: func(flags *pflag.FlagSet) action {
			var options review.Options
			yes := flags.BoolP("yes", "y", false, "start the servers and approve them without asking")
			flags.StringSliceVar(&options.Tools, "tool", nil, "approve only the tool of this `NAME`; may be repeated")
			flags.BoolVar(&options.AcceptFindings, "accept-findings", false, "approve despite high findings")
			flags.StringVar(&options.Owner, "owner", "", "record `WHO` answers for the server")
			flags.StringVar(&options.ReviewBy, "review-by", "", "record the `DATE` (2030-06-30) after which check calls the review overdue")
			servers := declareServerFlags(flags)
			return func([]string) error {
				return pinServers(servers, options, *yes)
			}
		},
	}
}

func pinServers(flags serverFlags, options review.Options, yes bool) error {
	if _, err := time.Parse(time.DateOnly, options.ReviewBy); err != nil && options.ReviewBy != "" {
		return usageError("pin", "--review-by takes a date such as 2030-06-30, not %q", options.ReviewBy)
	}
	s, err := flags.selectServers("pin")
	if err != nil {
		return err
	}
	if len(options.Tools) > 0 && len(s.servers) != 1 {
		return usageError("pin", "--tool needs the name of one server")
	}
	problems, broken := s.problems()
	for _, p := range problems {
		warn(p)
	}
	options.Out, options.Style, options.Progress, options.Timeout = os.Stdout, reviewStyle(), progress(), *flags.timeout
	options.Session, options.Named, options.Consented = s.config.Servers, s.named, s.given
	options.Attended = !yes && (!s.given || isTerminal(os.Stdin))
	if options.Confirm = confirmer(yes); s.given && !yes {
		options.Confirm = unlessScripted(options.Confirm)
	}
	outcomes, err := review.Run(context.Background(), s.machine, s.layers, s.servers, options)
	switch {
	case err != nil:
		return err
	case broken:
		return exitBroken
	case len(outcomes) == 0:
		fmt.Println("No MCP server was found to pin.")
	}
	for _, o := range outcomes {
		switch o.State {
		case review.Refused, review.Forbidden:
			return exitFound
		case review.Unlisted:
			err = exitUnverified
		case review.Unchanged, review.Approved, review.Skipped:
		}
	}
	return err
}

// unlessScripted agrees if there is neither a terminal nor any input, because
// jobs written for the Python script call "pin NAME -- COMMAND…" that way.
func unlessScripted(confirm func(string) (bool, error)) func(string) (bool, error) {
	return func(question string) (bool, error) {
		if !isTerminal(os.Stdin) {
			if _, err := answers().Peek(1); errors.Is(err, io.EOF) {
				return true, nil
			}
		}
		return confirm(question)
	}
}

func warn(err error) { fmt.Fprintln(os.Stderr, "hookpin: warning:", show.Block(err.Error())) }
