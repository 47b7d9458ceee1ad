package policy

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
)

// A pathPattern is an entry of a path rule: one pattern for each alternative of its braces.
type pathPattern []fspath.Pattern

func parsePathPattern(source string) (pathPattern, error) { return fspath.Compile(source) }

func (p *pathPattern) covers(q *pathPattern) bool {
	return !slices.ContainsFunc(*q, func(inner fspath.Pattern) bool {
		return !slices.ContainsFunc(*p, func(outer fspath.Pattern) bool { return outer.Covers(&inner) })
	})
}

type pathRule struct {
	*lists[pathPattern]
	rule   *Rule
	access shell.Access
}

// maxExpanded bounds what braces add to one rule, as MaxSize bounds what is spelled out.
const maxExpanded = 100_000

func compilePath(r *Rule) (checker, error) {
	expanded := 0
	parse := func(source string) (pathPattern, error) {
		p, err := parsePathPattern(source)
		if expanded += len(p) - 1; expanded > maxExpanded {
			err = fmt.Errorf("the rule's braces stand for more than %d patterns", maxExpanded)
		}
		return p, err
	}
	l, err := compileLists(r, grammar[pathPattern]{parse, (*pathPattern).covers})
	return pathRule{l, r, r.access()}, err
}

// access returns the ways of touching a file that a path rule judges.
func (r *Rule) access() shell.Access {
	access := shell.Read | shell.List | shell.Use | shell.Write
	switch r.Access {
	case "read":
		access &^= shell.Write
	case "write":
		access = shell.Write
	}
	if r.ID == secretsRule {
		// Listing a file, or handing it to a process, does not show its content.
		access &^= shell.List | shell.Use
	}
	return access
}

const secretsRule = "path.secrets"

// touchesNothingOf reports whether r is a path rule that the call gives no value, and so need not be compiled.
func (c *subject) touchesNothingOf(r *Rule) bool {
	return r.Kind == "path" && r.Args == nil && r.Required == nil &&
		!slices.ContainsFunc(c.touches(), func(t touch) bool { return t.Access&r.access() != 0 })
}

func (p pathRule) judge(q inquiry) {
	var touches []touch
	if len(q.args) == 0 {
		touches = q.touches()
		q.require(len(touches) > 0, "a path")
	} else {
		for n := range q.selected(false) {
			touches = append(touches, q.selectedTouches(n)...)
		}
	}
	for _, t := range touches {
		if t.Access&p.access != 0 && (!t.Named || p.rule.ID == secretsRule) {
			p.judgeTouch(q, t)
		}
	}
}

func (p pathRule) judgeTouch(q inquiry, t touch) {
	verb := "reading"
	if q.IsMCP() {
		verb = "giving the tool"
	} else if t.Access&p.access&shell.Write != 0 {
		verb = "writing"
	}
	switch {
	case t.unreadable != "":
		q.say(p.unreadable(t.unreadable), "the path", t.Path)
		return
	case t.Unknown:
		q.say(p.unknown(p.rule), verb, t.Path)
		return
	}
	space := q.files()
	o, form := p.answer(space, t.at)
	if t.guess && o.key == "unlisted" || o.entry != "" && !o.effect.Passes() && p.filterSpares(space, t) {
		return
	}
	if o.effect.Passes() {
		q.say(o, verb, "")
	} else {
		if form != t.at.Written {
			o.problem = fmt.Sprintf("leads to %q, which %s", space.Short(form), o.problem)
		}
		v := q.say(o, verb, space.Native(t.Path))
		v.Match = space.Short(form)
		if p.rule.ID == secretsRule {
			v.Instead = "Work without its content: a program may load it (source, --env-file, ssh -i), and an .example file shows the names."
		}
	}
	if o.effect == Deny {
		return
	}
	for inner := range p.within(space, t) {
		if o, _ := p.answer(space, inner.at); !o.effect.Passes() {
			o.problem = fmt.Sprintf("includes %q, which %s", space.Short(inner.at.Written), o.problem)
			v := q.say(o, verb+" the folder", space.Native(t.Path))
			v.Match, v.Instead = space.Short(inner.at.Written), "Name a narrower folder."
			if t.ExcludeHint != "" {
				v.Instead = "Leave it out with " + fmt.Sprintf(t.ExcludeHint, inner.name) + ", or name a narrower folder."
			}
		}
	}
}

// answer returns the rule's outcome for a location, and the form that decided.
// Any form can be objected to, but only the resolved ones can be allowed.
func (p pathRule) answer(space *fspath.Space, at fspath.Location) (o outcome, form string) {
	if !slices.Contains(at.Resolved, at.Written) {
		o, _ = p.restrict(holds(space, at.Written))
		form = at.Written
	}
	for _, resolved := range at.Resolved {
		if next := p.lookup(holds(space, resolved)); next.effect > o.effect {
			o, form = next, resolved
		}
	}
	if !o.effect.Passes() && strings.Contains(o.entry, ",") {
		// Of an entry with braces, the message shows the alternative that matched.
		alternatives, _ := parsePathPattern(o.entry)
		if i := slices.IndexFunc(alternatives, func(a fspath.Pattern) bool { return space.Match(&a, form, false) }); i >= 0 {
			o.problem = matchesEntry(o.key, alternatives[i].String())
		}
	}
	return o, form
}

func holds(space *fspath.Space, name string) matcher[pathPattern] {
	return func(p *pathPattern, permits bool) bool {
		for i := range *p {
			if space.Match(&(*p)[i], name, permits) {
				return true
			}
		}
		return false
	}
}
