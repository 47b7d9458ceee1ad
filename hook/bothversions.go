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
	cases := gather.Cases(ctx, e.servers, e.call)
	var earlierCases []gather.Case
	if e.earlier != nil {
		earlierCases = gather.Cases(ctx, e.earlier, e.call)
	}
	return func(history policy.History) answer {
		var current, earlier answer
		current.decided, current.Decision = gather.Strictest(e.servers.Layers, cases, history)
		if e.earlier == nil {
			return current
		}
		earlier.decided, earlier.Decision = gather.Strictest(e.earlier.Layers, earlierCases, history)
		return stricter(current, earlier)
	}
}

// stricter returns the answer that grants less. A call that runs counts towards the limits of both versions.
func stricter(current, earlier answer) answer {
	winner, loser := current, earlier
	if strictness(earlier.Effect) > strictness(current.Effect) {
		winner, loser = earlier, current
		winner.byEarlier = true
	}
	if winner.Effect == policy.Deny {
		return winner
	}
	winner.Marks = appendNew(winner.Marks, loser.Marks, sameKey)
	winner.Sends = winner.Sends || loser.Sends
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

// filter puts a result through the output rules of each version.
func (e *event) filter(result string) (policy.Filtered, error) {
	all := policy.Filtered{Result: result}
	for _, version := range e.versions() {
		facts := gather.SessionFacts(version.Machine, e.session)
		filtered, err := version.Layers.Filter(e.call, all.Result, facts)
		if err != nil {
			return policy.Filtered{}, err
		}
		all.Result = filtered.Result
		all.Rules = appendNew(all.Rules, filtered.Rules, sameID)
		all.AuditOnly = appendNew(all.AuditOnly, filtered.AuditOnly, sameID)
		all.Secrets = all.Secrets || filtered.Secrets
	}
	return all, nil
}
