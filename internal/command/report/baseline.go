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
	minBaseline = 10 // calls or results, before any is compared with them

	minLargeResult = 16 << 10
	largeOverMean  = 20
	largeOverPeak  = 5

	minBurst      = 30 // calls in a minute; twice that if the tool has no baseline
	burstOverMean = 10
	burstOverPeak = 2
)

// A baseline is what one tool's calls and results have been like.
type baseline struct {
	calls int
	kinds []audit.Argument // each notable kind that each argument has held

	results, resultBytes, largest int

	minute   int64 // the latest minute with a call
	inMinute int
	minutes  int // earlier minutes with a call
	peak     int // the most calls in one of them

	sendSessions int // sessions in which it was called soon after a read
}

// pinnedTool returns the definition that e was called under, if that is at
// hand. Another project's server of the same name may be a different one.
func (w *watcher) pinnedTool(e *audit.Entry) *Tool {
	if e.Project != "" && e.Project != w.root {
		return nil
	}
	return w.pinned[e.Tool]
}

func (w *watcher) checkSchema(e *audit.Entry) {
	tool := w.pinnedTool(e)
	if tool == nil || tool.Open {
		return
	}
	for _, argument := range e.Shape {
		declared := func(name string) bool { return name == argument.Name || audit.LoggedName(name) == argument.Name }
		if !slices.ContainsFunc(tool.Arguments, declared) {
			w.flag(anomalyKey{medium, "undeclared-argument", e.Tool, argument.Name},
				describe(argument)+" is not in its pinned schema")
		}
	}
}

func describe(argument audit.Argument) string {
	if argument.Name == audit.Concealed {
		return "an argument with a name like a secret or a payload"
	}
	return `the argument "` + argument.Name + `"`
}

func (w *watcher) checkKinds(e *audit.Entry, b *baseline) {
	for _, argument := range e.Shape {
		for _, notable := range [...]struct{ kind, words string }{{audit.KindPath, "a path"}, {audit.KindEncoded, "a long encoded string"}} {
			held := audit.Argument{Name: argument.Name, Kind: notable.kind}
			if !strings.Contains(argument.Kind, held.Kind) || slices.Contains(b.kinds, held) || namedFor(held) {
				continue
			}
			if b.calls >= minBaseline {
				w.flag(anomalyKey{medium, "unusual-argument", e.Tool, held.Name + " " + held.Kind},
					fmt.Sprintf("%s held %s, as it never did in %d earlier calls", describe(argument), notable.words, b.calls))
			}
			if len(b.kinds) < 64 {
				b.kinds = append(b.kinds, audit.Argument{Name: strings.Clone(held.Name), Kind: held.Kind})
			}
		}
	}
	b.calls++
}

// namedFor reports whether an argument's name announces its kind, as for an
// optional "path" or a page "cursor" that is given for the first time.
func namedFor(argument audit.Argument) bool {
	words := []string{"path", "file", "dir", "folder", "cwd"}
	if argument.Kind == audit.KindEncoded {
		words = []string{"cursor", "page", "base64"}
	}
	name := strings.ToLower(argument.Name)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
}

func (w *watcher) checkResult(e *audit.Entry, b *baseline) {
	size, mean := e.ResultBytes, b.resultBytes/max(b.results, 1)
	if b.results >= minBaseline && size >= minLargeResult && size > mean*largeOverMean && size > b.largest*largeOverPeak {
		w.flag(anomalyKey{medium, "large-result", e.Tool, ""},
			fmt.Sprintf("it returned %s; %d earlier results averaged %s", byteSize(size), b.results, byteSize(mean)))
		return // One flood must not make the next look usual.
	}
	b.results++
	b.resultBytes += size
	b.largest = max(b.largest, size)
}

func (w *watcher) checkRate(e *audit.Entry, b *baseline) {
	// Parallel hooks log slightly out of order, so the minute before counts as this one.
	if minute := e.Time.Unix() / 60; minute > b.minute || minute < b.minute-1 {
		if b.inMinute > 0 {
			b.minutes++
		}
		b.minute, b.inMinute, b.peak = minute, 0, max(b.peak, b.inMinute)
	}
	b.inMinute++
	limit := 2 * minBurst
	if b.minutes > 0 {
		limit = max(minBurst, burstOverMean*(b.calls-b.inMinute)/b.minutes, burstOverPeak*b.peak)
	}
	if b.inMinute != limit {
		return
	}
	message := fmt.Sprintf("it was called %d times or more in its first minute of use", limit)
	if b.minutes > 0 {
		message = fmt.Sprintf("it was called %d times or more in a minute; the most before was %d", limit, b.peak)
	}
	w.flag(anomalyKey{medium, "burst", e.Tool, ""}, message)
}

// checkHosts returns a host of the call that was never seen before, if any.
func (w *watcher) checkHosts(e *audit.Entry) (newHost string) {
	for _, host := range e.Hosts {
		if w.hosts.get(host) || weburl.Loopback(host) {
			continue
		}
		w.hosts.put(host, true)
		newHost = host
		if w.knowsHosts() {
			w.flag(anomalyKey{low, "new-host", host, ""}, "first seen, in a call to "+e.Tool+outcome(e))
		}
	}
	if len(e.Hosts) > 0 {
		w.hostCalls++
	}
	return newHost
}

// knowsHosts is false of a young log, to which every host is new.
func (w *watcher) knowsHosts() bool { return w.hostCalls >= minBaseline || w.calls >= 10*minBaseline }

func outcome(e *audit.Entry) string {
	switch e.Decision {
	case "deny":
		return " (denied)"
	case "ask":
		return " (asked)"
	}
	return ""
}
