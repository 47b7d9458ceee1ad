package policy

import (
	"cmp"

	"hookpin/internal/parse/strictjson"
)

// A checker is the part of a rule that its kind decides.
type checker interface {
	// judgeCall judges the values that the kind takes from a call by itself.
	judgeCall(r activeRule, q *inquiry) ruling
}

// An argumentChecker is the checker of a kind that has the key args.
type argumentChecker interface {
	// judgeArgument judges one value that args names.
	judgeArgument(r activeRule, q *inquiry, n strictjson.Node) ruling
}

// judge returns what a rule makes of a call.
func (r activeRule) judge(q *inquiry) ruling {
	var all ruling
	if check, ok := r.check.(argumentChecker); ok && len(r.args) > 0 {
		for n := range q.footprint.Select(r.args, r.kind.arrays) {
			all.join(check.judgeArgument(r, q, n))
		}
	}
	if p, isPathRule := r.check.(pathRule); isPathRule {
		all.join(p.judgeKeptArguments(r, q))
	}
	for _, arg := range r.args {
		if r.isRequired() && !q.footprint.Gives(arg, r.kind.arrays) {
			all.add(r.missing(arg.String()))
		}
	}
	if r.takesOwnValues() {
		all.join(r.check.judgeCall(r, q))
	}
	for i, v := range all.verdicts {
		all.verdicts[i] = r.sign(v)
	}
	return all
}

// missing is the verdict on a required argument that gives no value.
func (r activeRule) missing(name string) Verdict {
	effect := cmp.Or(r.Unlisted, Deny)
	if r.Kind == "size" {
		effect = cmp.Or(r.Effect, Deny) // it has no lists
	}
	v := Verdict{Effect: effect, Key: "required", Problem: "is required, and is missing or empty"}
	return v.about("the argument", name).advising("Give it a value.")
}

// sign completes a verdict with the rule and the layer that it comes from.
func (r activeRule) sign(v Verdict) Verdict {
	v.Rule = r.ID
	v.Scope = r.scope
	v.Audit = r.audit
	if v.Effect == Approve && !r.trusted {
		v.Effect = Allow
	}
	if v.Effect.Passes() {
		// Nothing of a value that passes is kept, since it is not searched for secrets.
		v.Value, v.Match, v.Problem, v.Instead = "", "", "", ""
		return v
	}
	v.Reason = r.Reason
	if v.Key == keyUnlisted && v.Instead == "" && v.Covers == "" {
		v.Instead = unlistedAdvice(r.Rule)
	}
	return v
}
