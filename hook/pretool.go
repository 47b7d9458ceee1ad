package hook

import (
	"errors"
	"slices"

	"hookpin/internal/store/audit"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// preToolUse decides a tool call.
func (e *event) preToolUse() (Reply, error) {
	var entry audit.Entry
	entry.SetInput(e.call.Input)

	pin := e.pinFacts() // may wait for a server, so it comes before the clock and the lock
	facts := e.facts()
	history := e.session.Call(e.useID, e.call.Tool+entry.InputSHA256)
	defer history.Close()
	facts.Pin, facts.History = pin, history

	d := e.decide(facts, history)
	e.record(entry, d, facts, history.First(e.name+d.Effect.String()))

	if d.Effect == policy.Allow {
		return Reply{Decision: policy.Allow}, nil
	}
	reply := Reply{Decision: d.Effect, Reason: d.Message()}
	if !d.Effect.Passes() && d.Effect != policy.Ask {
		reply.Decision = policy.Deny // an invalid effect grants nothing
	}
	if slices.Contains(d.Rules(), policy.InputRule) {
		return reply, BadInput(errors.New(d.Verdicts[0].String()))
	}
	return reply, nil
}

// decide asks the policy, and has the session remember a call that will run.
func (e *event) decide(facts policy.Facts, history *sessions.Call) policy.Decision {
	d := e.layers.Decide(e.call, facts)
	remember := history.Record
	if d.Effect == policy.Ask {
		remember = history.Hold
	}
	if err := remember(d.Marks); err != nil {
		// A call that cannot be counted meets its rules without a history, and they fire.
		e.historyLost(err)
		facts.History = nil
		d = e.layers.Decide(e.call, facts)
	}
	return d
}

func (e *event) historyLost(cause error) {
	e.notify("the session's history cannot be saved: " + cause.Error() + "\nhint: make " + e.machine.Short(e.machine.StateDir) + " writable, and start a new session")
}

func (e *event) record(entry audit.Entry, d policy.Decision, facts policy.Facts, first bool) {
	entry.Decision, entry.Rules = d.Effect.String(), d.Rules()
	entry.Hosts, entry.ReadsFiles, entry.Sends = d.Hosts, d.ReadsFiles, d.Sends
	if d.AuditOnly != 0 {
		entry.AuditOnly = d.AuditOnly.String()
	}
	if slices.Contains(entry.Rules, "pins") {
		entry.Status = facts.Pin.Status.String()
	}
	entry.Conceal(facts.HoldsSecret(e.cwd))
	e.log(entry, first)
	if len(entry.Rules) > 0 {
		_ = sessions.SaveLast(e.machine, facts.Now, e.call.Tool, d) // the log has reported a state folder that cannot be written
	}
}
