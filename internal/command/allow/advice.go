package allow

import (
	"strings"

	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// PassesNow is the advice on an objection that the policy no longer makes.
const PassesNow = "nothing; the policy lets this pass by now"

// Advice says, for each verdict of a decision, how a person can lift it: by the edit that "hookpin allow" would make,
// or else by what that command would advise. It has nothing for a verdict that passes, or past maxObjections.
func Advice(m *machine.Machine, tool string, d policy.Decision) []string {
	advice := make([]string, len(d.Verdicts))
	call, err := newStoppedCall(m, tool, d)
	if err != nil {
		return advice // the caller has read the same policies, and reports a broken one
	}
	advised := 0
	for i, v := range d.Verdicts {
		if !v.Effect.Passes() && advised < maxObjections {
			advice[i] = call.advise(v)
			advised++
		}
	}
	return advice
}

// advise describes the edits to the first file in which they work.
func (c *stoppedCall) advise(v policy.Verdict) (remedy string) {
	c.withAudit = v.Audit
	for _, target := range targetsFor(v) {
		p, err := c.plan(target, []policy.Verdict{v})
		switch {
		case err != nil:
			remedy, _ = show.SplitHint(err)
		case p.isBlocked():
			remedy = p.obstacles[0].remedy.Error()
		case len(p.edits) == 0:
			return PassesNow
		default:
			return p.summary()
		}
	}
	return remedy
}

// targetsFor returns the files in which to lift an objection, the best first.
func targetsFor(v policy.Verdict) []Target {
	isOutsideProject := strings.HasPrefix(v.Rule, "path.") && !strings.HasPrefix(v.Match, ".")
	switch {
	case v.Scope == policy.User:
		return []Target{User}
	case isOutsideProject:
		return []Target{Local, Project} // a path such as ~/.zshrc is not the team's business
	}
	return []Target{Project, Local}
}

func (p *plan) summary() string {
	var edits []string
	for _, e := range p.edits {
		edits = append(edits, e.String())
	}
	return "in " + p.machine.Short(p.file.path) + ", " + strings.Join(edits, ", and ")
}
