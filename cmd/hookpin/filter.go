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
func logFlags(flags *pflag.FlagSet, name string) func(operands []string) (logSource, error) {
	var f audit.Filter
	flags.StringVar(&f.Session, "session", "", "only the session whose `ID` starts so")
	flags.Func("tool", "only tools that match `GLOB`", func(s string) error {
		pattern, err := glob.Compile(s)
		f.Tool = &pattern
		return err
	})
	flags.StringVar(&f.Server, "server", "", "only the MCP server `NAME`")
	flags.Func("decision", "only these `DECISIONS`: allow, approve, ask, deny", func(s string) error {
		for word := range strings.SplitSeq(s, ",") {
			decision := choice{options: []string{"allow", "approve", "ask", "deny"}}
			if err := decision.Set(strings.TrimSpace(word)); err != nil {
				return err
			}
			f.Decisions = append(f.Decisions, decision.value)
		}
		return nil
	})
	flags.Func("rule", "only where a rule that matches `GLOB` fired", func(s string) error {
		pattern, err := glob.Compile(s)
		f.Rule = &pattern
		return err
	})
	flags.StringVar(&f.Event, "event", "", "only the event `NAME`, such as PreToolUse or pin")
	sinceFlag(flags, &f.Since)
	flags.Func("until", "only up to `TIME`", func(s string) (err error) {
		_, f.Until, err = audit.ParsePeriod(s, time.Now())
		return err
	})
	here := flags.Bool("project", false, "only this project")
	dir := flags.String("dir", "", "read the log in `FOLDER`, such as one from another machine")
	return func(operands []string) (logSource, error) {
		if len(operands) > 0 {
			return logSource{}, usageError(name, "unexpected %q; filters are flags", operands[0])
		}
		if !f.Until.IsZero() && !f.Since.Before(f.Until) {
			return logSource{}, usageError(name, "--since is not before --until")
		}
		if info, err := os.Stat(*dir); *dir != "" && (err != nil || !info.IsDir()) {
			return logSource{}, usageError(name, "--dir %s: %v", *dir, cmp.Or(errors.Unwrap(err), errors.New("it is not a folder")))
		}
		m, err := findHost()
		if err != nil {
			return logSource{}, err
		}
		if *here {
			f.Project = m.Root
		}
		return logSource{m, cmp.Or(*dir, m.StateDir), f}, nil
	}
}

func sinceFlag(flags *pflag.FlagSet, since *time.Time) {
	flags.Func("since", "only from `TIME` on", func(s string) (err error) {
		*since, _, err = audit.ParsePeriod(s, time.Now())
		return err
	})
}
