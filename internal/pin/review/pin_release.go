package review

import (
	"cmp"

	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
)

// printRelease says which code the pin holds and what an upgrade changes in it, or why it holds none.
func (p page) printRelease(r standing.Result, l length) {
	if why := r.WhyNoCutOff(); why != "" {
		p.say("  ", show.Yellow, "Its release is not held, because %s.", why)
	}
	if !r.Release.HasCutOff() {
		return
	}
	versions, changes := r.Versions(), r.VersionChanges()
	if p.style.NamesOnly {
		versions, changes = "", nil // packages choose their names and versions
	}
	condition := ""
	if r.NeedsRelay() {
		condition = ", but only if it is relayed"
	}
	versions = cmp.Or(versions, "what was published by "+r.Release.Date())
	p.say("  ", plain, "Held at %s%s.", escapeLine(versions), condition)

	const inBrief = 5
	for i, change := range changes {
		if i == inBrief && l == oneLine {
			p.say("    ", plain, "and %d more", len(changes)-i)
			return
		}
		p.say("    ", show.Yellow, "%s", escapeLine(change))
	}
}
