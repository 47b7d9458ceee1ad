package policy

import (
	"cmp"
	"slices"
)

// PinFacts say how an MCP server stands: against its pin, for [pins], and by
// its launch, for [servers].
//
// The zero value vouches for nothing. The server counts as unpinned, and its
// launch is on no allow list.
type PinFacts struct {
	Status PinStatus `json:"status"`
	Detail string    `json:"detail,omitempty"` // what differs, or the cause, in hookpin's own words

	// AlsoUnverified goes with PinChanged: the tool is known to differ, and its server cannot be reached now.
	AlsoUnverified bool `json:"-"`
	// Exposed says that the model may read text of the server's that nobody accepted.
	Exposed bool `json:"-"`
	// InProcess says that the server is part of a program on the Agent SDK, and so can have no pin.
	InProcess bool `json:"-"`

	Basis  Basis    `json:"basis,omitempty"` // how [servers] goes by the next two fields
	Launch Launch   `json:"-"`               // how the server is started; never stored, since it can hold secrets
	Others []string `json:"-"`               // the session's servers, for apart

	// Denial is that of an earlier ServerDecision. It denies the server on any basis, because
	// the launch that was denied keeps running when its entry is edited or removed.
	Denial string `json:"denial,omitempty"`
}

// A PinStatus is how a server or tool stands against its pin.
type PinStatus uint8

// The statuses. Any other value counts as PinUnpinned.
const (
	PinOK         PinStatus = iota + 1 // it serves what was pinned
	PinUnpinned                        // it has no pin
	PinChanged                         // it differs from its pin
	PinUnverified                      // it could not be listed
	PinBroken                          // its pin, or a relay's record of it, cannot be read
)

// String returns the word that people see, in which a broken pin is "unverified" too.
func (s PinStatus) String() string {
	switch s {
	case PinOK:
		return "ok"
	case PinChanged:
		return "changed"
	case PinUnverified, PinBroken:
		return "unverified"
	default:
		return "unpinned"
	}
}

// A Basis is what the [servers] tables have to go by.
type Basis uint8

// The bases.
const (
	// ByLaunch applies every key to the server's name, Launch and Others.
	ByLaunch Basis = iota
	// ByName takes the launch to be on the allow lists, and applies the other
	// keys. It is for trying a policy where the server is not configured.
	ByName
	// ByRecord applies no key, and denies the server only if Denial is set. It
	// is for a stored check or a transcript, neither of which holds the launch.
	ByRecord
)

// A ServerDecision is the answer of [pins] and [servers] to one server.
// Layers in audit mode count only in Verdicts and Skipped.
type ServerDecision struct {
	Effect   Effect    // the strictest answer of both tables
	Pins     Effect    // that of [pins] alone
	Denial   string    // why [servers] denies the server, such as "it is on the deny list"; empty if it does not
	Skipped  bool      // see PinSkips
	Verdicts []Verdict // of each [pins] table, then of each [servers] table that objects

	// HoldsPrompt says that no prompt may go to the model, which would read the exposed text with it.
	HoldsPrompt bool
}

// Rules returns the name of the table that stops the server, or nothing if it passes.
func (d ServerDecision) Rules() []string {
	switch {
	case d.Denial != "":
		return []string{serversRule}
	case !d.Effect.Passes():
		return []string{pinsRule}
	}
	return nil
}

// The rules that the verdicts of the two tables name.
const (
	pinsRule    = "pins"
	serversRule = "servers"
)

// DecideServer answers a server that stands as facts say. It is the only place that turns a status
// into allow, ask or deny, or into a held prompt. Decide calls it for a call to a server.
func (ls Layers) DecideServer(server Server, facts PinFacts) ServerDecision {
	d := ServerDecision{Pins: Allow, Skipped: ls.PinSkips(server)}
	for _, table := range ls.pinTables(server) {
		verdict := table.judge(server, facts)
		d.Verdicts = append(d.Verdicts, verdict)
		if !verdict.Audit {
			d.Pins = max(d.Pins, verdict.Effect)
		}
	}

	for _, verdict := range ls.judgeLaunch(server, facts) {
		d.Verdicts = append(d.Verdicts, verdict)
		if !verdict.Audit && d.Denial == "" {
			d.Denial = "it " + verdict.Problem
		}
	}
	if d.Denial == "" && facts.Denial != "" {
		d.Denial = facts.Denial
		d.Verdicts = append(d.Verdicts, serverDenial(server, "was denied: "+facts.Denial))
	}

	d.Effect = d.Pins
	if d.Denial != "" {
		d.Effect = Deny
	}
	d.HoldsPrompt = ls.holdsPrompt(facts, d)
	return d
}

// holdsPrompt reports whether the model would read unaccepted text of a server that d denies.
func (ls Layers) holdsPrompt(facts PinFacts, d ServerDecision) bool {
	if !facts.Exposed || d.Effect != Deny {
		return false
	}
	if ls.Broken() != nil {
		// The broken policy may have allowed the server, and repairing the policy takes a prompt.
		// So only what is known to be wrong holds one.
		return facts.Status == PinChanged || d.Denial != ""
	}
	return true
}

