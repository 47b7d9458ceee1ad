package replay

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hookpin/internal/show"
	"hookpin/policy"
)

const (
	resultVersion = 1   // of a Result's JSON form
	maxExamples   = 3   // calls in a Group, unless all are wanted
	maxMessage    = 400 // the length at which a Call's message is cut
)

// A Result is what a policy would have done.
type Result struct {
	Version     int      `json:"version"`
	Sessions    int      `json:"sessions"`
	Interrupted int      `json:"interrupted_sessions"` // sessions with an ask or a denial
	Calls       int      `json:"calls"`
	Allow       int      `json:"allow"`
	Approve     int      `json:"approve"`
	Ask         int      `json:"ask"`
	Deny        int      `json:"deny"`
	Rules       []*Group `json:"rules"`
	Damaged     int      `json:"damaged_lines"`
}

// A Group is the calls that one rule decided in one way.
type Group struct {
	Rule     string `json:"rule"`
	Decision string `json:"decision"`
	Count    int    `json:"count"`
	Calls    []Call `json:"calls"`
}

// A Call is one that would have been interrupted.
type Call struct {
	Time    time.Time `json:"time,omitzero"`
	Session string    `json:"session"`
	Tool    string    `json:"tool"`
	Message string    `json:"message"`
	File    string    `json:"file"`
	Line    int       `json:"line"`
}

// count adds a call and its decision. With keepAll, an interrupted call is kept however many like it there are.
func (r *Result) count(decision policy.Decision, call Call, keepAll bool) {
	r.Calls++
	switch decision.Effect {
	case policy.Allow:
		r.Allow++
	case policy.Approve:
		r.Approve++
	case policy.Ask:
		r.Ask++
		r.addToGroups(decision, call, keepAll)
	default:
		r.Deny++
		r.addToGroups(decision, call, keepAll)
	}
}

// interruptions returns how many calls were asked about or denied.
func (r *Result) interruptions() int { return r.Ask + r.Deny }

// addToGroups counts an interrupted call once for each rule that gave the winning effect.
func (r *Result) addToGroups(decision policy.Decision, call Call, keepAll bool) {
	var countedRules []string
	for _, v := range decision.Verdicts {
		if v.Effect != decision.Effect || slices.Contains(countedRules, v.Rule) {
			continue
		}
		countedRules = append(countedRules, v.Rule)
		g := r.groupFor(v.Rule, v.Effect.String())
		g.Count++
		call.Message = show.Clip(strings.TrimPrefix(v.String(), v.Rule+": "), maxMessage)
		if keepAll || g.wantsExample(call) {
			// The name is a slice of the transcript's line, and would keep all of that line in memory.
			call.Tool = strings.Clone(call.Tool)
			g.Calls = append(g.Calls, call)
		}
	}
}

// wantsExample reports whether the group has room for a call, and has none with the same
// message. So one command that was run fifty times does not fill every place.
func (g *Group) wantsExample(call Call) bool {
	hasSameMessage := func(c Call) bool { return c.Message == call.Message }
	return len(g.Calls) < maxExamples && !slices.ContainsFunc(g.Calls, hasSameMessage)
}

// groupFor returns the group of a rule and a decision, which it adds if there is none.
func (r *Result) groupFor(rule, decision string) *Group {
	for _, g := range r.Rules {
		if g.Rule == rule && g.Decision == decision {
			return g
		}
	}
	g := &Group{Rule: rule, Decision: decision}
	r.Rules = append(r.Rules, g)
	return g
}

// sortGroups puts denials before asks, and the largest group first among each.
func (r *Result) sortGroups() {
	slices.SortFunc(r.Rules, func(a, b *Group) int {
		return cmp.Or(
			cmp.Compare(b.Decision, a.Decision), // "deny" follows "ask" in the alphabet
			cmp.Compare(b.Count, a.Count),
			cmp.Compare(a.Rule, b.Rule),
		)
	})
}
