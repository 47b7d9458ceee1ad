package policy

import (
	"cmp"
	"strings"
	"time"

	"hookpin/internal/parse/glob"
)

const (
	defaultPinTimeout = 20 * time.Second
	// MaxPinTimeout leaves the hook time to answer before Claude Code gives up on it.
	MaxPinTimeout = 50 * time.Second
)

// Pins is the table [pins]. An effect that is left out denies.
type Pins struct {
	Unpinned, Changed, Unverified Effect
	Skip                          []string // globs on the names of servers
	Timeout                       time.Duration
}

func readPins(t table) *Pins {
	t.only("unpinned", "changed", "unverified", "skip", "timeout")
	p := &Pins{
		Unpinned:   t.effect("unpinned"),
		Changed:    t.effect("changed"),
		Unverified: t.effect("unverified"),
		Skip:       t.list("skip"),
	}
	_, err := compileList("skip", p.Skip, glob.Compile)
	t.report(err)
	if t.has("timeout") {
		p.Timeout = readTimeout(t)
	}
	return p
}

// plus returns p, which may be nil, with a later table added.
func (p *Pins) plus(later *Pins) *Pins {
	if p == nil {
		return later
	}
	return &Pins{
		Unpinned:   cmp.Or(later.Unpinned, p.Unpinned),
		Changed:    cmp.Or(later.Changed, p.Changed),
		Unverified: cmp.Or(later.Unverified, p.Unverified),
		Skip:       joinLists(p.Skip, later.Skip),
		Timeout:    cmp.Or(later.Timeout, p.Timeout),
	}
}

// readTimeout reads a time such as "30s", "30 S" or 30.
func readTimeout(t table) time.Duration {
	written := t.quantity("timeout")
	text := strings.ToLower(strings.ReplaceAll(written, " ", ""))
	if strings.Trim(text, digits+".") == "" {
		text += "s"
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 || timeout > MaxPinTimeout {
		const hint = `write it as timeout = "30s"`
		t.fail("timeout", hint, "timeout %.40q is not a time of at most %s", written, MaxPinTimeout)
	}
	return timeout
}

// skips reports whether Skip names a server. A list that cannot be read skips none.
func (p *Pins) skips(server string) bool {
	skip, err := compileList("skip", p.Skip, glob.Compile)
	return err == nil && hasName(skip, server)
}

// PinTimeout returns how long a pin check may take: the longest that a layer sets.
func (ls Layers) PinTimeout() (timeout time.Duration) {
	for _, l := range ls {
		if l.Policy != nil && l.Policy.Pins != nil {
			timeout = max(timeout, l.Policy.Pins.Timeout)
		}
	}
	return cmp.Or(timeout, defaultPinTimeout)
}
