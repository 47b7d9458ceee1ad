package policy

import (
	"slices"
	"strings"

	"hookpin/internal/footprint"
)

// limitToRepair returns the verdicts on a call while a policy is broken. What it takes to
// mend the policy still works: reading in the project and, if the person agrees, editing the policy.
func limitToRepair(q *inquiry, broken *Layer, verdicts []Verdict) []Verdict {
	policyFiles := []string{q.resolve(broken.Path)}
	for _, f := range broken.Included {
		policyFiles = append(policyFiles, q.resolve(f.Path))
	}
	isPolicy := func(name string) bool { return slices.Contains(policyFiles, name) }
	mayBeRead := func(name string) bool { return q.space.InProject(name) || isPolicy(name) }

	v := brokenVerdict(broken)
	role := q.footprint.Role()
	switch {
	case role == footprint.Viewer && touchesOnly(q, mayBeRead):
		return verdicts
	case role == footprint.Editor && broken.Scope != Organisation && touchesOnly(q, isPolicy):
		v.Effect = Ask
		v.Instead = ""
		// The user's policy lies outside the project, so no allow list of paths has it.
		// A layer above the broken one is still obeyed.
		verdicts = slices.DeleteFunc(slices.Clone(verdicts), func(other Verdict) bool {
			return strings.HasPrefix(other.Rule, "path.") && other.Key == keyUnlisted && other.Scope >= broken.Scope
		})
	}
	return append(verdicts, v)
}

func brokenVerdict(broken *Layer) Verdict {
	cause := "it could not be read"
	if broken.Err != nil {
		cause = strings.ReplaceAll(broken.Err.Error(), "\n", "; ")
	}
	editable := broken.Path
	if len(broken.Included) > 0 {
		editable += " or of a file that it names"
	}
	advice := "Until it is repaired, only Read, Glob and Grep in the project, and an edit of " + editable + ", work."
	if broken.Scope == Organisation {
		advice = "Until an administrator repairs " + broken.Path + ", only Read, Glob and Grep in the project work."
	}
	return Verdict{
		Rule:    "policy",
		Scope:   broken.Scope,
		Effect:  Deny,
		Subject: "the " + broken.Scope.String() + " policy",
		Problem: "is broken: " + cause,
		Instead: advice,
	}
}

// touchesOnly reports whether a call names files, and every one of them is wanted.
func touchesOnly(q *inquiry, wanted func(name string) bool) bool {
	files := q.footprint.Files()
	for _, file := range files {
		if !file.Located() {
			return false
		}
		for _, name := range file.At.Resolved {
			if !wanted(name) {
				return false
			}
		}
	}
	return len(files) > 0
}
