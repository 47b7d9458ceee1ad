package doctor

import (
	"context"
	"fmt"
	"slices"

	"hookpin/internal/claude"
)

// firstBlockingVersion is the first Claude Code that honours "onFailure": "block".
const firstBlockingVersion = "2.1.295"

// skillsVersion is the first Claude Code that was seen to have the event PreSkillShellCommand.
const skillsVersion = "2.1.358"

// checkClient tells whether the installed Claude Code blocks a call when the hook fails.
func (e *exam) checkClient(ctx context.Context) {
	if e.program.Path == "" {
		return // prove says so
	}
	e.begin(e.program.Path, claude.AskTimeout)
	version, _ := e.program.Version(ctx, e.machine)
	numbers := versionNumbers(version)
	switch {
	case numbers == nil:
		e.warn("client",
			`"claude --version" gave no version of Claude Code`,
			"check by hand that it is "+skillsVersion+" or later")
	case slices.Compare(numbers, versionNumbers(firstBlockingVersion)) < 0:
		e.warn("client",
			fmt.Sprintf("Claude Code %s lets a call run if the hook is killed or times out; %s and later do not",
				version, firstBlockingVersion),
			`run "claude update"`)
	case slices.Compare(numbers, versionNumbers(skillsVersion)) < 0:
		e.warn("client",
			fmt.Sprintf("Claude Code %s may run a skill's inline commands unjudged, and warn of an unknown event; "+
				"%s and later do not", version, skillsVersion),
			`run "claude update"`)
	default:
		e.ok("client", fmt.Sprintf("Claude Code %s blocks a call if the hook fails", version))
	}
}

// versionNumbers returns the three numbers of a version, or nil if it does not start with three.
func versionNumbers(version string) []int {
	var major, minor, patch int
	if _, err := fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch); err != nil {
		return nil
	}
	return []int{major, minor, patch}
}
