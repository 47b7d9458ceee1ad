package policy

import (
	"cmp"
	"slices"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/fspath"
)

// judgeKept objects to a call that removes, moves or empties a place in the rule's keep list.
// What is done to a part of such a place is for the other lists.
func (p pathRule) judgeKept(r activeRule, q *inquiry, losses []footprint.Loss) (all ruling) {
	for _, loss := range losses {
		entry := p.keptBy(q, loss)
		if entry == "" {
			continue
		}
		subject := "removing"
		if loss.Emptied {
			subject = "removing all that is in"
		}
		v := Verdict{
			Effect:  cmp.Or(r.Effect, Deny),
			Key:     "keep",
			Entry:   entry,
			Problem: matchesEntry("keep", entry),
			Instead: "Remove only what the task is about.",
		}
		v = v.about(subject, q.space.Native(loss.Path))
		v.Match = q.space.Short(loss.Path)
		all.add(v)
	}
	return all
}

// judgeKeptArguments is judgeKept for the paths that the rule's args name.
// They are taken together, since a list of them may empty a folder.
func (p pathRule) judgeKeptArguments(r activeRule, q *inquiry) ruling {
	if len(r.args) == 0 || len(p.keep.entries) == 0 {
		return ruling{}
	}
	var files []footprint.File
	for n := range q.footprint.Select(r.args, r.kind.arrays) {
		files = append(files, q.footprint.FilesIn(n)...)
	}
	return p.judgeKept(r, q, q.footprint.LossesAmong(files))
}

// keptBy returns the entry of keep that a loss offends, or nothing.
func (p pathRule) keptBy(q *inquiry, loss footprint.Loss) string {
	if entry := p.keep.find(goingWith(q.space, loss.Path), toStop); entry != "" || loss.Shallow {
		return entry
	}
	// A name at any depth, such as "**/.git", is also looked for among the folder's own folders.
	if !slices.ContainsFunc(p.keep.entries, func(e entry[pathPattern]) bool { return e.pattern[0].Floats() }) {
		return ""
	}
	for _, name := range q.footprint.Entries(loss.Path) {
		entry := p.keep.find(goingWith(q.space, name), toStop)
		if entry != "" && q.space.Kind(name) == fspath.Folder {
			return entry
		}
	}
	return ""
}

// goingWith matches the patterns whose places would go with a folder. An exception matches all that it holds.
func goingWith(space *fspath.Space, folder string) matcher[pathPattern] {
	return func(p *pathPattern, aim aim) bool {
		if aim == toPass {
			return holding(space, folder)(p, aim)
		}
		return slices.ContainsFunc(*p, func(one fspath.Pattern) bool { return space.GoesWith(&one, folder) })
	}
}
