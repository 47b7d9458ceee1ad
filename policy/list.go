package policy

import (
	"strings"

	"hookpin/internal/parse/glob"
)

// An entry is one item of a list, as written and as a pattern of the rule's kind.
type entry[P any] struct {
	text    string
	pattern P
}

// A list is what one table has under one key. It matches what one of its
// entries matches and none of its exceptions, which start with "!", does.
type list[P any] struct{ entries, exceptions []entry[P] }

// A matcher compares one value with a pattern.
type matcher[P any] func(p *P, aim aim) bool

// An aim is what a match would do to a value. Where a kind cannot be sure of a
// match, it answers yes if that would stop the value, and no if it would let it pass.
type aim bool

const (
	toStop aim = false
	toPass aim = true
)

func compileList[P any](key string, texts []string, parse func(string) (P, error)) (list[P], error) {
	l := list[P]{entries: make([]entry[P], 0, len(texts))}
	for _, text := range texts {
		source, isException := strings.CutPrefix(text, "!")
		pattern, err := parse(strings.TrimSpace(source))
		switch {
		case err != nil:
			return l, badEntry(key, text, err)
		case isException:
			l.exceptions = append(l.exceptions, entry[P]{text, pattern})
		default:
			l.entries = append(l.entries, entry[P]{text, pattern})
		}
	}
	return l, nil
}

// firstMatch returns the first of entries that matches, as it is written, or nothing.
func firstMatch[P any](entries []entry[P], match matcher[P], aim aim) string {
	for i := range entries {
		if match(&entries[i].pattern, aim) {
			return entries[i].text
		}
	}
	return ""
}

// excepts reports whether one of the exceptions matches. An exception does the opposite of its list.
func (l list[P]) excepts(match matcher[P], aim aim) bool {
	return firstMatch(l.exceptions, match, !aim) != ""
}

// find returns the entry by which the list matches, or nothing.
func (l list[P]) find(match matcher[P], aim aim) string {
	found := firstMatch(l.entries, match, aim)
	if found == "" || l.excepts(match, aim) {
		return ""
	}
	return found
}

func hasName(l list[glob.Pattern], name string) bool {
	return l.find(func(p *glob.Pattern, _ aim) bool { return p.Match(name) }, toStop) != ""
}
