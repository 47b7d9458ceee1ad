package policy

import (
	"cmp"
	"fmt"
	"slices"
)

// PinFacts say how a call's server stands against its pin. With the zero value
// an MCP tool counts as unpinned.
type PinFacts struct {
	Status PinStatus
	Detail string   // for the message, in hookpin's own words
	Launch Launch   // how the server is started, for [servers]
	Others []string // the session's other servers, for [servers] apart
}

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

// answer returns the table's effect for a server, and the key that gives it.
func (p *Pins) answer(server string, status PinStatus) (Effect, string) {
	switch {
	case p.skips(server):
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

// judgeServer applies [pins] and [servers] to a call that goes to a server.
func (ls Layers) judgeServer(c Call, pin PinFacts) (verdicts []Verdict) {
	if !c.IsMCP() && pin.Status == 0 {
		return nil
	}
	for _, v := range ls.pinVerdicts(c.Server, pin.Status) {
		if v.Effect != Allow {
			v.Value, v.Match = c.Server.Name, c.Server.Name
			v.Problem, v.Instead = pinProblem(pin), "Ask the person to review it with \"hookpin pin\", in their own terminal."
		}
		verdicts = append(verdicts, v)
	}
	pin.Launch.Name = c.Server.Name
	return append(verdicts, ls.ServerVerdicts(pin.Launch, pin.Others)...)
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

// ServerVerdicts returns what the [servers] tables have against a server, in a session with others.
func (ls Layers) ServerVerdicts(l Launch, others []string) (verdicts []Verdict) {
	for _, layer := range ls {
		if p := layer.Policy; p != nil && p.Servers != nil {
			if key, problem := p.Servers.problem(l, others); key != "" {
				verdicts = append(verdicts, Verdict{
					Rule: "servers", Scope: layer.Scope, Effect: Deny, Audit: p.Audit, Key: key,
					Subject: "the server", Value: l.Name, Problem: problem, Instead: "Work without this server.",
				})
			}
		}
	}
	return verdicts
}

// HasServers reports whether any layer has a [servers] table.
func (ls Layers) HasServers() bool {
	return slices.ContainsFunc(ls, func(l Layer) bool { return l.Policy != nil && l.Policy.Servers != nil })
}
