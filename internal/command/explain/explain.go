package explain

import (
	"slices"

	"hookpin/internal/command/allow"
	"hookpin/internal/gather"
	"hookpin/policy"
)

// An Explanation is a decision, with the place of each rule that had a verdict.
type Explanation struct {
	Tool      string          `json:"tool"`
	Decision  policy.Effect   `json:"decision"`
	AuditOnly policy.Effect   `json:"audit_only,omitempty"`
	Rules     []PlacedVerdict `json:"rules"`
}

// A PlacedVerdict is a verdict, where its rule is written, and the edit that would change it.
type PlacedVerdict struct {
	policy.Verdict
	policy.Place
	Edit string `json:"edit,omitempty"`
}

// Explain adds to a decision what a person needs in order to change it.
func (p *Project) Explain(tool string, d policy.Decision) Explanation {
	e := Explanation{Tool: tool, Decision: d.Effect, AuditOnly: d.AuditOnly, Rules: []PlacedVerdict{}}
	rules := p.layers.Rules()
	// Finding a line parses the file again, and hundreds of verdicts can share one entry.
	type entryKey struct {
		scope            policy.Scope
		rule, key, entry string
	}
	places := map[entryKey]policy.Place{}
	advice := allow.Advice(p.machine, tool, d)
	for i, v := range d.Verdicts {
		at := entryKey{scope: v.Scope, rule: v.Rule, key: v.Key, entry: v.Entry}
		if _, found := places[at]; !found {
			places[at] = p.where(v, allow.RuleOf(v, rules))
		}
		e.Rules = append(e.Rules, PlacedVerdict{Verdict: v, Place: places[at], Edit: advice[i]})
	}
	return e
}

// AllowNotice tells of "hookpin allow" if that can lift a decision's objections, as the hook does.
// e is the decision's explanation, which knows whether they have been lifted since.
func (p *Project) AllowNotice(d policy.Decision, e Explanation) string {
	stands := func(v PlacedVerdict) bool { return v.Edit != "" && v.Edit != allow.PassesNow }
	if !slices.ContainsFunc(e.Rules, stands) {
		return ""
	}
	return allow.Notice(p.layers, d, gather.Facts(p.machine).Places)
}

// builtinFile stands for a file's name in the place of a built-in rule.
const builtinFile = "built-in"

func (p *Project) where(v policy.Verdict, rule *policy.Rule) policy.Place {
	if rule != nil {
		if v.Key == "unlisted" {
			return rule.Where("allow", "")
		}
		return rule.Where(v.Key, v.Entry)
	}
	for _, l := range p.layers {
		if l.Scope == v.Scope && l.Policy != nil {
			return l.Policy.Where(v.Rule, v.Key)
		}
	}
	return policy.Place{File: builtinFile}
}
