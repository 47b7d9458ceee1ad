package review

import (
	"slices"

	"hookpin/internal/pin/standing"
	"hookpin/policy"
)

// The exit statuses of a check.
const (
	exitPassed     = 0
	exitFound      = 1 // drift, or a server that is unpinned or denied
	exitBroken     = 2 // a pin that cannot be read
	exitUnverified = 3
)

// ExitCode returns the exit status of a check: the worst of its servers'.
func ExitCode(results []standing.Result) int {
	for _, code := range []int{exitBroken, exitFound, exitUnverified} {
		if slices.ContainsFunc(results, func(r standing.Result) bool { return exitCodeOf(r) == code }) {
			return code
		}
	}
	return exitPassed
}

// exitCodeOf says what was found of one server. A check reports drift even if
// [pins] would allow it, so of the policy's decision only a skip and a denial count.
func exitCodeOf(r standing.Result) int {
	switch {
	case r.LeftOut():
		return exitPassed
	case r.Facts.Status == policy.PinBroken:
		return exitBroken
	case r.Decision().Denial != "":
		return exitFound
	case r.Facts.Status == policy.PinOK:
		return exitPassed
	case r.Facts.Status == policy.PinUnverified:
		return exitUnverified
	}
	return exitFound
}
