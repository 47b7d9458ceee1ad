// Package report shows the audit log to people: line by line, or summed up
// with the anomalies in it.
//
// A report is made in one pass, in memory that hardly grows with the log. An
// anomaly is a reason to look, drawn from names and sizes; their absence proves nothing.
package report

import (
	"cmp"
	"errors"
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"hookpin/internal/store/audit"
)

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

// maxRows bounds each table, and each set of baselines.
const maxRows = 10_000

// Build reports on the entries that filter picks. All entries, picked or not,
// teach what is usual. The pinned tools are those of the project at root.
func Build(entries iter.Seq2[audit.Entry, error], filter audit.Filter, root string, pinned []Tool) (*Report, error) {
	t := tally{
		Report: &Report{Version: 1}, seed: maphash.MakeSeed(), sessions: map[uint64]struct{}{},
		servers: rows{}, tools: rows{}, rules: rows{}, hosts: rows{},
	}
	w := newWatcher(root, pinned)
	var e audit.Entry // one for all, since its address is taken
	for entry, err := range entries {
		if errors.Is(err, audit.ErrDamaged) {
			t.Damaged++
			continue
		} else if err != nil {
			return nil, err
		}
		e = entry
		picked := filter.Match(&e)
		w.observe(&e, picked)
		if picked {
			t.add(&e)
		}
	}
	t.Sessions, t.Anomalies = len(t.sessions), w.anomalies()
	t.Servers, t.Tools, t.Rules, t.Hosts = t.servers.sorted(), t.tools.sorted(), t.rules.sorted(), t.hosts.sorted()
	t.Unused = w.unused(filter)
	t.Timeline.finish()
	return t.Report, nil
}

type tally struct {
	*Report
	seed                         maphash.Seed
	sessions                     map[uint64]struct{} // hashes take a fraction of the ids' memory
	servers, tools, rules, hosts rows
}

func (t *tally) add(e *audit.Entry) {
	if t.From.IsZero() || e.Time.Before(t.From) {
		t.From = e.Time
	}
	if e.Time.After(t.To) {
		t.To = e.Time
	}
	if e.Session != "" {
		t.sessions[maphash.String(t.seed, e.Session)] = struct{}{}
	}
	if e.Event == audit.EventCall {
		t.count(e)
		t.Timeline.add(e)
	} else if !isResult(e) {
		return
	}
	t.servers.add(serverOf(e), e)
	t.tools.add(e.Tool, e)
	for _, rule := range e.Rules {
		t.rules.add(rule, e)
	}
	for _, host := range e.Hosts {
		t.hosts.add(host, e)
	}
}

func isResult(e *audit.Entry) bool {
	return e.Event == audit.EventResult || e.Event == audit.EventFailure
}

func isMCP(tool string) bool { return strings.HasPrefix(tool, "mcp__") }

// serverOf falls back on the tool's name, since old clients do not name the server.
func serverOf(e *audit.Entry) string {
	if e.Server != "" {
		return e.Server
	}
	if rest, ok := strings.CutPrefix(e.Tool, "mcp__"); ok {
		server, _, _ := strings.Cut(rest, "__")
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
	*c = Counts{
		c.Calls + other.Calls, c.Allow + other.Allow, c.Approve + other.Approve,
		c.Ask + other.Ask, c.Deny + other.Deny, c.AuditOnly + other.AuditOnly,
	}
}

type rows map[string]*Row

func (r rows) add(name string, e *audit.Entry) {
	row := slot(r, name)
	if isResult(e) {
		row.Results++
		row.ResultBytes += e.ResultBytes
	} else {
		row.count(e)
	}
}

// slot returns the value for name, adding it if need be. Names past maxRows share one.
func slot[V any](m map[string]*V, name string) *V {
	if m[name] == nil && len(m) >= maxRows {
		name = "(others)"
	}
	if m[name] == nil {
		m[strings.Clone(name)] = new(V) // The name would keep its whole line in memory.
	}
	return m[name]
}

func (r rows) sorted() []*Row {
	for name, row := range r {
		row.Name = name
	}
	all := slices.AppendSeq([]*Row{}, maps.Values(r))
	slices.SortFunc(all, func(a, b *Row) int {
		return cmp.Or(b.Calls-a.Calls, b.Results-a.Results, strings.Compare(a.Name, b.Name))
	})
	return all
}
