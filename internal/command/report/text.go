package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"hookpin/internal/show"
)

const textRows = 25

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
		severity := style.Paint(colourOf(a.Severity), a.Severity)
		fmt.Fprintf(&b, "  %s %s: %s\n", severity, a.Kind, show.Line(a.Subject))
		fmt.Fprintf(&b, "    %s\n", show.Line(a.Message))
		fmt.Fprintf(&b, "    %s\n", style.Paint(show.Dim, when))
	}
	return b.String()
}

// colourOf returns the colour of a severity or a decision.
func colourOf(word string) show.Colour {
	switch word {
	case high, "deny", "refuse":
		return show.Red
	case medium, "ask":
		return show.Yellow
	case "approve", "accept":
		return show.Green
	}
	return show.Dim
}

// text puts the names last, where a long or wide one cannot push figures out of line.
func (t table) text() string {
	var b strings.Builder
	const columnGap = 2
	w := tabwriter.NewWriter(&b, 0, 0, columnGap, ' ', tabwriter.AlignRight)
	rows := t.rows
	if t.holds == holdsNumbers {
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
