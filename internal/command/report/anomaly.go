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
type anomalyKey struct {
	severity, kind, subject string
	detail                  string // keeps apart two anomalies about one subject, such as two arguments of a tool
}

// A watcher judges each entry by the ones before it, and then learns from it what is usual.
type watcher struct {
	root   string
	pinned map[string]*Tool
	used   map[string]bool // of the pinned tools

	acceptances Acceptances
	settled     map[string]bool // the servers whose latest drift has been accepted since

	entry  *audit.Entry // the one being judged
	picked bool         // whether anomalies in it are reported

	found        map[anomalyKey]*Anomaly
	foundPerKind map[string]int

	baselines      map[string]*baseline // by tool
	trails         recentMap[*trail]    // by session
	seenHosts      recentMap[bool]
	calls          int
	callsWithHosts int
}

func newWatcher(root string, pinned []Tool, acceptances Acceptances) *watcher {
	w := &watcher{
		root:         root,
		acceptances:  acceptances,
		settled:      map[string]bool{},
		pinned:       map[string]*Tool{},
		used:         map[string]bool{},
		found:        map[anomalyKey]*Anomaly{},
		foundPerKind: map[string]int{},
		baselines:    map[string]*baseline{},
	}
	for _, tool := range pinned {
		w.pinned[tool.Name] = &tool
	}
	return w
}

func (w *watcher) observe(e *audit.Entry, picked bool) {
	w.entry = e
	w.picked = picked
	w.checkDrift(e)
	switch {
	case e.Event == audit.EventCall:
		w.observeCall(e)
	case isResult(e):
		w.observeResult(e)
	}
}

func (w *watcher) observeCall(e *audit.Entry) {
	if w.picked && w.pinned[e.Tool] != nil {
		w.used[e.Tool] = true
	}
	w.checkSchema(e)
	newHost := w.checkHosts(e)
	w.checkSequence(e, newHost)
	if hasBaseline(e.Tool) {
		usual := getOrAdd(w.baselines, e.Tool)
		w.checkKinds(e, usual)
		usual.calls++
		w.checkRate(e, usual)
	}
	w.calls++
}

func (w *watcher) observeResult(e *audit.Entry) {
	w.noteSecrets(e)
	if e.Event == audit.EventResult && hasBaseline(e.Tool) {
		w.checkResult(e, getOrAdd(w.baselines, e.Tool))
	}
}

// pinnedTool returns the definition that e was called under, if that is at
// hand. Another project's server of the same name may be a different one.
func (w *watcher) pinnedTool(e *audit.Entry) *Tool {
	if e.Project != "" && e.Project != w.root {
		return nil
	}
	return w.pinned[e.Tool]
}

// flag records an anomaly in the entry being judged.
func (w *watcher) flag(key anomalyKey, message string) {
	if !w.picked {
		return
	}
	if w.found[key] == nil && w.foundPerKind[key.kind] >= maxAnomaliesPerKind {
		key = anomalyKey{severity: key.severity, kind: key.kind, subject: others}
		message = "more of this kind than a report lists; narrow the period"
	}
	anomaly := w.found[key]
	if anomaly == nil {
		anomaly = &Anomaly{
			Kind:     key.kind,
			Severity: key.severity,
			Subject:  key.subject,
			Message:  message,
			First:    w.entry.Time,
			Session:  w.entry.Session,
		}
		w.found[key] = anomaly
		w.foundPerKind[key.kind]++
	}
	anomaly.Count++
	anomaly.Last = w.entry.Time
}

// outcome returns what a message adds about a call that did not simply run.
func outcome(e *audit.Entry) string {
	switch e.Decision {
	case "deny":
		return " (denied)"
	case "ask":
		return " (asked)"
	}
	return ""
}

// checkDrift flags a server that differed from its pin. A person's review of that difference is no anomaly.
func (w *watcher) checkDrift(e *audit.Entry) {
	if e.Status != "changed" || e.Event == audit.EventPin {
		return
	}
	server := e.Project + "\x00" + serverOf(e)
	// A denied call or a held prompt has no hashes, and goes with the drift before it.
	if e.Pinned != "" || e.Served != "" {
		delete(w.settled, server)
		if w.acceptances.cover(e, w.root) {
			w.settled[server] = true
		}
	}
	if w.settled[server] {
		key := anomalyKey{severity: low, kind: "approved-change", subject: serverOf(e), detail: e.Project}
		w.flag(key, "it differed from its pin, and that has been accepted since")
		return
	}
	key := anomalyKey{severity: high, kind: "drift", subject: serverOf(e), detail: e.Project}
	w.flag(key, `it served definitions that differ from its pin; "hookpin history" shows them`)
}

// checkSchema flags each argument that the tool's pinned schema does not declare.
func (w *watcher) checkSchema(e *audit.Entry) {
	tool := w.pinnedTool(e)
	if tool == nil || tool.Open {
		return
	}
	for _, argument := range e.Shape {
		if !tool.declares(argument.Name) {
			key := anomalyKey{severity: medium, kind: "undeclared-argument", subject: e.Tool, detail: argument.Name}
			w.flag(key, describeArgument(argument.Name)+" is not in its pinned schema")
		}
	}
}

func describeArgument(name string) string {
	if name == audit.Concealed {
		return "an argument with a name like a secret or a payload"
	}
	return `the argument "` + name + `"`
}

// anomalies returns the gravest first, and the latest first among equals.
func (w *watcher) anomalies() []*Anomaly {
	rank := func(a *Anomaly) int { return slices.Index([]string{high, medium, low}, a.Severity) }
	all := slices.AppendSeq([]*Anomaly{}, maps.Values(w.found)) // as JSON, [] and not null
	slices.SortFunc(all, func(a, b *Anomaly) int {
		return cmp.Or(
			rank(a)-rank(b),
			b.Last.Compare(a.Last),
			strings.Compare(a.Subject, b.Subject),
			strings.Compare(a.Message, b.Message),
		)
	})
	return all
}

// unusedTools returns the pinned tools that the policy lets run and no picked entry called.
func (w *watcher) unusedTools(filter audit.Filter) []string {
	names := []string{}
	// Such a filter can leave out every call of a tool that was used.
	picksByOutcome := filter.Decisions != nil || filter.Rule != nil || filter.Event != ""
	if picksByOutcome {
		return names
	}
	for name, tool := range w.pinned {
		if !w.used[name] && !tool.Denied && filter.MatchTool(tool.Server, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