// judgeServer applies [pins] and [servers] to a call that goes to a server. Besides MCP tools, those are built-in
// tools such as ReadMcpResourceTool, which the caller marks by giving their server's status.
func (ls Layers) judgeServer(c Call, pin PinFacts) []Verdict {
	goesToServer := c.IsMCP() || pin.Status != 0
	if !goesToServer {
		return nil
	}
	return ls.DecideServer(c.Server, pin).Verdicts
}

// PinSkips reports whether a server is on the skip list of every [pins] table that answers for it.
// Its status then makes no difference, so it need not be checked.
func (ls Layers) PinSkips(server Server) bool {
	for _, table := range ls.pinTables(server) {
		if !table.pins.skips(server.Name) {
			return false
		}
	}
	return true
}

// HasServers reports whether any layer has a [servers] table. If none has, a launch makes no difference.
func (ls Layers) HasServers() bool {
	return slices.ContainsFunc(ls, func(l Layer) bool { return l.Policy != nil && l.Policy.Servers != nil })
}

// A pinTable is a [pins] table in its layer.
type pinTable struct {
	pins  *Pins
	scope Scope // zero for the default, which no layer wrote
	audit bool
}

// pinTables returns every [pins] table, and the default if none of them may replace it for this server.
func (ls Layers) pinTables(server Server) []pinTable {
	var tables []pinTable
	replacesDefault := false
	for _, l := range ls {
		if l.Policy == nil || l.Policy.Pins == nil {
			continue
		}
		tables = append(tables, pinTable{pins: l.Policy.Pins, scope: l.Scope, audit: l.Policy.Audit})
		// A project may loosen the default only for its own servers.
		if l.Scope != Project || server.Source == "project" {
			replacesDefault = true
		}
	}
	if !replacesDefault {
		tables = append(tables, pinTable{pins: &Pins{}, audit: ls.onlyAudit()})
	}
	return tables
}

func (t pinTable) judge(server Server, facts PinFacts) Verdict {
	effect, key := t.answer(server, facts)
	v := Verdict{Rule: pinsRule, Scope: t.scope, Effect: effect, Audit: t.audit, Subject: "the server", Key: key}
	if effect != Allow {
		v.Value = server.Name
		v.Match = server.Name
		v.Problem = pinProblem(facts)
		v.Instead = `Ask the person to review it with "hookpin pin", in their own terminal.`
		if facts.InProcess {
			v.Instead = "It runs inside the program that started you, so it cannot be pinned. " +
				"Ask the person to add it to skip in [pins]."
		}
	}
	return v
}

// answer returns the table's effect for a server, and the key that gives it. A key that is left out denies.
func (t pinTable) answer(server Server, facts PinFacts) (Effect, string) {
	changed := cmp.Or(t.pins.Changed, Deny)
	unverified := cmp.Or(t.pins.Unverified, Deny)
	// A server with a broken pin may have changed. Neither damaging a pin nor
	// dropping a connection may get it the milder of the two answers.
	bothApply := facts.Status == PinBroken || facts.AlsoUnverified
	switch {
	case t.pins.skips(server.Name):
		return Allow, "skip"
	case bothApply && changed > unverified:
		return changed, "changed"
	case bothApply, facts.Status == PinUnverified:
		return unverified, "unverified"
	case facts.Status == PinChanged:
		return changed, "changed"
	case facts.Status == PinOK:
		return Allow, ""
	}
	return cmp.Or(t.pins.Unpinned, Deny), "unpinned"
}

func pinProblem(facts PinFacts) string {
	var problem string
	switch facts.Status {
	case PinChanged:
		problem = "changed since it was pinned"
	case PinUnverified, PinBroken:
		problem = "could not be verified"
	default:
		problem = "is not pinned"
	}
	if facts.Detail != "" {
		return problem + ": " + facts.Detail
	}
	return problem
}

// judgeLaunch returns what the [servers] tables have against a server.
func (ls Layers) judgeLaunch(server Server, facts PinFacts) []Verdict {
	if facts.Basis == ByRecord {
		return nil
	}
	launch := facts.Launch
	launch.Name = server.Name
	var verdicts []Verdict
	for _, l := range ls {
		if l.Policy == nil || l.Policy.Servers == nil {
			continue
		}
		table := *l.Policy.Servers
		if facts.Basis == ByName {
			table.Allow = nil
		}
		key, problem := table.problem(launch, facts.Others)
		if key != "" {
			denial := serverDenial(server, problem)
			denial.Key = key
			denial.Scope = l.Scope
			denial.Audit = l.Policy.Audit
			verdicts = append(verdicts, denial)
		}
	}
	return verdicts
}

func serverDenial(server Server, problem string) Verdict {
	return Verdict{
		Rule:    serversRule,
		Effect:  Deny,
		Subject: "the server",
		Value:   server.Name,
		Problem: problem,
		Instead: "Work without this server.",
	}
}
