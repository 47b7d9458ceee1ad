// Package report shows the audit log to people: line by line, or summed up
// with the anomalies in it.
//
// A report is made in one pass, in memory that hardly grows with the log. Anomalies are drawn from
// names and sizes alone: one is a reason to look, and a report without any does not show that all was well.
package report

import (
	"cmp"
	"errors"
	"hash/maphash"
	"iter"
	"slices"
	"strings"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/store/audit"
)

// formatVersion is the "version" of a report as JSON.
const formatVersion = 1

// A Report sums up the entries that a filter picks.
type Report struct {
	Version  int       `json:"version"`
	From     time.Time `json:"from,omitzero"`
	To       time.Time `json:"to,omitzero"`
	Sessions int       `json:"sessions"`
	Counts
	Anomalies []*Anomaly `json:"anomalies"`
	Servers   []*Row     `json:"servers"`
	Tools     []*Row     `json:"tools"`
	Rules     []*Row     `json:"rules"`
	Hosts     []*Row     `json:"hosts"`
	Unused    []string   `json:"unused_tools"`
	Timeline  Timeline   `json:"timeline"`
	Damaged   int        `json:"damaged_lines"`
}

// Counts are calls by decision.
type Counts struct {
	Calls     int `json:"calls"`
	Allow     int `json:"allow"`
	Approve   int `json:"approve"`
	Ask       int `json:"ask"`
	Deny      int `json:"deny"`
	AuditOnly int `json:"audit_only"` // calls that a layer in audit mode would have interrupted
}

// A Row counts what one server, tool, rule or host took part in.
type Row struct {
	Name string `json:"name"`
	Counts
	Results     int `json:"results"`
	ResultBytes int `json:"result_bytes"`
}

// Build reports on the entries that filter picks. All entries, picked or not,
// teach what is usual. The pinned tools are those of the project at root.
func Build(
	entries iter.Seq2[audit.Entry, error], filter audit.Filter, root string, pinned []Tool, acceptances Acceptances,
) (*Report, error) {
	tally := newTally()
	watcher := newWatcher(root, pinned, acceptances)
	for entry, err := range entries {
		if errors.Is(err, audit.ErrDamaged) {
			tally.report.Damaged++
			continue
		}
		if err != nil {
			return nil, err
		}
		picked := filter.Match(&entry)
		watcher.observe(&entry, picked)
		if picked {
			tally.add(&entry)
		}
	}
	report := tally.finish()
	report.Anomalies = watcher.anomalies()
	report.Unused = watcher.unusedTools(filter)
	return report, nil
}

// A tally counts the entries that a report is about.
type tally struct {
	report Report

	sessions map[uint64]struct{} // a hash of each id, which takes 8 bytes where the id takes 64
	seed     maphash.Seed

	servers, tools, rules, hosts rows
}

func newTally() *tally {
	return &tally{
		report:   Report{Version: formatVersion, Timeline: Timeline{Periods: []Period{}}},
		sessions: map[uint64]struct{}{},
		seed:     maphash.MakeSeed(),
		servers:  rows{},
		tools:    rows{},
		rules:    rows{},
		hosts:    rows{},
	}
}

func (t *tally) add(e *audit.Entry) {
	report := &t.report
	if report.From.IsZero() || e.Time.Before(report.From) {
		report.From = e.Time
	}
	if e.Time.After(report.To) {
		report.To = e.Time
	}
	if e.Session != "" {
		t.sessions[maphash.String(t.seed, e.Session)] = struct{}{}
	}
	switch {
	case e.Event == audit.EventCall:
		report.count(e)
		report.Timeline.add(e)
		t.addToRows(e)
	case isResult(e):
		t.addToRows(e)
	}
}

func (t *tally) addToRows(e *audit.Entry) {
	t.servers.add(serverOf(e), e)
	t.tools.add(e.Tool, e)
	for _, rule := range e.Rules {
		t.rules.add(rule, e)
	}
	for _, host := range e.Hosts {
		t.hosts.add(host, e)
	}
}

func (t *tally) finish() *Report {
	report := t.report
	report.Sessions = len(t.sessions)
	report.Servers = t.servers.sorted()
	report.Tools = t.tools.sorted()
	report.Rules = t.rules.sorted()
	report.Hosts = t.hosts.sorted()
	return &report
}

func isResult(e *audit.Entry) bool {
	return e.Event == audit.EventResult || e.Event == audit.EventFailure
}

func isMCP(tool string) bool {
	_, _, ok := claude.SplitToolName(tool)
	return ok
}

// serverOf falls back on the tool's name, since old clients do not name the server.
func serverOf(e *audit.Entry) string {
	if e.Server != "" {
		return e.Server
	}
	if server, _, ok := claude.SplitToolName(e.Tool); ok {
		return server
	}
	return "(built in)"
}

func (c *Counts) count(e *audit.Entry) {
	c.Calls++
	switch e.Decision {
	case "allow":
		c.Allow++
	case "approve":
		c.Approve++
	case "ask":
		c.Ask++
	case "deny":
		c.Deny++
	}
	if e.AuditOnly == "ask" || e.AuditOnly == "deny" {
		c.AuditOnly++
	}
}

func (c *Counts) merge(other Counts) {
	c.Calls += other.Calls
	c.Allow += other.Allow
	c.Approve += other.Approve
	c.Ask += other.Ask
	c.Deny += other.Deny
	c.AuditOnly += other.AuditOnly
}

// rows are the rows of one table, by name.
type rows map[string]*Row

func (r rows) add(name string, e *audit.Entry) {
	row := getOrAdd(r, name)
	if isResult(e) {
		row.Results++
		row.ResultBytes += e.ResultBytes
	} else {
		row.count(e)
	}
}

// sorted returns the rows with the busiest first.
func (r rows) sorted() []*Row {
	all := []*Row{} // as JSON, [] and not null
	for name, row := range r {
		row.Name = name
		all = append(all, row)
	}
	slices.SortFunc(all, func(a, b *Row) int {
		return cmp.Or(b.Calls-a.Calls, b.Results-a.Results, strings.Compare(a.Name, b.Name))
	})
	return all
}
