package review

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

const (
	noServerFound = "No MCP server was found to check."

	statusIndent   = "           " // as wide as the column that holds a server's status
	maxSummaryCell = 200           // the most of a summary that the Markdown table shows
)

// PrintCheck prints the results of a check, and the problems of the configuration, as "text", "json" or "markdown".
func PrintCheck(
	w io.Writer, m *machine.Machine, format string, style show.Style,
	results []standing.Result, problems []claude.Problem,
) error {
	cp := newCheckPrinter(page{w: w, style: style}, m, results, problems)
	if format == "json" {
		return cp.printJSON()
	}

	var report strings.Builder
	cp.w = &report
	var err error
	if format == "markdown" {
		err = cp.printMarkdown()
	} else {
		cp.printText()
	}
	_, writeErr := io.WriteString(w, show.JobLog(report.String())) // a check often runs in CI
	return errors.Join(err, writeErr)
}

// CheckFindings returns what PrintCheck prints as findings, one for each item that differs. Their files are absolute.
func CheckFindings(
	m *machine.Machine, style show.Style, results []standing.Result, problems []claude.Problem,
) []scan.Finding {
	found := newCheckPrinter(page{style: style}, m, results, problems).findings(perItem)
	for i, f := range found {
		found[i].File = m.Long(f.File)
	}
	return found
}

// A checkPrinter prints what one check found.
type checkPrinter struct {
	page
	machine  *machine.Machine
	now      time.Time
	results  []standing.Result
	problems []claude.Problem // from ConfigProblems
}

func newCheckPrinter(p page, m *machine.Machine, results []standing.Result, problems []claude.Problem) checkPrinter {
	return checkPrinter{page: p, machine: m, now: time.Now(), results: p.withholdQuotes(results), problems: problems}
}

func (cp checkPrinter) printText() {
	for _, problem := range cp.problems {
		label := "warning"
		if problem.Broken {
			label = "error"
		}
		cp.say("", show.Yellow, "%s: %v", label, problem)
	}
	if len(cp.results) == 0 {
		cp.say("", plain, noServerFound)
	}

	// The servers that failed come last, where a terminal leaves them in view.
	var failed []standing.Result
	for _, r := range cp.results {
		if exitCodeOf(r) == exitPassed {
			cp.printServer(r)
		} else {
			failed = append(failed, r)
		}
	}
	for _, r := range failed {
		cp.printServer(r)
	}
}

func (cp checkPrinter) printServer(r standing.Result) {
	status := statusOf(r)
	summary, hint := summarize(r)
	label := span{fmt.Sprintf("%-*s", len(statusIndent), status), status.colour()}
	cp.printLabelled(label, span{show.Line(r.Server.Name), show.Bold}, span{text: ": " + show.Block(summary)})

	if status == statusChanged {
		cp.say(statusIndent, show.Dim, "pinned: %s", r.Pinned.Hash())
		if r.Served != nil {
			cp.say(statusIndent, show.Dim, "served: %s", r.Served.Hash())
		}
		found := scanDrift(r.Pinned, r.Served, r.Drift)
		cp.printDrift(r.Drift, found)
		cp.blank()
		cp.say("", plain, "hint: %s", withAddHint(hint, r, found))
		cp.blank()
	} else if hint != "" {
		cp.say(statusIndent, plain, "hint: %s", hint)
	}

	for _, note := range cp.notes(r) {
		cp.say(statusIndent, show.Yellow, "%s", note.Message)
		if note.Rule == ruleRelayed {
			cp.printSighting(r)
		}
		cp.say(statusIndent, plain, "hint: %s", note.Advice)
	}
}

// printSighting shows how the text that the relay saw differs from the pin.
func (cp checkPrinter) printSighting(r standing.Result) {
	sighting := r.Sighting(cp.machine)
	if sighting == nil {
		return
	}
	cp.printDrift(sighting.Drift, scanDrift(r.Pinned, sighting.Served, sighting.Drift))
	cp.blank()
}

func (s checkStatus) colour() show.Colour {
	switch s {
	case statusOK:
		return show.Green
	case statusSkipped, statusUnverified:
		return show.Yellow
	default:
		return show.Red
	}
}

func (cp checkPrinter) printMarkdown() error {
	var rows [][]string
	for _, r := range cp.results {
		summary, _ := summarize(r)
		summary = show.Clip(summary, maxSummaryCell)
		rows = append(rows, []string{r.Server.Name, r.Server.Source, string(statusOf(r)), summary})
	}

	fmt.Fprint(cp.w, "## MCP pins\n\n")
	if len(rows) == 0 {
		fmt.Fprintln(cp.w, noServerFound)
	} else {
		fmt.Fprint(cp.w, show.MarkdownTable([]string{"Server", "Source", "Status", "Summary"}, rows, 0))
	}
	cp.blank()
	return scan.Write(cp.w, "markdown", cp.style, cp.findings(perServer))
}
