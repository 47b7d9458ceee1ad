package policy

import (
	"path"
	"slices"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/secret"
)

// This file has what a secret rule asks about commands that print a credential, such as gh auth token.

const printedAdvice = "Pipe it to the login that needs it, or capture it without printing it: TOKEN=$(…) command."

// judgePrinted asks before a credential reaches the model: in the call's output, or in
// a commit message or an ordinary file of the project, which the model may read later.
func (c secretRule) judgePrinted(r activeRule, q *inquiry) (all ruling) {
	script := q.footprint.Script()
	all.join(c.askAboutPrinted(r, script.Revealed, "would be shown to the model"))
	for _, cmd := range script.Commands {
		if cmd.Records && len(cmd.Credentials) > 0 {
			all.join(c.askAboutPrinted(r, cmd.Credentials, "would be stored in a message of "+cmd.Program))
		}
	}
	for _, file := range q.footprint.Files() {
		if len(file.Credentials) > 0 && isOrdinaryProjectFile(q, file) {
			fate := `would be stored in "` + q.space.Short(file.At.Written) + `", where it is not protected`
			all.join(c.askAboutPrinted(r, file.Credentials, fate))
		}
	}
	return all
}

// askAboutPrinted asks about each of commands that the rule does not allow. fate is what becomes of its output.
func (c secretRule) askAboutPrinted(r activeRule, commands []string, fate string) (all ruling) {
	for _, command := range commands {
		if hasName(c.allow, command) {
			continue
		}
		v := Verdict{
			Effect:  askAtMost(r.Effect),
			Key:     "secret",
			Problem: "prints a credential, which " + fate,
			Instead: printedAdvice,
		}
		all.add(v.about("the command", command))
	}
	return all
}

// isOrdinaryProjectFile reports whether a file is in the project, and nothing keeps its content from
// the model: no rule for credentials does, and it is not searched for live secrets, as .npmrc is.
func isOrdinaryProjectFile(q *inquiry, file footprint.File) bool {
	if !file.Located() {
		return false
	}
	name := file.At.Resolved[0]
	if !q.space.InProject(name) || secret.HoldsSettings(path.Base(name)) {
		return false
	}
	return !q.isCredential(file.At.Written) && !slices.ContainsFunc(file.At.Resolved, q.isCredential)
}
