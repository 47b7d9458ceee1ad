package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hookpin/internal/parse/glob"
)

// A PinStatus is how a server or tool stands against its pin.
type PinStatus uint8

// The statuses.
const (
	PinOK PinStatus = iota + 1
	PinUnpinned
	PinChanged
	PinUnverified // the server could not be listed
)

func (s PinStatus) String() string {
	switch s {
	case PinOK:
		return "ok"
	case PinChanged:
		return "changed"
	case PinUnverified:
		return "unverified"
	default:
		return "unpinned"
	}
}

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

// answer returns the table's effect for a server, and the key that gives it.
func (p *Pins) answer(server string, status PinStatus) (Effect, string) {
	switch {
	case hasName(p.skip, server):
		return Allow, "skip"
	case status == PinOK:
		return Allow, ""
	case status == PinChanged:
		return cmp.Or(p.Changed, Deny), "changed"
	case status == PinUnverified:
		return cmp.Or(p.Unverified, Deny), "unverified"
	}
	return cmp.Or(p.Unpinned, Deny), "unpinned"
}

// pinVerdicts returns the answer of each [pins] table, and of the default if it holds.
func (ls Layers) pinVerdicts(server Server, status PinStatus) (verdicts []Verdict) {
	add := func(p *Pins, scope Scope, audit bool) {
		effect, key := p.answer(server.Name, status)
		verdicts = append(verdicts, Verdict{Rule: "pins", Scope: scope, Effect: effect, Audit: audit, Subject: "the server", Key: key})
	}
	answered := false
	for _, l := range ls {
		if l.Policy != nil && l.Policy.Pins != nil {
			add(l.Policy.Pins, l.Scope, l.Policy.Audit)
			// A project answers for its own servers only.
			answered = answered || l.Scope != Project || server.Source == "project"
		}
	}
	if !answered {
		add(&Pins{}, 0, ls.onlyAudit())
	}
	return verdicts
}

// PinEffect returns the enforced answer to a server or tool with this status.
func (ls Layers) PinEffect(server Server, status PinStatus) Effect {
	effect := Allow
	for _, v := range ls.pinVerdicts(server, status) {
		if !v.Audit {
			effect = max(effect, v.Effect)
		}
	}
	return effect
}

// PinSkips reports whether a server is on the skip list of every [pins] table that answers for it.
func (ls Layers) PinSkips(server Server) bool {
	return !slices.ContainsFunc(ls.pinVerdicts(server, PinChanged), func(v Verdict) bool { return v.Key != "skip" })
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

// judgeServer applies [pins] and [servers] to a call that goes to a server.
func (ls Layers) judgeServer(c *subject) {
	pin := c.facts.Pin
	if !c.IsMCP() && pin.Status == 0 {
		return
	}
	for _, v := range ls.pinVerdicts(c.Server, pin.Status) {
		if v.Effect != Allow {
			v.Value, v.Match = c.Server.Name, c.Server.Name
			v.Problem, v.Instead = pinProblem(pin), "Ask the person to review it with \"hookpin pin\", in their own terminal."
		}
		c.add(v)
	}
	pin.Launch.Name = c.Server.Name
	for _, v := range ls.ServerVerdicts(pin.Launch, pin.Others) {
		c.add(v)
	}
}

func pinProblem(pin PinFacts) string {
	problem := "is not pinned"
	switch pin.Status {
	case PinChanged:
		problem = "changed since it was pinned"
	case PinUnverified:
		problem = "could not be verified"
	default:
	}
	if pin.Detail != "" {
		return fmt.Sprintf("%s: %s", problem, pin.Detail)
	}
	return problem
}
