// Package glob matches globs, on gobwas/glob, in time that no pattern or input
// can blow up. The library backtracks over braces, stars and separators, so it
// is given only what stands between them.
//
// "*" is any text, "?" one character, "[a-z]" and "[!a]" a class, "{a,b}"
// alternatives. A pattern always matches its own spelling, so that "[id]" can
// name the folder "[id]".
package glob

import (
	"errors"
	"fmt"
	"strings"
)

// maxAlternatives bounds what the braces of one pattern expand to.
const maxAlternatives = 256

// A Pattern is a compiled glob.
type Pattern struct {
	source string
	star   int    // where the only wildcard, a "*", is; -1 if there is none
	forms  []form // one for each alternative of any other pattern
}

func isSpecial(c byte) bool {
	return c == '*' || c == '?' || c == '[' || c == '{' || c == '}' || c == '\\'
}

// Ends returns the plain text before a pattern's first special character, and after its last.
func Ends(source string) (prefix, suffix string) {
	first := 0
	for first < len(source) && !isSpecial(source[first]) {
		first++
	}
	if first == len(source) {
		return source, source
	}
	last := len(source)
	for !isSpecial(source[last-1]) && source[last-1] != ']' {
		last--
	}
	return source[:first], source[last:]
}

// Compile parses a glob. Plain names and single stars, which are most of any
// policy, cost no allocation.
func Compile(source string) (Pattern, error) {
	prefix, suffix := Ends(source)
	switch {
	case len(prefix) == len(source):
		return Pattern{source: source, star: -1}, nil
	case len(prefix)+1+len(suffix) == len(source) && source[len(prefix)] == '*':
		return Pattern{source: source, star: len(prefix)}, nil
	}
	alternatives, err := Alternatives(source)
	if err != nil {
		return Pattern{}, err
	}
	p := Pattern{source: source, forms: make([]form, len(alternatives))}
	for i, alternative := range alternatives {
		if p.forms[i], err = compileForm(alternative); err != nil {
			return Pattern{}, err
		}
	}
	return p, nil
}

// Alternatives returns the patterns that the braces in source stand for.
func Alternatives(source string) ([]string, error) {
	var done []string
	for todo := []string{source}; len(todo) > 0; {
		s := todo[0]
		cuts, err := firstGroup(s)
		if err != nil {
			return nil, err
		}
		if todo = todo[1:]; cuts == nil {
			done = append(done, s)
		}
		for i := 1; i < len(cuts); i++ {
			todo = append(todo, s[:cuts[0]]+s[cuts[i-1]+1:cuts[i]]+s[cuts[len(cuts)-1]+1:])
			if len(done)+len(todo) > maxAlternatives {
				return nil, fmt.Errorf("its braces stand for more than %d patterns", maxAlternatives)
			}
		}
	}
	return done, nil
}

// firstGroup returns where the first brace group opens, has its commas and closes.
func firstGroup(s string) (cuts []int, err error) {
	depth, inClass := 0, false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '{':
			if depth++; depth == 1 {
				cuts = append(cuts, i)
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 0:
			if depth--; depth > 0 {
				continue
			}
			if len(cuts) == 1 {
				return nil, fmt.Errorf("%.40s has no comma, and is no placeholder", s[cuts[0]:i+1])
			}
			return append(cuts, i), nil
		}
	}
	if depth > 0 {
		return nil, errors.New("a { is not closed")
	}
	return nil, nil
}

func (p *Pattern) String() string { return p.source }

// Match reports whether the whole of s matches.
func (p *Pattern) Match(s string) bool {
	if p.forms == nil && p.star >= 0 {
		return len(s) >= len(p.source)-1 && strings.HasPrefix(s, p.source[:p.star]) && strings.HasSuffix(s, p.source[p.star+1:])
	}
	for _, f := range p.forms {
		if f.match(s) {
			return true
		}
	}
	return s == p.source
}

// Covers reports whether p surely matches all that q matches.
func (p *Pattern) Covers(q *Pattern) bool {
	if plain := q.forms == nil && q.star < 0; plain || p.source == q.source {
		return p.Match(q.source)
	}
	// Only a star is sure to match whatever a wildcard of q stands for.
	return !strings.ContainsAny(p.source, `?[]{},\`) && p.Match(q.source)
}

// Exactly returns the pattern that matches s alone, whatever characters it holds.
func Exactly(s string) Pattern { return Pattern{source: s, star: -1} }
