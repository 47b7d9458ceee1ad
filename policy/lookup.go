package policy

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"hookpin/internal/footprint"
)

// A listKey is one of the four lists that a table may have.
type listKey uint8

const (
	allowList listKey = iota
	approveList
	askList
	denyList
)

func (k listKey) String() string { return [...]string{"allow", "approve", "ask", "deny"}[k] }

// tableLists are the lists of one table, by listKey.
type tableLists[P any] [denyList + 1]list[P]

// lists are the lists of one rule, in which it looks values up.
type lists[P any] struct {
	tables       []tableLists[P]        // the rule's own table, then those that add to it
	onFirstUse   func() []tableLists[P] // if set, it stands for tables; see allTables
	allowExcepts bool                   // see Rule.AllowExcepts
	unlisted     Effect                 // for a value that no list matches
	unknown      Effect                 // for one that only the running script will know
}

// A grammar is how one kind reads its entries.
type grammar[P any] struct {
	parse  func(string) (P, error)
	covers func(p, q *P) bool // p matches all that q does
}

func compileLists[P any](r *Rule, g grammar[P]) (*lists[P], error) {
	l := &lists[P]{allowExcepts: r.AllowExcepts(), unlisted: r.unlistedEffect()}
	l.unknown = cmp.Or(r.Unknown, l.unlisted)
	if r.Builtin && len(r.written()) == 1 {
		// No policy has a hand in these lists, so a fault need not be found now, and a call consults few of them.
		// Compiling them on first use saves an MCP call 1.7 of 8.4 million instructions.
		l.onFirstUse = sync.OnceValue(func() []tableLists[P] { return builtinTables(r, g) })
		return l, nil
	}
	var err error
	l.tables, err = compileTables(r, g)
	return l, err
}

func (l *lists[P]) allTables() []tableLists[P] {
	if l.onFirstUse != nil {
		return l.onFirstUse()
	}
	return l.tables
}

func builtinTables[P any](r *Rule, g grammar[P]) []tableLists[P] {
	tables, err := compileTables(r, g)
	if err != nil {
		panic(err) // TestBuiltinRulesFollowFromTheirKeys reads the same text as a person's policy
	}
	return tables
}

func compileTables[P any](r *Rule, g grammar[P]) (tables []tableLists[P], err error) {
	for _, written := range r.written() {
		var t tableLists[P]
		for key, texts := range [...][]string{written.Allow, written.Approve, written.Ask, written.Deny} {
			t[key], err = compileList(listKey(key).String(), texts, g.parse)
			if err != nil {
				return nil, err
			}
		}
		tables = append(tables, t)
	}
	if len(tables) > 1 {
		return tables, nil // a later table may well deny a place that an earlier one allows
	}
	return tables, checkSwallowed(&tables[0], g)
}

// find returns the entry by which one of the rule's lists matches, or nothing.
//
// A table's exceptions cancel what it and the tables before it match, but not
// what a later one adds. So a built-in exception cannot undo a person's entry.
func (l *lists[P]) find(key listKey, match matcher[P], aim aim) (found string) {
	tables := l.allTables()
	for i := range tables {
		t := &tables[i]
		if found == "" {
			found = firstMatch(t[key].entries, match, aim)
		}
		if found == "" {
			continue
		}
		isDenyOrAsk := aim == toStop
		exceptedByAllow := isDenyOrAsk && l.allowExcepts && l.isAllowedBy(t, match)
		if exceptedByAllow || t[key].excepts(match, aim) {
			found = ""
		}
	}
	return found
}

// isAllowedBy reports whether a table's allow list has the value, and no table's exception to allow takes that back.
func (l *lists[P]) isAllowedBy(t *tableLists[P], match matcher[P]) bool {
	if firstMatch(t[allowList].entries, match, toPass) == "" {
		return false
	}
	takesBack := func(other tableLists[P]) bool { return other[allowList].excepts(match, toPass) }
	return !slices.ContainsFunc(l.allTables(), takesBack)
}

// objection looks a value up in deny and ask.
func (l *lists[P]) objection(match matcher[P]) (Verdict, bool) {
	if found := l.find(denyList, match, toStop); found != "" {
		return Verdict{Effect: Deny, Key: "deny", Entry: found, Problem: matchesEntry("deny", found)}, true
	}
	if found := l.find(askList, match, toStop); found != "" {
		return Verdict{Effect: Ask, Key: "ask", Entry: found, Problem: matchesEntry("ask", found)}, true
	}
	return Verdict{}, false
}

func matchesEntry(key, entry string) string {
	return fmt.Sprintf(`matches the %s entry "%s"`, key, entry)
}

// lookUp returns the strictest list's answer to a value.
func (l *lists[P]) lookUp(match matcher[P]) Verdict {
	if v, objects := l.objection(match); objects {
		return v
	}
	if found := l.find(approveList, match, toPass); found != "" {
		return Verdict{Effect: Approve, Key: "approve", Entry: found}
	}
	if found := l.find(allowList, match, toPass); found != "" {
		return Verdict{Effect: Allow, Key: "allow", Entry: found}
	}
	return Verdict{Effect: l.unlisted, Key: keyUnlisted, Problem: "is not on the allow list"}
}

// unknownValue is the answer to an operand whose value only the running script will know.
func (l *lists[P]) unknownValue() Verdict {
	if l.unknown != l.unlisted {
		return Verdict{Effect: l.unknown, Key: "unknown", Problem: footprint.NotKnown}
	}
	const problem = footprint.NotKnown + ", so it is not on the allow list"
	return Verdict{Effect: l.unlisted, Key: keyUnlisted, Problem: problem}
}

// unreadableValue is the answer to a value that is not of the rule's kind: the strictest that the rule gives.
func (l *lists[P]) unreadableValue(why string) Verdict {
	v := Verdict{Effect: l.unlisted, Problem: "cannot be read: " + why}
	switch {
	case l.hasEntries(denyList):
		v.Effect = Deny
	case l.hasEntries(askList):
		v.Effect = max(v.Effect, Ask)
	}
	return v
}

func (l *lists[P]) hasEntries(key listKey) bool {
	return slices.ContainsFunc(l.allTables(), func(t tableLists[P]) bool { return len(t[key].entries) > 0 })
}
