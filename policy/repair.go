package policy

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
)

// judgeRepair narrows a decision while a policy is broken to what it takes to
// mend the policy: reading in the project, and, if the person agrees, editing it.
func (c *subject) judgeRepair(broken *Layer) {
	cause := "it could not be read"
	if broken.Err != nil {
		cause = strings.ReplaceAll(broken.Err.Error(), "\n", "; ")
	}
	v := Verdict{
		Rule: "policy", Scope: broken.Scope, Effect: Deny, Subject: "the " + broken.Scope.String() + " policy", Problem: "is broken: " + cause,
		Instead: fmt.Sprintf("Until it is repaired, only Read, Glob and Grep in the project, and an edit of %s, work.", broken.Path),
	}
	space := c.files()
	resolve := func(name string) string { return space.Locate(space.Abs(name, "/")).Resolved[0] }
	project := resolve(c.facts.Places.Project)
	isPolicy := func(name string) bool {
		return name == resolve(broken.Path) || broken.AllowPath != "" && name == resolve(broken.AllowPath)
	}
	touchesOnly := func(wanted func(name string) bool) bool {
		return len(c.touches()) > 0 && !slices.ContainsFunc(c.touches(), func(t touch) bool {
			return t.at.Resolved == nil || slices.ContainsFunc(t.at.Resolved, func(name string) bool { return !wanted(name) })
		})
	}
	switch c.Tool {
	case "Read", "Glob", "Grep":
		if touchesOnly(func(name string) bool { _, inside := fspath.Inside(project, name); return inside || isPolicy(name) }) {
			return
		}
	case "Edit", "MultiEdit", "Write":
		if broken.Scope != Organisation && touchesOnly(isPolicy) {
			v.Effect, v.Instead = Ask, ""
			// The user's policy lies outside the project, where path.writes would deny the edit.
			c.verdicts = slices.DeleteFunc(c.verdicts, func(other Verdict) bool { return other.Rule == "path.writes" && other.Scope >= broken.Scope })
		}
	}
	c.verdicts = append(c.verdicts, v)
}
