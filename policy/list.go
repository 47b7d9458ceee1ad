package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An entry is one item of a list, as written and as a pattern of the rule's kind.
type entry[P any] struct {
	text    string
	pattern P
	level   int // how many extensions of a built-in rule came before the one that wrote it
}

// A list matches what one of its entries matches and none of its exceptions does.
type list[P any] struct {
	entries, exceptions []entry[P]
	opened              *list[P] // more exceptions: the allow list of a built-in rule that has none of its own
}

// A matcher compares one value with a pattern. permits says that a match would
// let the value through, so that the kind must be sure of it.
type matcher[P any] func(p *P, permits bool) bool

func compileList[P any](key string, texts []string, parse func(string) (P, error)) (list[P], error) {
	l := list[P]{entries: make([]entry[P], 0, len(texts))}
	for _, text := range texts {
		source, except := strings.CutPrefix(text, "!")
		pattern, err := parse(strings.TrimSpace(source))
		switch {
		case err != nil:
			return l, badEntry(key, text, err)
		case except:
			l.exceptions = append(l.exceptions, entry[P]{text: text, pattern: pattern})
		default:
			l.entries = append(l.entries, entry[P]{text: text, pattern: pattern})
		}
	}
	return l, nil
}

// first returns the first of entries that matches, among those of a level or later.
func first[P any](entries []entry[P], level int, match matcher[P], permits bool) *entry[P] {
	for i := range entries {
		if entries[i].level >= level && match(&entries[i].pattern, permits) {
			return &entries[i]
		}
	}
	return nil
}

// find returns the entry by which the list matches, if it does.
func (l *list[P]) find(match matcher[P], permits bool) string {
	for level := 0; ; {
		found := first(l.entries, level, match, permits)
		if found == nil {
			return ""
		}
		// An exception holds against what was written before it or with it, so
		// that a built-in one cannot cancel an entry that a person adds.
		exception := first(l.exceptions, found.level, match, !permits)
		if o := l.opened; exception == nil && o != nil && first(o.exceptions, 0, match, false) == nil {
			exception = first(o.entries, found.level, match, true)
		}
		if exception == nil {
			return found.text
		}
		level = exception.level + 1
	}
}

// setLevels notes which table wrote each entry. ends holds the list's length after each table.
func (l *list[P]) setLevels(texts []string, ends []int) {
	entries, exceptions := l.entries, l.exceptions
	for i, text := range texts {
		next := &entries
		if strings.HasPrefix(text, "!") {
			next = &exceptions
		}
		(*next)[0].level, _ = slices.BinarySearch(ends, i+1)
		*next = (*next)[1:]
	}
}

// An outcome is what a rule makes of one value.
type outcome struct {
	effect  Effect
	key     string // the list, or other key, that decided
	entry   string
	problem string // follows the value in a message
}

// lists are the lists of one rule.
type lists[P any] struct {
	allow, approve, ask, deny list[P]
	unlisted                  Effect // for a value that no list matches
}

// A grammar is how one kind reads its entries.
type grammar[P any] struct {
	parse  func(string) (P, error)
	covers func(p, q *P) bool // p matches all that q does
}

func compileLists[P any](r *Rule, g grammar[P]) (*lists[P], error) {
	l := &lists[P]{unlisted: Allow}
	var errs [4]error
	l.allow, errs[0] = compileList("allow", r.Allow, g.parse)
	l.approve, errs[1] = compileList("approve", r.Approve, g.parse)
	l.ask, errs[2] = compileList("ask", r.Ask, g.parse)
	l.deny, errs[3] = compileList("deny", r.Deny, g.parse)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	if r.Allow != nil && !r.AllowExcepts() {
		l.unlisted = cmp.Or(r.Unlisted, Deny)
	}
	if r.Builtin {
		// Nothing is swallowed here: a layer may well deny a place that the built-in rule allows.
		l.extend(r)
		return l, nil
	}
	return l, cmp.Or(l.checkSwallowed("allow", l.allow, g), l.checkSwallowed("approve", l.approve, g))
}

// extend sorts out the lists of a built-in rule that layers have added to.
func (l *lists[P]) extend(r *Rule) {
	l.allow.setLevels(r.Allow, r.ends.allow)
	l.ask.setLevels(r.Ask, r.ends.ask)
	l.deny.setLevels(r.Deny, r.ends.deny)
	if r.AllowExcepts() {
		l.ask.opened, l.deny.opened = &l.allow, &l.allow
	}
}

// restrict looks a value up in the lists that object to it.
func (l *lists[P]) restrict(match matcher[P]) (outcome, bool) {
	o := outcome{effect: Deny, key: "deny", entry: l.deny.find(match, false)}
	if o.entry == "" {
		o = outcome{effect: Ask, key: "ask", entry: l.ask.find(match, false)}
	}
	if o.entry == "" {
		return outcome{}, false
	}
	o.problem = matchesEntry(o.key, o.entry)
	return o, true
}

func matchesEntry(key, entry string) string {
	return fmt.Sprintf(`matches the %s entry "%s"`, key, entry)
}

// lookup returns the strictest list's answer to a value.
func (l *lists[P]) lookup(match matcher[P]) outcome {
	if o, ok := l.restrict(match); ok {
		return o
	}
	if found := l.approve.find(match, true); found != "" {
		return outcome{effect: Approve, key: "approve", entry: found}
	}
	if found := l.allow.find(match, true); found != "" {
		return outcome{effect: Allow, key: "allow", entry: found}
	}
	return outcome{effect: l.unlisted, key: "unlisted", problem: "is not on the allow list"}
}

// unknown is the answer to an operand whose value only the running script will know.
func (l *lists[P]) unknown(r *Rule) outcome {
	if r.Builtin {
		return outcome{effect: Allow}
	}
	return outcome{effect: l.unlisted, key: "unlisted", problem: "is not known until it runs, so it is not on the allow list"}
}

// unreadable is the answer to a value that is not of the rule's kind: the strictest that the rule gives.
func (l *lists[P]) unreadable(why string) outcome {
	o := outcome{effect: l.unlisted, problem: "cannot be read: " + why}
	if len(l.deny.entries) > 0 {
		o.effect = Deny
	} else if len(l.ask.entries) > 0 {
		o.effect = max(o.effect, Ask)
	}
	return o
}
