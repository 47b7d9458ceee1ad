package standing

import (
	"errors"

	"hookpin/internal/show"
	"hookpin/policy"
)

var errNoConsent = errors.New("you have not enabled it in Claude Code, so the hook does not start it")

// requireConsent leaves ToStart set only for the launches that the person has agreed to. The others are unverified.
func (t *Tracker) requireConsent(inspected []Result) []Result {
	var results []Result
	for _, r := range inspected {
		r.Server.Starts = t.Starts(r.Server)
		if r.ToStart && !hasConsent(r) {
			r.ToStart = false
			r = r.withCause(policy.PinUnverified, show.Hint(errNoConsent, howToConsent(r)))
		}
		results = append(results, r)
	}
	return results
}

// hasConsent reports whether the person has agreed to a launch. A pin alone is no
// consent, since it comes with the repository. But the client also starts servers
// unasked, and then it is enough that this person reviewed that very launch here.
func hasConsent(r Result) bool {
	if r.Server.Approved {
		return true
	}
	return r.Server.Starts && r.Slot.AcceptedHere(r.Launch)
}

func howToConsent(r Result) string {
	hint := "add it to enabledMcpjsonServers in .claude/settings.local.json, or relay it (" +
		r.Slot.Command("wrap") + `), or use "hookpin run"`
	if r.Server.Starts {
		return "review it in another terminal (" + r.Slot.Command("pin") + "), or " + hint
	}
	return hint
}
