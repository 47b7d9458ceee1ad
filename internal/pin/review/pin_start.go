package review

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/parse/secret"
	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/policy"
)

// askToStart shows a server's launch and asks whether to start it.
// It returns underReview if the server may be started, and otherwise how its review ends.
func (rv reviewer) askToStart(r standing.Result) (State, error) {
	rv.say("", show.Bold, "%s", rv.title(r.Server))
	defer rv.blank()

	decision := r.Decision()
	switch {
	case decision.Denial != "":
		rv.say("  ", show.Red, "denied by the rule servers, and not started: %s", decision.Denial)
		return Forbidden, nil
	case decision.Skipped && !rv.Named:
		rv.say("  ", plain, "skipped by [pins] skip")
		return Skipped, nil
	case r.Server.Problem != nil, errors.Is(r.Cause, pin.ErrNewer):
		rv.say("  ", show.Yellow, "cannot be listed: %v", r.Cause)
		return Unlisted, nil
	case r.Facts.Status == policy.PinBroken:
		problem, _ := show.SplitHint(r.Cause)
		rv.say("  ", show.Yellow, "%s\nThis review replaces it.", problem)
	}

	rv.printLaunch(r)
	if rv.Consented {
		return underReview, nil
	}
	question := "Start it?"
	if r.Server.Launch.URL != "" {
		question = "Connect to it?"
	}
	agreed, err := rv.Confirm(question)
	if err != nil || !agreed {
		return Refused, err
	}
	return underReview, nil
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
		{"env", listKeys(launch.Env)},
		{"headers", listKeys(launch.Headers)},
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

	// Nothing has been listed yet, so the launch is the only item that can differ.
	if r.Drift.Whole() {
		rv.say("  ", show.Yellow, "This is not the launch that was pinned:")
		rv.printEdits(compareFields(r.Drift[0]))
	}
	rv.printFindings(scan.Without(scan.Entry(r.Server), acceptedIn(r.Pinned)))
}

func listKeys(values map[string]string) string {
	return strings.Join(slices.Sorted(maps.Keys(values)), ", ")
}
