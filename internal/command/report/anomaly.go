package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"hookpin/internal/store/audit"
)

// An Anomaly is something unusual, with all its repeats.
type Anomaly struct {
	Kind     string    `json:"kind"`
	Severity string    `json:"severity"` // high, medium or low
	Subject  string    `json:"subject"`  // a tool, server or host
	Message  string    `json:"message"`  // about the first time
	Count    int       `json:"count"`
	First    time.Time `json:"first"`
	Last     time.Time `json:"last"`
	Session  string    `json:"session"` // of the first time
}

const (
	high   = "high"
	medium = "medium"
	low    = "low"
)

// An anomalyKey says which occurrences are repeats of each other.
type anomalyKey struct{ severity, kind, subject, detail string }

// A watcher learns what is usual from each entry after judging it by the ones before.
type watcher struct {
	root   string
	pinned map[string]*Tool
	used   map[string]bool // of the pinned tools

	entry  *audit.Entry // the one being judged
	picked bool         // whether anomalies in it are reported

	found     map[anomalyKey]*Anomaly
	room      map[string]int // how many of each kind have been found
	baselines map[string]*baseline
	hosts     recent[bool]
	trails    recent[*trail] // by session
	calls     int
	hostCalls int
}

func newWatcher(root string, pinned []Tool) *watcher {
	w := &watcher{
		root: root, pinned: map[string]*Tool{}, used: map[string]bool{},
		found: map[anomalyKey]*Anomaly{}, room: map[string]int{}, baselines: map[string]*baseline{},
	}
	for i := range pinned {
		w.pinned[pinned[i].Name] = &pinned[i]
	}
	return w
}

func (w *watcher) observe(e *audit.Entry, picked bool) {
	w.entry, w.picked = e, picked
	w.checkDrift(e)
	switch {
	case e.Event == audit.EventCall:
		if tool := w.pinned[e.Tool]; tool != nil && picked {
			w.used[tool.Name] = true
		}
		w.checkSchema(e)
		w.checkSequence(e, w.checkHosts(e))
		if reachesOutside(e.Tool) {
			b := slot(w.baselines, e.Tool)
			w.checkKinds(e, b)
			w.checkRate(e, b)
		}
		w.calls++
	case isResult(e):
		w.noteSecrets(e)
		if e.Event == audit.EventResult && reachesOutside(e.Tool) {
			w.checkResult(e, slot(w.baselines, e.Tool))
		}
	}
}

// reachesOutside leaves out the file and shell tools, whose arguments, results
// and pace vary by orders of magnitude in ordinary work.
func reachesOutside(tool string) bool {
	return isMCP(tool) || tool == "WebFetch" || tool == "WebSearch"
}

// flag records an anomaly in the entry being judged.
func (w *watcher) flag(key anomalyKey, message string) {
	if !w.picked {
		return
	}
	// The bound is for each kind, so that a flood of one hides no other.
	if w.found[key] == nil && w.room[key.kind] >= maxRows/10 {
		key.subject, key.detail, message = "(others)", "", "more of this kind than a report lists; narrow the period"
	}
	a := w.found[key]
	if a == nil {
		a = &Anomaly{Kind: key.kind, Severity: key.severity, Subject: key.subject, Message: message, First: w.entry.Time, Session: w.entry.Session}
		w.found[key] = a
		w.room[key.kind]++
	}
	a.Count++
	a.Last = w.entry.Time
}

func (w *watcher) checkDrift(e *audit.Entry) {
	if e.Event == audit.EventPin || e.Status != "changed" {
		return
	}
	w.flag(anomalyKey{high, "drift", serverOf(e), e.Project}, `it served definitions that differ from its pin; "hookpin history" shows them`)
}

// anomalies returns the gravest first, and the latest first among equals.
func (w *watcher) anomalies() []*Anomaly {
	rank := func(a *Anomaly) int { return slices.Index([]string{high, medium, low}, a.Severity) }
	all := slices.AppendSeq([]*Anomaly{}, maps.Values(w.found))
	slices.SortFunc(all, func(a, b *Anomaly) int {
		return cmp.Or(rank(a)-rank(b), b.Last.Compare(a.Last), strings.Compare(a.Subject, b.Subject), strings.Compare(a.Message, b.Message))
	})
	return all
}

// unused returns the pinned tools that the policy lets run and no picked entry
// called. It says nothing if the filter picks calls by how they ended.
func (w *watcher) unused(filter audit.Filter) []string {
	names := []string{}
	if filter.Decisions != nil || filter.Rule != nil || filter.Event != "" {
		return names
	}
	for name, tool := range w.pinned {
		if !w.used[name] && !tool.Denied && (filter.Tool == nil || filter.Tool.Match(name)) && (filter.Server == "" || filter.Server == tool.Server) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// recent is a map that forgets what has not been used for at least maxRows other keys.
type recent[V comparable] struct{ young, old map[string]V }

func (r *recent[V]) get(key string) V {
	value, ok := r.young[key]
	if !ok {
		if value, ok = r.old[key]; ok {
			r.put(key, value)
		}
	}
	return value
}

func (r *recent[V]) put(key string, value V) {
	if r.young == nil || len(r.young) >= maxRows {
		r.young, r.old = map[string]V{}, r.young
	}
	r.young[strings.Clone(key)] = value
}
