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

	Basis  Basis    `json:"basis,omitempty"`  // which of the next fields [servers] goes by
	Launch Launch   `json:"-"`                // how the server is started; never stored, since it can hold secrets
	Others []string `json:"-"`                // the session's servers, for apart
	Denial string   `json:"denial,omitempty"` // an earlier ServerDecision's, for ByRecord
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
}

// DecideServer answers a server that stands as facts say. It is the only place
// that gives a status its meaning; Decide calls it for a call to a server.
func (ls Layers) DecideServer(server Server, facts PinFacts) ServerDecision {
	d := ServerDecision{Pins: Allow, Skipped: ls.PinSkips(server)}
	for _, table := range ls.pinTables(server) {
		verdict := table.judge(server, facts)
		d.Verdicts = append(d.Verdicts, verdict)
		if !verdict.Audit {
			d.Pins = max(d.Pins, verdict.Effect)
		}
	}

	if facts.Basis == ByRecord {
		d.Denial = facts.Denial
	}
	for _, verdict := range ls.judgeLaunch(server, facts) {
		d.Verdicts = append(d.Verdicts, verdict)
		if !verdict.Audit && d.Denial == "" {
			d.Denial = "it " + verdict.Problem
		}
	}

	d.Effect = d.Pins
	if d.Denial != "" {
		d.Effect = Deny
	}
	return d
}

// judgeServer applies [pins] and [servers] to a call that goes to a server.
// Reading a server's resources is no MCP tool, so there only the status shows that it does.
func (ls Layers) judgeServer(c Call, pin PinFacts) []Verdict {
	if !c.IsMCP() && pin.Status == 0 {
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
	effect, key := t.answer(server, facts.Status)
	v := Verdict{Rule: "pins", Scope: t.scope, Effect: effect, Audit: t.audit, Subject: "the server", Key: key}
	if effect != Allow {
		v.Value = server.Name
		v.Match = server.Name
		v.Problem = pinProblem(facts)
		v.Instead = `Ask the person to review it with "hookpin pin", in their own terminal.`
	}
	return v
}

// answer returns the table's effect for a server, and the key that gives it. A key that is left out denies.
func (t pinTable) answer(server Server, status PinStatus) (Effect, string) {
	if t.pins.skips(server.Name) {
		return Allow, "skip"
	}
	changed := cmp.Or(t.pins.Changed, Deny)
	unverified := cmp.Or(t.pins.Unverified, Deny)
	switch status {
	case PinOK:
		return Allow, ""
	case PinChanged:
		return changed, "changed"
	case PinUnverified:
		return unverified, "unverified"
	case PinBroken:
		// The server may have changed, so damaging its pin must not get it the milder of the two answers.
		if changed > unverified {
			return changed, "changed"
		}
		return unverified, "unverified"
	default:
		return cmp.Or(t.pins.Unpinned, Deny), "unpinned"
	}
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
	denial := Verdict{
		Rule: "servers", Effect: Deny, Subject: "the server", Value: server.Name, Instead: "Work without this server.",
	}
	if facts.Basis == ByRecord {
		if facts.Denial == "" {
			return nil
		}
		denial.Problem = "was denied: " + facts.Denial
		return []Verdict{denial}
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
		denial.Key, denial.Problem = table.problem(launch, facts.Others)
		if denial.Key != "" {
			denial.Scope = l.Scope
			denial.Audit = l.Policy.Audit
			verdicts = append(verdicts, denial)
		}
	}
	return verdicts
}
