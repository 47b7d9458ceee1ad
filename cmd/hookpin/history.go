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
		summary:  "Show what an MCP server served, and its reviews, by date",
		details:  "It reads this machine's state folder, and starts nothing.",
		examples: []string{
			"hookpin history mail",
			"hookpin history mail --on 2030-01-31",
			"hookpin history mail --hash h1:Jx3k",
		},
		setup: func(flags *pflag.FlagSet) action {
			var query review.HistoryQuery
			flags.StringVar(&query.Day, "on", "",
				"show in full what it served on this `DAY` (2030-01-31, today, yesterday)")
			flags.StringVar(&query.Hash, "hash", "", "show in full the definitions whose hash starts with `HASH`")
			format := formatFlag(flags, "json")
			return func(operands []string) error {
				if len(operands) != 1 {
					return usageError("history", "it takes the name of one server")
				}
				return runHistory(operands[0], query, *format)
			}
		},
	}
}

func runHistory(server string, query review.HistoryQuery, format string) error {
	switch {
	case query.Day == "today":
		query.Day = time.Now().Format(time.DateOnly)
	case query.Day == "yesterday":
		query.Day = time.Now().AddDate(0, 0, -1).Format(time.DateOnly)
	case query.Day != "" && !isDate(query.Day):
		return usageError("history", "--on takes a date such as 2030-01-31, not %q", query.Day)
	}
	m, err := findMachine()
	if err != nil {
		return err
	}
	history, err := review.ReadHistory(m, claude.Load(m), server, query)
	if err != nil {
		return err
	}
	if format == "json" {
		return history.PrintJSON(os.Stdout, reviewStyle())
	}
	out := bufio.NewWriter(os.Stdout)
	history.Print(out, reviewStyle())
	return out.Flush()
}
