package doctor

import (
	"fmt"
	"io"

	"hookpin/internal/show"
)

// reportVersion is the version of a Report's JSON form.
const reportVersion = 1

// A Report is every check.
type Report struct {
	Version int     `json:"version"`
	OK      bool    `json:"ok"`     // no check failed
	Proved  bool    `json:"proved"` // and Claude Code was seen to run the hook
	Checks  []Check `json:"checks"`
}

// A Check is one thing that was looked at.
type Check struct {
	ID      string `json:"id"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// A Status is how one check came out.
type Status string

// The statuses.
const (
	OK   Status = "ok"
	Warn Status = "warn" // the guard is weaker than it could be
	Fail Status = "fail" // the guard is off, or blocks everything
)

func (s Status) colour() show.Colour {
	switch s {
	case OK:
		return show.Green
	case Warn:
		return show.Yellow
	}
	return show.Red
}

// count returns how many checks came out as status.
func (r Report) count(status Status) int {
	n := 0
	for _, c := range r.Checks {
		if c.Status == status {
			n++
		}
	}
	return n
}

// Write prints the report for a terminal.
func (r Report) Write(w io.Writer, style show.Style) {
	for _, c := range r.Checks {
		label := style.Paint(c.Status.colour(), fmt.Sprintf("%-4s", c.Status))
		fmt.Fprintf(w, "%s  %s\n", label, show.Line(c.Message))
		if c.Fix != "" {
			fmt.Fprintf(w, "      fix: %s\n", show.Line(c.Fix))
		}
	}
	failures := show.Count(r.count(Fail), "failure")
	warnings := show.Count(r.count(Warn), "warning")
	switch {
	case !r.OK:
		fmt.Fprintf(w, "\nThe guard is not working: %s, %s.\n", failures, warnings)
	case !r.Proved:
		fmt.Fprintf(w, "\nNo fault was found, but the guard is not proved: %s.\n", warnings)
	case r.count(Warn) > 0:
		fmt.Fprintf(w, "\nThe guard is on, with %s.\n", warnings)
	default:
		fmt.Fprintln(w, "\nThe guard is on.")
	}
}
