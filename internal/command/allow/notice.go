package allow

import (
	"slices"
	"time"

	"hookpin/policy"
)

// maxObjections bounds the objections of one call that are worked through, since each costs several decisions.
const maxObjections = 20

// Notice returns the line that tells the person of "hookpin allow", or nothing
// if the call was not stopped or that command cannot help. It reads no file.
func Notice(layers policy.Layers, d policy.Decision, places policy.Places) string {
	if d.Effect.Passes() {
		return ""
	}
	objections := objectionsIn(d)
	if len(objections) == 0 || len(objections) > maxObjections {
		return ""
	}
	facts := policy.Facts{Places: places, FS: onlyFolders{}, Env: []string{}, Now: time.Now()}
	command := "hookpin allow"
	for _, v := range objections {
		if _, err := permittedEdit(v, layers, facts); err != nil || v.Scope == policy.Organisation {
			return ""
		}
		if v.Scope == policy.User {
			command = "hookpin allow --user"
		}
	}
	return `to let this pass from now on, run "` + command + `" in your own terminal`
}

// IsOwnQuestion reports whether a decision only asks before the agent runs "hookpin allow".
// The hook must not keep that as the latest objection, or the command would find nothing else to lift.
func IsOwnQuestion(d policy.Decision) bool {
	isOther := func(v policy.Verdict) bool { return v.Effect != policy.Ask || v.Entry != "hookpin allow" }
	objections := objectionsIn(d)
	return len(objections) > 0 && !slices.ContainsFunc(objections, isOther)
}

// objectionsIn returns the verdicts that stopped a call, or that would have but for audit mode.
func objectionsIn(d policy.Decision) []policy.Verdict {
	return objections(d.Verdicts, d.Effect.Passes())
}

func objections(verdicts []policy.Verdict, withAudit bool) (found []policy.Verdict) {
	for _, v := range verdicts {
		counts := !v.Audit || withAudit
		if counts && !v.Effect.Passes() && !slices.Contains(found, v) {
			found = append(found, v)
		}
	}
	return found
}
