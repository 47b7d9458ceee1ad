package report

import (
	"fmt"
	"strconv"
	"time"

	"hookpin/internal/show"
)

// A table is one section of a report, in any format. Its cells are raw text,
// which each format escapes in one place.
type table struct {
	title   string
	columns []string
	rows    [][]string
	numbers bool // all columns but the first hold figures
	more    int  // rows left out
}

const (
	title       = "hookpin report"
	noAnomalies = "No anomalies."
)

// summary returns the report's opening sentences.
func (r *Report) summary() []string {
	lines := []string{"The audit log has nothing for this period and filter."}
	if !r.From.IsZero() {
		lines = []string{
			fmt.Sprintf("%s in %s, from %s to %s %s.", show.Count(r.Calls, "call"), show.Count(r.Sessions, "session"),
				clock(r.From), clock(r.To), r.To.Local().Format("MST")),
			fmt.Sprintf("%d allowed, %d approved, %d asked, %d denied.", r.Allow, r.Approve, r.Ask, r.Deny),
		}
	}
	if r.AuditOnly > 0 {
		lines = append(lines, "Audit mode would have interrupted "+show.Count(r.AuditOnly, "call")+".")
	}
	if r.Damaged > 0 {
		lines = append(lines, "Skipped "+show.Count(r.Damaged, "damaged line")+".")
	}
	if len(r.Anomalies) == 0 && !r.From.IsZero() {
		lines = append(lines, noAnomalies)
	}
	return lines
}

func (r *Report) anomalyTable(limit int) table {
	t := table{title: "Anomalies", columns: []string{"Severity", "Kind", "Subject", "What happened", "Times", "First", "Session"}}
	for _, a := range r.Anomalies {
		t.add(limit, a.Severity, a.Kind, a.Subject, a.Message, strconv.Itoa(a.Count), clock(a.First), shortID(a.Session))
	}
	return t
}

// tables returns the sections after the anomalies, each with at most limit rows.
func (r *Report) tables(limit int) []table {
	unused := table{title: "Approved tools that nobody used", columns: []string{"Tool"}}
	for _, name := range r.Unused {
		unused.add(limit, name)
	}
	return []table{
		countTable("Rules that fired", "Rule", r.Rules, limit),
		countTable("Calls by server", "Server", r.Servers, limit),
		countTable("Calls by tool", "Tool", r.Tools, limit),
		countTable("Calls by host", "Host", r.Hosts, limit),
		unused,
	}
}

func countTable(title, subject string, rows []*Row, limit int) table {
	t := table{title: title, columns: []string{subject}, numbers: true}
	for _, row := range rows {
		t.add(limit, row.Name)
	}
	// A column that would be empty is left out.
	column := func(name string, value func(*Row) int, format func(int) string) {
		cells, filled := make([]string, len(t.rows)), false
		for i := range cells {
			if n := value(rows[i]); n != 0 {
				cells[i], filled = format(n), true
			}
		}
		if filled {
			t.columns = append(t.columns, name)
			for i, cell := range cells {
				t.rows[i] = append(t.rows[i], cell)
			}
		}
	}
	column("Calls", func(r *Row) int { return r.Calls }, strconv.Itoa)
	column("Allow", func(r *Row) int { return r.Allow }, strconv.Itoa)
	column("Approve", func(r *Row) int { return r.Approve }, strconv.Itoa)
	column("Ask", func(r *Row) int { return r.Ask }, strconv.Itoa)
	column("Deny", func(r *Row) int { return r.Deny }, strconv.Itoa)
	column("Audit only", func(r *Row) int { return r.AuditOnly }, strconv.Itoa)
	if subject == "Rule" {
		column("Results", func(r *Row) int { return r.Results }, strconv.Itoa)
	} else {
		column("Returned", func(r *Row) int { return r.ResultBytes }, byteSize)
	}
	return t
}

func (t *table) add(limit int, cells ...string) {
	if len(t.rows) < limit {
		t.rows = append(t.rows, cells)
	} else {
		t.more++
	}
}

func (t table) footnote() string {
	return fmt.Sprintf("…and %d more, which --format json lists.", t.more)
}

func clock(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// shortID returns enough of a session's id to give to --session.
func shortID(id string) string {
	if len(id) == 36 && id[8] == '-' {
		return id[:8]
	}
	return id
}

func byteSize(n int) string {
	switch {
	case n < 1000:
		return fmt.Sprintf("%d B", n)
	case n < 1e6:
		return fmt.Sprintf("%.1f KB", float64(n)/1e3)
	case n < 1e9:
		return fmt.Sprintf("%.1f MB", float64(n)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(n)/1e9)
}
