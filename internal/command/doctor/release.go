package doctor

import (
	"cmp"
	"strings"

	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
)

// checkRelease says where a pinned server may run code that nobody has reviewed, and what a new review would add.
func (e *exam) checkRelease(r standing.Result) {
	if r.Pinned == nil || len(r.Drift) > 0 || r.LeftOut() {
		return // checkPin has reported it
	}
	server := "server " + r.Server.Name
	pinCommand := r.Slot.Command("pin")
	if gains := reviewWouldAdd(r); gains != nil {
		e.warn("pin", "the pin of "+server+" does not yet hold "+strings.Join(gains, ", or "), pinCommand)
	}

	notHeld := "the release of " + server + " is not held, because "
	if why := r.WhyNoCutOff(); why != "" {
		e.warn("release", notHeld+why, cmp.Or(r.CutOffAdvice(), "remove the cause if you can, and run: "+pinCommand))
	}
	if r.NeedsRelay() {
		e.warn("release", notHeld+"it is not relayed", r.Slot.Command("wrap")+`, or use "hookpin run"`)
	}
	if err := r.VerifyRelease(e.machine); err != nil {
		problem, hint := show.SplitHint(err)
		e.warn("release", server+" is withheld: "+problem, hint)
	}
}

func reviewWouldAdd(r standing.Result) (gains []string) {
	if r.TakesCutOff() && r.Release.IsZero() {
		gains = append(gains, "its release")
	}
	if r.Pinned.LacksValues() {
		gains = append(gains, "the values of its variables and headers")
	}
	return gains
}
