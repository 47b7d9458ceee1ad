package policy

import (
	"cmp"
	"fmt"
	"strings"
)

// An entry is one item of a list, as written and as a pattern of the rule's kind.
type entry[P any] struct {
	text    string
	pattern P
}

// A list matches what one of its entries matches and none of its exceptions does.
type list[P any] struct{ entries, exceptions []entry[P] }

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
			l.exceptions = append(l.exceptions, entry[P]{text, pattern})
		default:
			l.entries = append(l.entries, entry[P]{text, pattern})
		}
	}
	return l, nil
}

func first[P any](entries []entry[P], match matcher[P], permits bool) string {
	for i := range entries {
		if match(&entries[i].pattern, permits) {
			return entries[i].text
		}
	}
	return ""
}

// find returns the entry by which the list matches, if it does.
func (l *list[P]) find(match matcher[P], permits bool) string {
	if found := first(l.entries, match, permits); found != "" && first(l.exceptions, match, !permits) == "" {
		return found
	}
	return ""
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
	if r.AllowExcepts() {
		return l, nil
	}
	if r.Allow != nil {
		l.unlisted = cmp.Or(r.Unlisted, Deny)
	}
	if r.Builtin {
		// A layer may well deny a place that the built-in rule allows.
		return l, nil
	}
	return l, cmp.Or(l.checkSwallowed("allow", l.allow, g), l.checkSwallowed("approve", l.approve, g))
}

// restrict looks a value up in the lists that object to it.
func (l *lists[P]) restrict(r *Rule, match matcher[P]) (outcome, bool) {
	o := outcome{effect: Deny, key: "deny", entry: l.deny.find(match, false)}
	if o.entry == "" {
		o = outcome{effect: Ask, key: "ask", entry: l.ask.find(match, false)}
	}
	if o.entry == "" || r.AllowExcepts() && l.allow.find(match, true) != "" {
		return outcome{}, false
	}
	o.problem = matchesEntry(o.key, o.entry)
	return o, true
}

func matchesEntry(key, entry string) string {
	return fmt.Sprintf(`matches the %s entry "%s"`, key, entry)
}

// lookup returns the strictest list's answer to a value.
func (l *lists[P]) lookup(r *Rule, match matcher[P]) outcome {
	if o, ok := l.restrict(r, match); ok {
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
