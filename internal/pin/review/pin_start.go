package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/parse/secret"
	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/policy"
)

// askToStart shows each server's launch, and asks once whether to start those that need the person's consent.
// For each server it returns underReview if that may be started, and otherwise how its review ends.
// It marks those of inspected that are to run a new release.
func (rv reviewer) askToStart(inspected []standing.Result) ([]State, error) {
	if len(inspected) == 0 {
		return nil, nil
	}
	defer rv.blank()
	states := make([]State, len(inspected))
	var waiting []standing.Result
	var found []scan.Finding
	for i, r := range inspected {
		r.NewRelease = rv.triesNewRelease(r)
		inspected[i] = r
		states[i] = rv.introduce(r)
		if states[i] != underReview {
			continue
		}
		found = append(found, entryFindings(r)...)
		if !rv.mayStartUnasked(r) {
			waiting = append(waiting, r)
		}
	}
	rv.printEntryFindings(found)
	if waiting == nil {
		return states, nil
	}

	agreed, err := rv.ask(startQuestion(waiting, len(inspected)))
	if err != nil || agreed {
		return states, err
	}
	for i, r := range inspected {
		if states[i] == underReview && !rv.mayStartUnasked(r) {
			states[i] = Refused
		}
	}
	if len(waiting) > 1 {
		rv.say("", plain, "hint: to review only some of them: hookpin pin SERVER…")
	}
	return states, nil
}

// triesNewRelease reports whether the review is to run the newest code, and give the pin a new date.
func (rv reviewer) triesNewRelease(r standing.Result) bool {
	dateMoves := rv.Upgrade || r.Drift.Whole() || !r.Release.HasCutOff()
	return r.TakesCutOff() && dateMoves && !rv.Add
}

// mayStartUnasked reports whether the person has already agreed to a launch.
// A pin alone is no consent, since it comes with the repository.
func (rv reviewer) mayStartUnasked(r standing.Result) bool {
	isPinnedLaunch := hasPinnedText(r) && len(r.Drift) == 0
	acceptedBefore := isPinnedLaunch && r.Slot.AcceptedHere(r.Launch)
	reviewsMore := r.NewRelease || r.Pinned.LacksValues()
	nothingNew := acceptedBefore && !reviewsMore
	return rv.Consented || nothingNew
}

// startQuestion asks about the servers that are waiting, out of so many that were shown.
func startQuestion(waiting []standing.Result, shown int) string {
	verb := "Connect to"
	var names []string
	for _, r := range waiting {
		names = append(names, show.Line(r.Server.Name))
		if r.Server.Launch.URL == "" {
			verb = "Start"
		}
	}
	switch {
	case shown == 1:
		return verb + " it?"
	case shown == len(waiting):
		return fmt.Sprintf("%s these %d servers?", verb, shown)
	}
	return verb + " " + strings.Join(names, ", ") + "?"
}

// introduce shows a server's launch and returns underReview, or else says why its review ends here.
func (rv reviewer) introduce(r standing.Result) State {
	rv.say("", show.Bold, "%s", rv.title(r.Server))
	decision := r.Decision()
	switch {
	case decision.Denial != "":
		rv.say("  ", show.Red, "denied by the rule servers, and not started: %s", decision.Denial)
		return Forbidden
	case decision.Skipped && !rv.Named:
		rv.say("  ", plain, "skipped by [pins] skip")
		return Skipped
	case r.Server.Problem != nil, errors.Is(r.Cause, pin.ErrNewer):
		rv.say("  ", show.Yellow, "cannot be listed: %v", r.Cause)
		return Unlisted
	case rv.Add && !hasPinnedText(r), rv.Add && r.Drift.Whole():
		rv.say("  ", show.Yellow, "--add does not accept a launch, and no pin has this one.")
		rv.say("  ", plain, "hint: review it first: %s", r.Slot.Command("pin"))
		return Refused
	case r.Facts.Status == policy.PinBroken:
		problem, _ := show.SplitHint(r.Cause)
		rv.say("  ", show.Yellow, "%s\nThis review replaces it.", problem)
	}
	if !rv.style.NamesOnly {
		rv.printLaunch(r)
		rv.printLaunchChange(r)
	}
	return underReview
}

// title names a server and where it is configured.
func (rv reviewer) title(s claude.Server) string {
	where := s.Source + " server"
	if s.File != "" && s.Line > 0 {
		where += fmt.Sprintf(", %s:%d", rv.machine.Short(s.File), s.Line)
	}
	return show.Line(fmt.Sprintf("%s (%s)", s.Name, where))
}

// printLaunch shows all that starting a server involves, but for its secrets.
func (rv reviewer) printLaunch(r standing.Result) {
	launch := r.Server.Launch
	_, unsetVariables := r.Server.Expand(rv.machine)
	rows := []struct{ label, value string }{
		{"command", pin.Masked(claude.Launch{Command: launch.Command, Args: launch.Args})},
		{"url", pin.Masked(claude.Launch{URL: launch.URL})},
		{"env", listSettings(r.Launch, "env", "=")},
		{"headers", listSettings(r.Launch, "headers", ": ")},
		{"runs", pin.Masked(claude.Launch{URL: launch.HeadersHelper})}, // one string, so it is masked as a URL is
		{"not set", strings.Join(unsetVariables, ", ")},
	}
	secrets := secret.NewLive(rv.machine.Env)
	for _, row := range rows {
		value := secret.Mask(row.value, secrets.Find(row.value))
		if value == "" {
			continue
		}
		label := span{fmt.Sprintf("  %-9s", row.label), show.Dim}
		rv.printLabelled(label, span{text: escapeLine(value)})
	}
}

// printLaunchChange says, before a server is started, if that would run something other than what was pinned.
func (rv reviewer) printLaunchChange(r standing.Result) {
	// Nothing has been listed yet, so the launch is the only item that can differ.
	if r.Drift.Whole() {
		rv.say("  ", show.Yellow, "This is not the launch that was pinned:")
		rv.printEdits(compareFields(r.Drift[0]))
	}
	if r.Upgraded() {
		rv.say("  ", show.Yellow, "This runs the newest release, in place of the one of %s.", r.Pinned.Release.Date())
	}
}

// entryFindings returns the findings in a server's entry that nobody has accepted.
// An excerpt is left out if the command, which is shown anyway, holds it.
func entryFindings(r standing.Result) []scan.Finding {
	found := scan.Without(scan.Entry(r.Server), acceptedIn(r.Pinned))
	// A cut-off fixes the version. If it turns out not to hold, the summary says so.
	found = slices.DeleteFunc(found, func(f scan.Finding) bool {
		return f.Rule == scan.FloatingVersion && r.TakesCutOff()
	})
	for i, f := range found {
		if slices.Contains(r.Server.Launch.Args, f.Excerpt) {
			found[i].Excerpt = ""
		}
	}
	return found
}

// listSettings returns a launch's variables or headers, as its pin will hold them.
func listSettings(launch pin.Item, key, separator string) string {
	var settings []string
	for name, value := range gjson.Get(launch.JSON, key).ForEach {
		settings = append(settings, name.Str+separator+value.Str)
	}
	return strings.Join(settings, ", ")
}
