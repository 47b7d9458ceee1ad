package report

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"hookpin/internal/show"
	"hookpin/internal/store/audit"
)

const (
	textRows  = 25
	shortHash = 15 // enough to give to "hookpin history --hash"
)

// Text returns the report for a terminal.
func (r *Report) Text(style show.Style) string {
	var b strings.Builder
	b.WriteString(strings.Join(r.summary(), "\n") + "\n")
	section := func(t table, body string) {
		if len(t.rows) > 0 {
			fmt.Fprintf(&b, "\n%s\n%s", style.Paint(show.Bold, t.title), body)
		}
		if t.more > 0 {
			fmt.Fprintf(&b, "  %s\n", t.footnote())
		}
	}
	anomalies := r.anomalyTable(textRows)
	section(anomalies, anomalyText(r.Anomalies[:len(anomalies.rows)], style))
	for _, t := range r.tables(textRows) {
		section(t, t.text())
	}
	return b.String()
}

// anomalyText is a list, since a table of sentences does not fit a terminal.
func anomalyText(anomalies []*Anomaly, style show.Style) string {
	var b strings.Builder
	for _, a := range anomalies {
		when := clock(a.First)
		if a.Count > 1 {
			when = fmt.Sprintf("%d times, first at %s", a.Count, when)
		}
		if a.Session != "" {
			when += ", session " + show.Line(shortID(a.Session))
		}
		fmt.Fprintf(&b, "  %s %s: %s\n    %s\n    %s\n", style.Paint(colourOf(a.Severity), a.Severity), a.Kind,
			show.Line(a.Subject), show.Line(a.Message), style.Paint(show.Dim, when))
	}
	return b.String()
}

func colourOf(word string) show.Colour {
	switch word {
	case high, "deny":
		return show.Red
	case medium, "ask":
		return show.Yellow
	case "approve":
		return show.Green
	}
	return show.Dim
}

// text puts the names last, where a long or wide one cannot push figures out of line.
func (t table) text() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
	rows := t.rows
	if t.numbers {
		rows = append([][]string{t.columns}, rows...)
	}
	for _, row := range rows {
		for _, figure := range row[1:] {
			fmt.Fprint(w, figure, "\t")
		}
		fmt.Fprint(w, "  ", show.Line(row[0]), "\n")
	}
	_ = w.Flush() // A strings.Builder does not fail.
	return b.String()
}

// Line returns one entry for a terminal.
func Line(e *audit.Entry, style show.Style) string {
	word, subject := e.Decision, cmp.Or(e.Tool, e.Server)
	switch e.Event {
	case audit.EventCall:
	case audit.EventResult:
		word = "result"
	case audit.EventFailure:
		word = "failure"
	default:
		word, subject = cmp.Or(word, "-"), strings.TrimSpace(e.Event+" "+subject)
	}
	parts := []string{subject}
	add := func(label, value string) {
		if value != "" {
			parts = append(parts, label+value)
		}
	}
	if isResult(e) {
		add("", byteSize(e.ResultBytes))
	}
	add("", strings.Join(e.Rules, ", "))
	add("would ", e.AuditOnly)
	add("to ", strings.Join(e.Hosts, ", "))
	add("pin ", e.Status)
	add("pinned ", e.Pinned[:min(len(e.Pinned), shortHash)])
	add("served ", e.Served[:min(len(e.Served), shortHash)])
	add("agent ", e.Agent)
	add("", e.Note)
	return fmt.Sprintf("%s  %-8s  %s  %s", e.Time.Local().Format(time.DateTime), show.Line(cmp.Or(shortID(e.Session), "-")),
		style.Paint(colourOf(word), fmt.Sprintf("%-7s", show.Line(word))), show.Line(strings.Join(parts, "  ")))
}
