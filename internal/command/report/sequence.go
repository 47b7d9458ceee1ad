package report

import (
	"slices"
	"strings"

	"hookpin/internal/parse/weburl"
	"hookpin/internal/store/audit"
)

const (
	soon          = 5   // calls between a read and a send that may carry it
	habit         = 3   // sessions after which sending through a tool is ordinary
	minCarryBytes = 512 // a network command this long carries more than an address
)

// A trail is what one session has done lately.
type trail struct {
	calls    int
	readAt   int    // the number of the last call that read files or private data
	reader   string // and its tool
	secretAt int    // the number of the last call that a rule on secrets spoke about
	senders  []*baseline
}

func (w *watcher) trail(session string) *trail {
	t := w.trails.get(session)
	if t == nil {
		t = &trail{}
		w.trails.put(session, t)
	}
	return t
}

func (t *trail) soonAfter(call int) bool { return call > 0 && t.calls-call <= soon }

// checkSequence looks for a send that follows a read. Nearly every session
// reads a file and later pushes or fetches something, so that alone is nothing.
func (w *watcher) checkSequence(e *audit.Entry, newHost string) {
	t, tool := w.trail(e.Session), w.pinnedTool(e)
	t.calls++
	flag := func(severity, detail, message string) {
		w.flag(anomalyKey{severity, "read-then-send", e.Tool, detail}, message+outcome(e))
	}
	staysHere := len(e.Hosts) > 0 && !slices.ContainsFunc(e.Hosts, func(host string) bool { return !weburl.Loopback(host) })
	viaServer := isMCP(e.Tool) && !staysHere && (e.Sends || tool != nil && tool.Outbound)
	flow := slices.IndexFunc(e.Rules, func(id string) bool { return strings.HasPrefix(id, "flow.") })
	switch {
	case flow >= 0:
		flag(high, e.Rules[flow], "it completed the sequence that "+e.Rules[flow]+" watches for")
	case t.soonAfter(t.secretAt) && (viaServer || e.Sends && newHost != ""):
		flag(medium, "", "it was to send data just after the session reached for a secret")
	case e.Sends && newHost != "" && t.soonAfter(t.readAt) && e.InputBytes >= minCarryBytes:
		flag(medium, newHost, "it took "+byteSize(e.InputBytes)+" to "+newHost+", a new host, just after "+t.reader)
	case e.Sends && newHost != "" && e.ReadsFiles && w.knowsHosts():
		// The log cannot tell an upload from a download that is then read.
		flag(low, newHost, "it read files and contacted "+newHost+", a new host, in one call")
	case viaServer && t.soonAfter(t.readAt) && !t.isHabit(slot(w.baselines, e.Tool)):
		flag(low, "", "it was to send data just after "+t.reader+", which few earlier sessions did")
	}
	if e.Decision != "deny" && (e.ReadsFiles || e.Tool == "Read" || tool != nil && tool.Private && !tool.Outbound) {
		t.readAt, t.reader = t.calls, e.Tool
	}
	w.noteSecrets(e)
}

// isHabit also counts this session among those that sent through the tool after a read.
func (t *trail) isHabit(b *baseline) bool {
	if b.sendSessions <= habit && !slices.Contains(t.senders, b) {
		t.senders = append(t.senders, b)
		b.sendSessions++
	}
	return b.sendSessions > habit
}

func (w *watcher) noteSecrets(e *audit.Entry) {
	if slices.ContainsFunc(e.Rules, func(id string) bool { return strings.Contains(id, "secret") }) {
		t := w.trail(e.Session)
		t.secretAt = t.calls
	}
}
