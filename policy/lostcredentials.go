package policy

import (
	"path"
	"slices"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
)

// judgeCredentialLoss asks before a credential is replaced, emptied or removed.
// The agent cannot read it, so it could not put it back.
func (p pathRule) judgeCredentialLoss(q *inquiry, file footprint.File) (questions []Verdict) {
	for _, at := range p.endangered(q, file) {
		if q.space.Kind(at.Resolved[0]) == fspath.Missing || !p.protects(q, at) || !wouldBeLost(q, at) {
			continue
		}
		subject := "removing"
		if file.Change == shell.Replaces {
			subject = "replacing"
		}
		question := Verdict{
			Effect:  Ask,
			Key:     keyCredentials,
			Problem: "would lose what it holds, which the agent cannot read or put back",
			Instead: "To add a setting, append it with >>.",
		}
		questions = append(questions, question.about(subject, q.space.Native(at.Written)))
	}
	return questions
}

// endangered returns the paths whose content one touch of a file may destroy.
func (p pathRule) endangered(q *inquiry, file footprint.File) (all []fspath.Location) {
	// The reading of a file that is moved is judged by where it goes.
	_, isMoved := q.footprint.MovedTo(file)
	switch {
	case !file.Located() || file.Alternative || isMoved:
		return nil
	case file.Change == shell.RemovesWorktree:
		// Git refuses to remove a work tree with changes, but takes ignored files with it.
		return q.footprint.NearbyFiles(file.At.Resolved[0], footprint.NearDepth)
	case !file.LosesContent():
		return nil
	}
	if file.Removed() && file.Tree && !q.footprint.IsGenerated(file.At.Resolved[0]) {
		all = p.removedWith(q, file)
	}
	return append(all, file.At)
}

// removedWith returns the credentials that may go with a folder: those that a pattern or a filter names
// in it, and its own files if it goes whole.
func (p pathRule) removedWith(q *inquiry, folder footprint.File) (all []fspath.Location) {
	writing := p
	writing.access = shell.Write
	for _, inner := range writing.reached(q, folder) {
		all = append(all, inner.At)
	}
	if !folder.Partly && folder.Include == nil && folder.Exclude == nil {
		all = append(all, q.footprint.NearbyFiles(folder.At.Resolved[0], 1)...)
	}
	return all
}

// wouldBeLost reports whether a credential that exists holds something that cannot be had elsewhere.
func wouldBeLost(q *inquiry, at fspath.Location) bool {
	name := at.Resolved[0]
	kind := q.space.Kind(name)
	_, isLink := q.space.LocateLink(name) // its target stays
	if isLink || q.space.IsScratch(name) {
		return false
	}
	isPythonEnvironment := kind == fspath.Folder && isDotenv(q.space, path.Base(name))
	return !isPythonEnvironment && !holdsNoSecret(q, name) && !hasCopy(q, name)
}

// hasCopy reports whether a file's content is also in the main checkout or in the .env beside it,
// where this call leaves it alone.
func hasCopy(q *inquiry, name string) bool {
	content := q.space.ReadFile(name)
	candidates := []string{path.Join(path.Dir(name), ".env")}
	if original, ok := q.space.InMainCheckout(name); ok {
		candidates = append(candidates, original)
	}
	return content != "" && slices.ContainsFunc(candidates, func(other string) bool {
		at := q.space.Locate(other)
		return at.Resolved[0] != name && q.space.ReadFile(other) == content && !q.footprint.MayDestroy(at)
	})
}
