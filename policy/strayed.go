package policy

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/shell"
)

// This file has the questions that credentials = true asks before a secret strays from the files that protect it.

// judgeSentFolder asks before a folder is sent to another machine with a credential in it.
func (p pathRule) judgeSentFolder(q *inquiry, folder footprint.File) (questions []Verdict) {
	if !folder.Sent {
		return nil
	}
	tree, isTree := q.footprint.TreeOf(folder, shell.Read)
	if !isTree {
		return nil
	}
	ask := func(problem, instead string) {
		v := Verdict{Effect: Ask, Key: keyCredentials, Problem: problem, Instead: instead}
		questions = append(questions, v.about("sending the folder", q.space.Native(path.Clean(folder.Path))))
	}
	nearby, finished := tree.NearbyFiles(footprint.NearDepth)
	for _, at := range nearby {
		if p.protects(q, at) && !holdsNoSecret(q, at.Written) {
			ask(`would send "`+q.space.Short(at.Written)+`" too`, leaveOutAdvice(folder, path.Base(at.Written)))
		}
	}
	if !finished {
		ask("would send too many files to search for credentials", "Leave out its largest folders.")
	}
	return questions
}

// judgeStoredSecret asks before a live secret is written into an ordinary file, from where it could be committed.
func (p pathRule) judgeStoredSecret(q *inquiry, file footprint.File) []Verdict {
	texts := file.Texts
	if file.WholeEnv {
		texts = slices.Concat(texts, q.facts.Env)
	}
	writesText := len(texts)+len(file.Vars) > 0
	if !writesText || !file.Located() || !file.Does(shell.Write) {
		return nil
	}
	name := file.At.Resolved[0]
	_, isDevice := fspath.Inside("/dev", name)
	if isDevice || q.space.IsScratch(name) {
		return nil
	}
	variable := liveSecretIn(q, texts, file.Vars)
	if variable == "" || p.protects(q, file.At) || secret.HoldsSettings(path.Base(name)) {
		return nil
	}
	// A file that already has it, such as a compose file with a local password, gets no worse.
	hasIt := func(m secret.Match) bool { return m.Name == variable }
	if slices.ContainsFunc(q.liveSecrets().Find(q.space.ReadFile(name)), hasIt) {
		return nil
	}
	return []Verdict{storedSecret(variable).about("writing", q.space.Native(file.Path))}
}

// judgeRecordedSecrets asks before a live secret is written into a commit message.
func judgeRecordedSecrets(q *inquiry) (questions []Verdict) {
	for _, cmd := range q.footprint.Script().Commands {
		if !cmd.Records {
			continue
		}
		if variable := liveSecretIn(q, cmd.Texts, cmd.Vars); variable != "" {
			questions = append(questions, storedSecret(variable).about("the message of", cmd.Program))
		}
	}
	return questions
}

func storedSecret(variable string) Verdict {
	return Verdict{
		Effect:  Ask,
		Key:     keyCredentials,
		Problem: "would store the value of " + variable + " where it is not protected",
		Instead: "Refer to it by its name, and keep the value in .env.",
	}
}

// liveSecretIn returns the name of a live secret that is in one of texts, or is one of variables.
func liveSecretIn(q *inquiry, texts, variables []string) string {
	if found := q.liveSecrets().Find(strings.Join(texts, "\x00")); len(found) > 0 {
		return found[0].Name
	}
	if i := slices.IndexFunc(variables, q.liveSecrets().HasVariable); i >= 0 {
		return variables[i]
	}
	return ""
}
