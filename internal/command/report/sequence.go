package report

import (
	"slices"

	"hookpin/internal/parse/weburl"
	"hookpin/internal/store/audit"
)

const (
	soon          = 5   // calls between a read and a send that may carry it
	habit         = 3   // sessions after which sending through a tool is ordinary
	minCarryBytes = 512 // a network command this long carries more than an address
)

// builtinSecretRules guard secrets, although they are not of the kind "secret".
var builtinSecretRules = []string{"path.secrets", "output.secrets"}

// A trail is what one session has done lately. Its calls are numbered from 1.
type trail struct {
	calls      int
	lastRead   int         // the last call that read files or private data
	reader     string      // that call's tool
	lastSecret int         // the last call that a rule on secrets spoke about
	senders    []*baseline // the tools whose sendSessions count this session
}

func (w *watcher) trailOf(session string) *trail {
	t := w.trails.get(session)
	if t == nil {
		t = &trail{}
		w.trails.put(session, t)
	}
	return t
}

// soonAfter reports whether the latest call came soon after the one with this number, which is 0 for none.
func (t *trail) soonAfter(call int) bool { return call > 0 && t.calls-call <= soon }

// checkSequence looks for a send that follows a read, and notes what the call reads.
func (w *watcher) checkSequence(e *audit.Entry, newHost string) {
	t := w.trailOf(e.Session)
	t.calls++
	w.checkSend(e, t, newHost)
	if e.Decision != "deny" && reads(e, w.pinnedTool(e)) {
		t.lastRead = t.calls
		t.reader = e.Tool
	}
	w.noteSecrets(e)
}

// checkSend flags the gravest reason to think that a call sends what the session has read. Nearly every
// session reads a file and later pushes or fetches something, so that alone is no reason.
func (w *watcher) checkSend(e *audit.Entry, t *trail, newHost string) {
	flag := func(severity, detail, message string) {
		key := anomalyKey{severity: severity, kind: "read-then-send", subject: e.Tool, detail: detail}
		w.flag(key, message+outcome(e))
	}
	flowRule := e.RuleOfKind("flow")
	afterRead := t.soonAfter(t.lastRead)
	toServer := sendsThroughServer(e, w.pinnedTool(e))
	toNewHost := e.Sends && newHost != ""
	sendsOut := toServer || toNewHost
	switch {
	case flowRule != "":
		flag(high, flowRule, "it completed the sequence that "+flowRule+" watches for")
	case sendsOut && t.soonAfter(t.lastSecret):
		flag(medium, "", "it was to send data just after the session reached for a secret")
	case toNewHost && afterRead && e.InputBytes >= minCarryBytes:
		flag(medium, newHost, "it took "+byteSize(e.InputBytes)+" to "+newHost+", a new host, just after "+t.reader)
	case toNewHost && e.ReadsFiles && w.knowsHosts():
		// The log cannot tell an upload from a download that is then read.
		flag(low, newHost, "it read files and contacted "+newHost+", a new host, in one call")
	case toServer && afterRead:
		usual := getOrAdd(w.baselines, e.Tool)
		t.countAsSender(usual)
		if usual.sendSessions <= habit {
			flag(low, "", "it was to send data just after "+t.reader+", which few earlier sessions did")
		}
	}
}

// countAsSender counts the session, once, among those that sent through a tool
// after a read. The count stops when it has shown that this is a habit.
func (t *trail) countAsSender(tool *baseline) {
	if tool.sendSessions <= habit && !slices.Contains(t.senders, tool) {
		t.senders = append(t.senders, tool)
		tool.sendSessions++
	}
}

// sendsThroughServer reports whether an MCP call sends data off this machine. pinned may be nil.
func sendsThroughServer(e *audit.Entry, pinned *Tool) bool {
	if !isMCP(e.Tool) || onlyLoopback(e.Hosts) {
		return false
	}
	pinSaysOutbound := pinned != nil && pinned.Outbound
	return e.Sends || pinSaysOutbound
}

// onlyLoopback reports whether there are hosts, and each is this machine.
func onlyLoopback(hosts []string) bool {
	elsewhere := func(host string) bool { return !weburl.Loopback(host) }
	return len(hosts) > 0 && !slices.ContainsFunc(hosts, elsewhere)
}

// reads reports whether a call reads files or private data. pinned may be nil.
func reads(e *audit.Entry, pinned *Tool) bool {
	readsPrivateData := pinned != nil && pinned.Private && !pinned.Outbound
	return e.ReadsFiles || e.Tool == "Read" || readsPrivateData
}

// noteSecrets notes a call or a result that a rule on secrets spoke about.
func (w *watcher) noteSecrets(e *audit.Entry) {
	isBuiltin := func(id string) bool { return slices.Contains(builtinSecretRules, id) }
	if e.RuleOfKind("secret") != "" || slices.ContainsFunc(e.Rules, isBuiltin) {
		t := w.trailOf(e.Session)
		t.lastSecret = t.calls
	}
}
