package main

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"hookpin/internal/parse/glob"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/machine"
)

const timeHelp = `A TIME is an age (30m, 12h, 7d), "today", "yesterday", a date (2027-01-31)
or a time (2027-01-31T14:00), in the local zone.`

// A logSource is the part of an audit log that a command was asked about.
type logSource struct {
	machine *machine.Machine
	dir     string
	filter  audit.Filter
}

// logFlags declares the flags that "log" and "report" share.
// The function that it returns checks them, once they are parsed.
func logFlags(flags *pflag.FlagSet, command string) func(operands []string) (logSource, error) {
	var filter audit.Filter
	filterFlags(flags, &filter)
	onlyProject := flags.Bool("project", false, "only this project")
	dir := flags.String("dir", "", "read the log in `FOLDER`, such as one from another machine")
	return func(operands []string) (logSource, error) {
		if len(operands) > 0 {
			return logSource{}, usageError(command, "unexpected %q; filters are flags", operands[0])
		}
		if !filter.Until.IsZero() && !filter.Since.Before(filter.Until) {
			return logSource{}, usageError(command, "--since is not before --until")
		}
		if *dir != "" {
			if err := checkLogFolder(*dir); err != nil {
				return logSource{}, usageError(command, "--dir %s: %v", *dir, err)
			}
		}
		m, err := findMachine()
		if err != nil {
			return logSource{}, err
		}
		if *onlyProject {
			filter.Project = m.Root
		}
		return logSource{machine: m, dir: cmp.Or(*dir, m.StateDir), filter: filter}, nil
	}
}

// checkLogFolder returns why dir is no folder, without repeating its name.
func checkLogFolder(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err)
	}
	if !info.IsDir() {
		return errors.New("it is not a folder")
	}
	return nil
}

// filterFlags declares the flags that each set one field of filter.
func filterFlags(flags *pflag.FlagSet, filter *audit.Filter) {
	flags.StringVar(&filter.Session, "session", "", "only the session whose id starts with `ID`")
	flags.Func("tool", "only tools that match `GLOB`", func(s string) error {
		pattern, err := glob.Compile(s)
		filter.Tool = &pattern
		return err
	})
	flags.StringVar(&filter.Server, "server", "", "only the MCP server `NAME`")
	flags.Func("decision", "only these `DECISIONS`, such as ask,deny", func(s string) error {
		decisions, err := parseDecisions(s)
		filter.Decisions = append(filter.Decisions, decisions...)
		return err
	})
	flags.Func("rule", "only where a rule that matches `GLOB` fired", func(s string) error {
		pattern, err := glob.Compile(s)
		filter.Rule = &pattern
		return err
	})
	flags.StringVar(&filter.Event, "event", "", "only the event `NAME`, such as PreToolUse or pin")
	sinceFlag(flags, &filter.Since)
	flags.Func("until", "only up to `TIME`", func(s string) (err error) {
		_, filter.Until, err = audit.ParsePeriod(s, time.Now())
		return err
	})
}

// parseDecisions reads a list such as "ask, deny".
func parseDecisions(list string) ([]string, error) {
	var decisions []string
	for word := range strings.SplitSeq(list, ",") {
		decision := choice{options: []string{"allow", "approve", "ask", "deny", "accept", "refuse"}}
		if err := decision.Set(strings.TrimSpace(word)); err != nil {
			return nil, err
		}
		decisions = append(decisions, decision.value)
	}
	return decisions, nil
}

func sinceFlag(flags *pflag.FlagSet, since *time.Time) {
	flags.Func("since", "only from `TIME` on", func(s string) (err error) {
		*since, _, err = audit.ParsePeriod(s, time.Now())
		return err
	})
}
