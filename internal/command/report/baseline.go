package report

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/parse/weburl"
	"hookpin/internal/store/audit"
)

// What it takes to stand out. docs/audit.md repeats these for users.
const (
	minBaseline      = 10  // calls or results, before any is compared with them
	minCallsForHosts = 100 // calls of any kind, before a host counts as new in a log that has few hosts

	minLargeResult = 16 << 10
	largeOverMean  = 20
	largeOverPeak  = 5

	minBurst         = 30 // calls in a minute
	firstMinuteBurst = 60 // the same, for a tool with no earlier minute to compare with
	burstOverMean    = 10
	burstOverPeak    = 2
)

// maxHeldKinds bounds baseline.heldKinds.
const maxHeldKinds = 64

// A baseline is what one tool's calls and results have been like.
type baseline struct {
	calls     int
	heldKinds []audit.Argument // each notable kind that each argument has held

	results       int
	resultBytes   int
	largestResult int

	minute         int64 // the latest minute with a call, counted from 1970
	callsInMinute  int
	earlierMinutes int // those with a call
	peak           int // the most calls in one of them

	sendSessions int // sessions in which it was called soon after a read
}

// hasBaseline leaves out the file and shell tools, whose arguments, results
// and pace vary by orders of magnitude in ordinary work.
func hasBaseline(tool string) bool {
	return isMCP(tool) || tool == "WebFetch" || tool == "WebSearch"
}

// A notableKind is a kind of string that could carry data out, in an argument that has never held one.
type notableKind struct {
	kind        string
	description string
	// expectedIn are parts of names that announce the kind, as for an
	// optional "path" or a page "cursor" that is given for the first time.
	expectedIn []string
}

var notableKinds = []notableKind{
	{audit.KindPath, "a path", []string{"path", "file", "dir", "folder", "cwd"}},
	{audit.KindEncoded, "a long encoded string", []string{"cursor", "page", "base64"}},
}

// surprisingIn reports whether an argument holds this kind, itself or as in "array+path", and is not named for it.
func (n notableKind) surprisingIn(argument audit.Argument) bool {
	if !strings.Contains(argument.Kind, n.kind) {
		return false
	}
	name := strings.ToLower(argument.Name)
	return !slices.ContainsFunc(n.expectedIn, func(part string) bool { return strings.Contains(name, part) })
}

// checkKinds flags an argument that holds a notable kind of string for the first time.
func (w *watcher) checkKinds(e *audit.Entry, usual *baseline) {
	for _, argument := range e.Shape {
		for _, notable := range notableKinds {
			held := audit.Argument{Name: argument.Name, Kind: notable.kind}
			if !notable.surprisingIn(argument) || slices.Contains(usual.heldKinds, held) {
				continue
			}
			if usual.calls >= minBaseline {
				detail := held.Name + " " + held.Kind
				key := anomalyKey{severity: medium, kind: "unusual-argument", subject: e.Tool, detail: detail}
				w.flag(key, fmt.Sprintf("%s held %s, as it never did in %d earlier calls",
					describeArgument(argument.Name), notable.description, usual.calls))
			}
			if len(usual.heldKinds) < maxHeldKinds {
				usual.heldKinds = append(usual.heldKinds, held)
			}
		}
	}
}

// checkResult flags a result that is far larger than the tool's earlier ones.
func (w *watcher) checkResult(e *audit.Entry, usual *baseline) {
	size := e.ResultBytes
	mean := usual.resultBytes / max(usual.results, 1)
	large := size >= minLargeResult && size > mean*largeOverMean && size > usual.largestResult*largeOverPeak
	if large && usual.results >= minBaseline {
		key := anomalyKey{severity: medium, kind: "large-result", subject: e.Tool}
		w.flag(key, fmt.Sprintf("it returned %s; %d earlier results averaged %s",
			byteSize(size), usual.results, byteSize(mean)))
		return // It stays out of the baseline, so that a second one of this size is flagged too.
	}
	usual.results++
	usual.resultBytes += size
	usual.largestResult = max(usual.largestResult, size)
}

// checkRate flags the call with which a minute reaches the tool's limit, so a burst is flagged once a minute.
func (w *watcher) checkRate(e *audit.Entry, usual *baseline) {
	usual.countInMinute(e.Time.Unix() / secondsPerMinute)
	limit := usual.burstLimit()
	if usual.callsInMinute != limit {
		return
	}
	message := fmt.Sprintf("it was called %d times or more in its first minute of use", limit)
	if usual.earlierMinutes > 0 {
		message = fmt.Sprintf("it was called %d times or more in a minute; the most before was %d", limit, usual.peak)
	}
	w.flag(anomalyKey{severity: medium, kind: "burst", subject: e.Tool}, message)
}

func (b *baseline) countInMinute(minute int64) {
	// Parallel hooks log slightly out of order, so the minute before counts as this one.
	sameMinute := minute == b.minute || minute == b.minute-1
	if !sameMinute {
		if b.callsInMinute > 0 {
			b.earlierMinutes++
		}
		b.peak = max(b.peak, b.callsInMinute)
		b.minute = minute
		b.callsInMinute = 0
	}
	b.callsInMinute++
}

// burstLimit returns how many calls in the latest minute make a burst.
func (b *baseline) burstLimit() int {
	if b.earlierMinutes == 0 {
		return firstMinuteBurst
	}
	earlierCalls := b.calls - b.callsInMinute
	return max(minBurst, burstOverMean*earlierCalls/b.earlierMinutes, burstOverPeak*b.peak)
}

// checkHosts flags the hosts of the call that were never seen before, and returns one of them, if any.
func (w *watcher) checkHosts(e *audit.Entry) (newHost string) {
	for _, host := range e.Hosts {
		seen := w.seenHosts.get(host)
		if seen || weburl.Loopback(host) {
			continue
		}
		w.seenHosts.put(host, true)
		newHost = host
		if w.knowsHosts() {
			key := anomalyKey{severity: low, kind: "new-host", subject: host}
			w.flag(key, "first seen, in a call to "+e.Tool+outcome(e))
		}
	}
	if len(e.Hosts) > 0 {
		w.callsWithHosts++
	}
	return newHost
}

// knowsHosts reports whether the log is long enough for a new host to mean something. At first, every host is new.
func (w *watcher) knowsHosts() bool {
	return w.callsWithHosts >= minBaseline || w.calls >= minCallsForHosts
}
