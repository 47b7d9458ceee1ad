package main

import (
	"bufio"
	"os"
	"time"

	"github.com/spf13/pflag"

	"hookpin/internal/claude"
	"hookpin/internal/pin/review"
)

func historyCommand() command {
	return command{
		name:     "history",
		operands: "SERVER",
		summary:  "Show what an MCP server served, and what was approved or refused, by date",
		details:  "It reads this machine's state folder, and starts nothing.",
		examples: []string{"hookpin history mail", "hookpin history mail --on 2030-01-31", "hookpin history mail --hash h1:Jx3k"},
		setup: func(flags *pflag.FlagSet) action {
			var query review.Query
			flags.StringVar(&query.Day, "on", "", "show in full what it served on this `DAY` (2030-01-31, today, yesterday)")
			flags.StringVar(&query.Hash, "hash", "", "show in full the definitions whose hash starts with `HASH`")
			format := formatFlag(flags, "json")
			return func(operands []string) error {
				if len(operands) != 1 {
					return usageError("history", "it takes the name of one server")
				}
				return history(operands[0], query, *format)
			}
		},
	}
}

func history(server string, query review.Query, format string) error {
	switch _, err := time.Parse(time.DateOnly, query.Day); {
	case query.Day == "today":
		query.Day = time.Now().Format(time.DateOnly)
	case query.Day == "yesterday":
		query.Day = time.Now().AddDate(0, 0, -1).Format(time.DateOnly)
	case query.Day != "" && err != nil:
		return usageError("history", "--on takes a date such as 2030-01-31, not %q", query.Day)
	}
	m, err := findHost()
	if err != nil {
		return err
	}
	past, err := review.Recall(m, claude.Load(m), server, query)
	if err != nil {
		return err
	}
	if format == "json" {
		return printJSON(past)
	}
	out := bufio.NewWriter(os.Stdout)
	past.Print(out, reviewStyle())
	return out.Flush()
}
