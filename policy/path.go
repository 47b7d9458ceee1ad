package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
)

// A pathPattern is an entry of a path rule: one pattern for each alternative of its braces.
type pathPattern []fspath.Pattern

func parsePathPattern(source string) (pathPattern, error) { return fspath.Compile(source) }

func (p *pathPattern) covers(q *pathPattern) bool {
	for i := range *q {
		coversIt := func(outer fspath.Pattern) bool { return outer.Covers(&(*q)[i]) }
		if !slices.ContainsFunc(*p, coversIt) {
			return false
		}
	}
	return true
}

// holding matches the patterns that name a path, or a folder above it.
func holding(space *fspath.Space, name string) matcher[pathPattern] {
	return func(p *pathPattern, aim aim) bool {
		for i := range *p {
			if space.Match(&(*p)[i], name, aim == toPass) {
				return true
			}
		}
		return false
	}
}

type pathRule struct {
	*lists[pathPattern]
	keep         list[pathPattern]
	access       shell.Access // the ways of touching a file that it judges
	onlyRemovals bool
	credentials  bool
}

// maxExpanded bounds what braces add to one rule, as MaxSize bounds what is spelled out.
const maxExpanded = 100_000

func compilePath(r *Rule) (checker, error) {
	expanded := 0
	parse := func(source string) (pathPattern, error) {
		p, err := parsePathPattern(source)
		expanded += len(p) - 1
		if expanded > maxExpanded {
			return nil, fmt.Errorf("the rule's braces stand for more than %d patterns", maxExpanded)
		}
		return p, err
	}
	l, listsErr := compileLists(r, grammar[pathPattern]{parse, (*pathPattern).covers})
	keep, keepErr := compileList("keep", r.Keep, parse)
	return pathRule{
		lists:        l,
		keep:         keep,
		access:       judgedAccess(r),
		onlyRemovals: r.Access == "remove",
		credentials:  isTrue(r.Credentials),
	}, cmp.Or(listsErr, keepErr)
}

func judgedAccess(r *Rule) shell.Access {
	reading := shell.Read | shell.List | shell.Use
	if isTrue(r.Credentials) {
		// Listing a file, or handing it to a process, does not show its content.
		reading = shell.Read
	}
	switch r.Access {
	case "read":
		return reading
	case "write", "remove":
		return shell.Write
	}
	return reading | shell.Write
}

func (p pathRule) judgeCall(r activeRule, q *inquiry) (all ruling) {
	files := q.footprint.Files()
	if r.isRequired() && len(files) == 0 {
		all.add(r.missing("a path"))
	}
	if p.credentials {
		all.add(judgeRecordedSecrets(q)...)
	}
	all.join(p.judgeKept(r, q, q.footprint.Losses()))
	all.join(p.judgeFiles(r, q, files))
	return all
}

func (p pathRule) judgeArgument(r activeRule, q *inquiry, n strictjson.Node) ruling {
	return p.judgeFiles(r, q, q.footprint.FilesIn(n))
}

func (p pathRule) judgeFiles(r activeRule, q *inquiry, files []footprint.File) (all ruling) {
	for _, file := range files {
		if p.judges(r, file) {
			all.add(p.judgeFile(r, q, file)...)
		}
		if p.credentials {
			all.add(p.judgeCredentialLoss(q, file)...)
			all.add(p.judgeSentFolder(q, file)...)
			all.add(p.judgeStoredSecret(q, file)...)
		}
	}
	return all
}

// judges reports whether the rule's lists are about this way of touching a file.
func (p pathRule) judges(r activeRule, file footprint.File) bool {
	switch {
	case file.Named:
		// A name that is only mentioned, as in inline code, matters only if it is a credential's.
		return p.credentials && file.Does(p.access)
	case p.onlyRemovals:
		return file.Removed()
	case file.Change == shell.MakesFolder && isTrue(r.GuardsPolicy):
		return false // an empty folder changes no setting
	}
	return file.Does(p.access)
}

