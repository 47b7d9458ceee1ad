package hook

import (
	"context"
	"slices"

	"hookpin/internal/gather"
	"hookpin/internal/pin/standing"
	"hookpin/policy"
)

// versions returns a tracker for each version of the policies that holds. The current one is last.
func (e *event) versions() []*standing.Tracker {
	if e.earlier == nil {
		return []*standing.Tracker{e.servers}
	}
	return []*standing.Tracker{e.earlier, e.servers}
}

// An answer is the decision about a call under all the versions that hold.
type answer struct {
	policy.Decision
	decided   gather.Case
	byEarlier bool // the earlier version is stricter than the current one
}

// gatherFacts returns a function that decides the call, given the session's history.
// The facts are gathered first, because that can take seconds and the history is locked while it is in use.
func (e *event) gatherFacts(ctx context.Context) func(policy.History) answer {
	current := e.gatherUnder(ctx, e.servers)
	if e.earlier == nil {
		return current
	}
	underEarlier := e.gatherUnder(ctx, e.earlier)
	return func(history policy.History) answer {
		earlier := underEarlier(history)
		earlier.byEarlier = true
		return stricter(current(history), earlier)
	}
}

// gatherUnder is gatherFacts for one version. Each of the calls that the event's call amounts to must pass.
func (e *event) gatherUnder(ctx context.Context, version *standing.Tracker) func(policy.History) answer {
	var cases [][]gather.Case
	for _, call := range e.calls {
		cases = append(cases, gather.Cases(ctx, version, call))
	}
	return func(history policy.History) answer {
		var all, next answer
		all.decided, all.Decision = gather.Strictest(version.Layers, cases[0], history)
		for _, ofCall := range cases[1:] {
			next.decided, next.Decision = gather.Strictest(version.Layers, ofCall, history)
			if next.AuditOnly > all.AuditOnly {
				all, next = next, all // so that the log has what audit mode let through
			}
			all = stricter(all, next)
		}
		return all
	}
}

// stricter returns the answer that grants less, or else the first. A call that runs counts towards the limits of both.
func stricter(first, second answer) answer {
	winner, loser := first, second
	if strictness(second.Effect) > strictness(first.Effect) {
		winner, loser = second, first
	}
	if winner.Effect == policy.Deny {
		return winner
	}
	winner.Marks = appendNew(winner.Marks, loser.Marks, sameKey)
	winner.Sends = winner.Sends || loser.Sends
	winner.ReadsFiles = winner.ReadsFiles || loser.ReadsFiles
	if loser.Effect == policy.Ask { // so both ask, and the one question must name all that a yes lets through
		winner.Verdicts = appendNew(winner.Verdicts, loser.Verdicts, sameObjection)
		winner.Consents = appendNew(winner.Consents, loser.Consents, sameKey)
	}
	return winner
}

// strictness orders effects. Unlike within one policy, Approve is the lowest: it skips Claude Code's own prompt.
func strictness(effect policy.Effect) int {
	return slices.Index([]policy.Effect{policy.Approve, policy.Allow, policy.Ask, policy.Deny}, effect)
}

func sameKey(a, b policy.Mark) bool { return a.Key == b.Key }

func sameObjection(a, b policy.Verdict) bool {
	return a.Rule == b.Rule && a.Effect == b.Effect && a.Value == b.Value && a.Audit == b.Audit
}

func sameID(a, b string) bool { return a == b }

// appendNew appends those of more that list does not have yet.
func appendNew[T any](list, more []T, same func(a, b T) bool) []T {
	for _, item := range more {
		if !slices.ContainsFunc(list, func(listed T) bool { return same(listed, item) }) {
			list = append(list, item)
		}
	}
	return list
}

// filter puts a result through the output rules of each version. current holds the facts under the current one.
func (e *event) filter(result string, current policy.Facts) (policy.Filtered, error) {
	all := policy.Filtered{Result: result}
	for _, version := range e.versions() {
		facts := current
		if version == e.earlier {
			facts = gather.SessionFacts(version.Machine, e.session)
		}
		for _, call := range e.calls {
			filtered, err := version.Layers.Filter(call, all.Result, facts)
			if err != nil {
				return policy.Filtered{}, err
			}
			all.Result = filtered.Result
			all.Rules = appendNew(all.Rules, filtered.Rules, sameID)
			all.AuditOnly = appendNew(all.AuditOnly, filtered.AuditOnly, sameID)
			all.Secrets = all.Secrets || filtered.Secrets
		}
	}
	return all, nil
}
