package report

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"hookpin/internal/show"
)

// A table is one section of a report, in any format. Its cells are raw text,
// which each format escapes in one place.
type table struct {
	title   string
	holds   content
	columns []string
	rows    [][]string
	more    int // rows left out
}

// A content says what a table holds. It is also the table's class in page.css.
type content string

const (
	holdsAnomalies content = "anomalies"
	holdsNames     content = "names"
	holdsNumbers   content = "numbers" // in all columns but the first, which holds names
)

const title = "hookpin report"

// summary returns the report's opening sentences.
func (r *Report) summary() []string {
	lines := []string{"The audit log has nothing for this period and filter."}
	if !r.From.IsZero() {
		calls := show.Count(r.Calls, "call")
		sessions := show.Count(r.Sessions, "session")
		zone := r.To.Local().Format("MST")
		lines = []string{
			fmt.Sprintf("%s in %s, from %s to %s %s.", calls, sessions, clock(r.From), clock(r.To), zone),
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
		lines = append(lines, "No anomalies.")
	}
	return lines
}

func (r *Report) anomalyTable(limit int) table {
	t := table{
		title:   "Anomalies",
		holds:   holdsAnomalies,
		columns: []string{"Severity", "Kind", "Subject", "What happened", "Times", "First", "Session"},
	}
	for _, a := range r.Anomalies {
		times := strconv.Itoa(a.Count)
		t.add(limit, a.Severity, a.Kind, a.Subject, a.Message, times, clock(a.First), shortID(a.Session))
	}
	return t
}

// A countColumn is a column of figures in a table of Rows.
type countColumn struct {
	heading string
	value   func(*Row) int
	format  func(int) string
}

var decisionColumns = []countColumn{
	{"Calls", func(r *Row) int { return r.Calls }, strconv.Itoa},
	{"Allow", func(r *Row) int { return r.Allow }, strconv.Itoa},
	{"Approve", func(r *Row) int { return r.Approve }, strconv.Itoa},
	{"Ask", func(r *Row) int { return r.Ask }, strconv.Itoa},
	{"Deny", func(r *Row) int { return r.Deny }, strconv.Itoa},
	{"Audit only", func(r *Row) int { return r.AuditOnly }, strconv.Itoa},
}

// tables returns the sections after the anomalies, each with at most limit rows.
func (r *Report) tables(limit int) []table {
	results := countColumn{"Results", func(r *Row) int { return r.Results }, strconv.Itoa}
	returned := countColumn{"Returned", func(r *Row) int { return r.ResultBytes }, byteSize}
	unused := table{title: "Pinned tools that nobody used", holds: holdsNames, columns: []string{"Tool"}}
	for _, name := range r.Unused {
		unused.add(limit, name)
	}
	return []table{
		countTable("Rules that fired", "Rule", r.Rules, results, limit),
		countTable("Calls by server", "Server", r.Servers, returned, limit),
		countTable("Calls by tool", "Tool", r.Tools, returned, limit),
		countTable("Calls by host", "Host", r.Hosts, returned, limit),
		unused,
	}
}

func countTable(title, nameHeading string, rows []*Row, lastColumn countColumn, limit int) table {
	t := table{title: title, holds: holdsNumbers, columns: []string{nameHeading}}
	for _, row := range rows {
		t.add(limit, row.Name)
	}
	shown := rows[:len(t.rows)]
	for _, column := range decisionColumns {
		t.addColumn(column, shown)
	}
	t.addColumn(lastColumn, shown)
	return t
}

// addColumn leaves the cell of a zero empty, and leaves out a column that would be all empty.
func (t *table) addColumn(column countColumn, rows []*Row) {
	filled := func(row *Row) bool { return column.value(row) != 0 }
	if !slices.ContainsFunc(rows, filled) {
		return
	}
	t.columns = append(t.columns, column.heading)
	for i, row := range rows {
		cell := ""
		if filled(row) {
			cell = column.format(column.value(row))
		}
		t.rows[i] = append(t.rows[i], cell)
	}
}

// add adds a row, or counts it as left out if the table already has limit rows.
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

// shortID returns enough of a session's id to give to --session: of a UUID, its first group.
func shortID(id string) string {
	const uuidLength, firstGroup = 36, 8
	if len(id) == uuidLength && id[firstGroup] == '-' {
		return id[:firstGroup]
	}
	return id
}

func byteSize(n int) string {
	const kb, mb, gb = 1e3, 1e6, 1e9
	switch {
	case n < kb:
		return fmt.Sprintf("%d B", n)
	case n < mb:
		return fmt.Sprintf("%.1f KB", float64(n)/kb)
	case n < gb:
		return fmt.Sprintf("%.1f MB", float64(n)/mb)
	}
	return fmt.Sprintf("%.1f GB", float64(n)/gb)
}