// judgeFile returns the verdict on a path, and those on protected paths under it.
func (p pathRule) judgeFile(r activeRule, q *inquiry, file footprint.File) []Verdict {
	verb := p.verb(q, file)
	switch {
	case file.Unreadable != "":
		return []Verdict{p.unreadableValue(file.Unreadable).about("the path", file.Path)}
	case file.Unknown:
		return []Verdict{p.unknownValue().about(verb, file.Path)}
	}
	v, form := p.answer(q.space, file.At)
	if file.Alternative && v.Key == keyUnlisted {
		return nil
	}
	v = v.about(verb, q.space.Native(file.Path))
	if !v.Effect.Passes() {
		if v.Entry != "" && p.filterSpares(q, file) {
			return nil
		}
		v.Match = q.space.Short(form)
		if form != file.At.Written {
			v.Problem = fmt.Sprintf("leads to %q, which %s", v.Match, v.Problem)
		}
		if p.credentials {
			v = p.judgeCredential(q, v, file)
		}
		v = r.excuse(q, v, file)
	}
	if v.Effect == Deny {
		return []Verdict{v}
	}
	if isTrue(r.GuardsPolicy) {
		file = q.footprint.ThroughLink(file)
	}
	return append([]Verdict{v}, p.judgeContent(q, file)...)
}

// verb says in a message what the call does with a file.
func (p pathRule) verb(q *inquiry, file footprint.File) string {
	switch {
	case q.call.IsMCP():
		return "giving the tool"
	case file.Removed() && p.access&shell.Write != 0:
		return "removing"
	case file.Does(p.access & shell.Write):
		return "writing"
	}
	return "reading"
}

// judgeContent returns the objections to what a call reaches under a folder.
func (p pathRule) judgeContent(q *inquiry, folder footprint.File) (objections []Verdict) {
	for _, inner := range p.reached(q, folder) {
		v, _ := p.answer(q.space, inner.At)
		if v.Effect.Passes() {
			continue
		}
		v = v.about(p.verb(q, folder)+" the folder", q.space.Native(folder.Path))
		v.Match = q.space.Short(inner.At.Written)
		v.Problem = fmt.Sprintf("includes %q, which %s", v.Match, v.Problem)
		objections = append(objections, v.advising(leaveOutAdvice(folder, inner.Name)))
	}
	return objections
}

// leaveOutAdvice tells the agent how to touch a folder without a name in it.
func leaveOutAdvice(folder footprint.File, name string) string {
	if folder.ExcludeHint == "" {
		return "Name a narrower folder."
	}
	return "Leave it out with " + fmt.Sprintf(folder.ExcludeHint, name) + ", or name a narrower folder."
}

// reached returns the paths under a folder that the rule may object to.
func (p pathRule) reached(q *inquiry, folder footprint.File) []footprint.Inner {
	// Listing a folder touches only the folder.
	tree, ok := q.footprint.TreeOf(folder, p.access&^shell.List)
	if !ok {
		return nil
	}
	var objecting []*fspath.Pattern
	for _, t := range p.allTables() {
		for _, e := range slices.Concat(t[denyList].entries, t[askList].entries, t[allowList].exceptions) {
			for i := range e.pattern {
				objecting = append(objecting, &e.pattern[i])
			}
		}
	}
	return tree.Reaches(objecting)
}

// filterSpares reports whether a command takes in only files that the rule
// passes, in a folder that it objects to, as with *.pub in ~/.ssh.
func (p pathRule) filterSpares(q *inquiry, folder footprint.File) bool {
	tree, ok := q.footprint.TreeOf(folder, p.access)
	if !ok {
		return false
	}
	taken := tree.Filtered()
	for _, name := range taken {
		if v, _ := p.answer(q.space, q.space.Locate(name)); !v.Effect.Passes() {
			return false
		}
	}
	return len(taken) > 0
}

// answer looks a path up, and returns the form of it that decided.
// Any form can be objected to, but only the resolved ones can be allowed.
func (p pathRule) answer(space *fspath.Space, at fspath.Location) (v Verdict, form string) {
	if !slices.Contains(at.Resolved, at.Written) {
		v, _ = p.objection(holding(space, at.Written))
		form = at.Written
	}
	for _, resolved := range at.Resolved {
		if next := p.lookUp(holding(space, resolved)); next.Effect > v.Effect {
			v, form = next, resolved
		}
	}
	if !v.Effect.Passes() && strings.Contains(v.Entry, ",") {
		// Of an entry with braces, the message shows the alternative that matched.
		alternatives, _ := parsePathPattern(v.Entry)
		for i := range alternatives {
			if space.Match(&alternatives[i], form, false) {
				v.Problem = matchesEntry(v.Key, alternatives[i].String())
				break
			}
		}
	}
	return v, form
}
