package review

import (
	"slices"

	"hookpin/internal/pin/scan"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/policy"
)

// A checkStatus is the word that a check prints for a server, in every format.
type checkStatus string

const (
	// These come from the policy's decision.
	statusDenied  checkStatus = "denied"
	statusSkipped checkStatus = "skipped"

	// These are the words of policy.PinStatus.
	statusOK         checkStatus = "ok"
	statusUnpinned   checkStatus = "unpinned"
	statusChanged    checkStatus = "changed"
	statusUnverified checkStatus = "unverified"
)

// statusOf returns the word for a server; its exit status, summary and findings follow from it. A check reports
// drift even if [pins] would allow it, so of that decision only a denial and a skip count.
func statusOf(r standing.Result) checkStatus {
	decision := r.Decision()
	switch {
	case decision.Denial != "":
		return statusDenied
	case decision.Skipped:
		return statusSkipped
	}
	return checkStatus(r.Facts.Status.String())
}

// The exit statuses of a check.
const (
	exitPassed     = 0
	exitFound      = 1 // drift, or a server that is unpinned or denied
	exitBroken     = 2 // a pin that cannot be read
	exitUnverified = 3 // a server that could not be listed
)

// CheckExitCode returns the exit status of a check: the worst of its servers'.
func CheckExitCode(results []standing.Result) int {
	var codes []int
	for _, r := range results {
		codes = append(codes, exitCodeOf(r))
	}
	worstFirst := []int{exitBroken, exitFound, exitUnverified}
	for _, code := range worstFirst {
		if slices.Contains(codes, code) {
			return code
		}
	}
	return exitPassed
}

func exitCodeOf(r standing.Result) int {
	status := statusOf(r)
	switch {
	case status == statusOK, status == statusSkipped:
		return exitPassed
	case r.Facts.Status == policy.PinBroken: // Every command exits with this status for a broken file.
		return exitBroken
	case status == statusUnverified:
		return exitUnverified
	}
	return exitFound
}

// summarize says in a few words what a check found, and what to do about it.
func summarize(r standing.Result) (summary, hint string) {
	pinCommand := r.Slot.Command("pin")
	switch statusOf(r) {
	case statusDenied:
		summary = "denied by the rule servers, and not started: " + r.Decision().Denial
		hint = "remove the server from Claude Code's configuration"
	case statusSkipped:
		summary = "not checked, by [pins] skip"
	case statusOK:
		summary = countItems(r.Pinned)
		if r.Pinned.Script {
			summary += ", by a hash-only pin"
			hint = "that pin leaves out the launch, instructions and prompts; to cover them: " + pinCommand
		}
	case statusUnpinned:
		summary = "nobody has accepted its definitions"
		hint = "review and pin them: " + pinCommand
	case statusChanged:
		summary, hint = summarizeChange(r)
	case statusUnverified:
		summary, hint = show.SplitHint(r.Cause)
		summary = "could not be verified, because " + summary
	}
	return summary, hint
}

func summarizeChange(r standing.Result) (summary, hint string) {
	pinCommand := r.Slot.Command("pin")
	if r.Served == nil {
		return "its launch is not the pinned one, so it was not started", "if you trust the new launch: " + pinCommand
	}
	summary = r.Drift.String()
	hint = "read the difference before you pin it again: " + pinCommand
	if r.Relayed {
		summary += ", but only in what a running Claude Code is served"
		hint = "if you have restored the server, reconnect it with /mcp; else " + hint
	}
	return summary, hint
}

// withAddHint adds to the hint for a changed server that its pin could keep both forms.
func withAddHint(hint string, r standing.Result, found []scan.Finding) string {
	if !mayBeVariant(r, found) {
		return hint
	}
	return hint + "\nhint: " + addHint(r)
}

// mayBeVariant reports whether a difference with these findings could be just another form of the pinned server.
func mayBeVariant(r standing.Result, found []scan.Finding) bool {
	return r.Served != nil && hasPinnedText(r) && scan.Worst(found) < scan.High
}

func addHint(r standing.Result) string {
	command := r.Slot.Command("pin") + " --add"
	return "if it differs by machine or client, or loads tools on demand, keep both: " + command
}
