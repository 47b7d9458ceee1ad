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

// Pins is the table [pins].
type Pins struct {
	Unpinned, Changed, Unverified Effect
	Skip                          []string
	Timeout                       time.Duration

	skip list[glob.Pattern]
}

func readPins(t table) *Pins {
	t.only("unpinned changed unverified skip timeout")
	p := &Pins{Unpinned: t.effect("unpinned"), Changed: t.effect("changed"), Unverified: t.effect("unverified"), Skip: t.list("skip")}
	var err error
	p.skip, err = compileList("skip", p.Skip, glob.Compile)
	t.report(err)
	if t.has("timeout") {
		written := t.quantity("timeout")
		s := strings.ToLower(strings.ReplaceAll(written, " ", ""))
		if strings.Trim(s, "0123456789.") == "" {
			s += "s"
		}
		if p.Timeout, err = time.ParseDuration(s); err != nil || p.Timeout <= 0 || p.Timeout > MaxPinTimeout {
			t.fail("timeout", `write it as timeout = "30s"`, "timeout %.40q is not a time of at most %s", written, MaxPinTimeout)
		}
	}
	return p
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

func (p *Pins) skips(server string) bool { return hasName(p.skip, server) }
