// Package glob is hookpin's one dialect of globs, for tool names, hosts, values and paths.
//
// "*" is any text, "?" one character, "[a-z]" and "[abc]" a class, "[!a]" and "[^a]" its opposite, and "{a,b}"
// alternatives. A pattern always matches its own spelling, so that "[id]" can name the folder "[id]".
//
// gobwas/glob does the matching. This package keeps three things from it, because each can make it very slow:
//
//   - Braces are expanded beforehand, up to a limit (braces.go).
//   - A path is matched one segment at a time, with "**" for any number of segments (path.go).
//   - A long text is matched against one piece of the pattern at a time (long.go).
//
// Nothing is given up at a bound: too many alternatives are an error, and every match runs to its answer.
package glob

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gobwas/glob"
)

// A Pattern is a compiled glob. It is safe for concurrent use.
type Pattern struct {
	source         string
	prefix, suffix string // see Ends

	// alternatives compiles the pattern on its first call. It is nil for a pattern without wildcards.
	alternatives func() ([]alternative, error)
}

// An alternative is a glob without braces.
type alternative struct {
	whole  *glob.Pattern
	pieces func() []piece // for long texts; split on the first call
}

// Compile parses a glob.
//
// The hook compiles every entry of a policy on every call, and a call comes near few of them. So a pattern that
// cannot be malformed goes to the library only once a text has its prefix and suffix, and one without wildcards
// never does. For 1,000 entries that takes 0.07 ms and 65 KB in place of 0.5 ms and 480 KB (BenchmarkHookCall).
func Compile(source string) (Pattern, error) {
	prefix, suffix := Ends(source)
	if prefix == source {
		return Exactly(source), nil
	}
	alternatives := sync.OnceValues(func() ([]alternative, error) { return compileAlternatives(source) })
	mayBeMalformed := strings.ContainsAny(source, `[{\`) || !utf8.ValidString(source)
	if mayBeMalformed {
		if _, err := alternatives(); err != nil {
			return Pattern{}, err
		}
	}
	return Pattern{source: source, prefix: prefix, suffix: suffix, alternatives: alternatives}, nil
}

// Exactly returns the pattern that matches s alone, whatever characters it holds.
func Exactly(s string) Pattern { return Pattern{source: s} }

func compileAlternatives(source string) ([]alternative, error) {
	sources, err := Alternatives(source)
	if err != nil {
		return nil, err
	}
	alternatives := make([]alternative, len(sources))
	for i, source := range sources {
		whole, err := glob.Compile(negateWithBang(source))
		if malformed, ok := errors.AsType[*glob.SyntaxError](err); ok {
			const advice = "a class is one range, such as [a-z], or a set, such as [abc]"
			return nil, fmt.Errorf("%s (%s)", malformed.Reason, advice)
		}
		if err != nil {
			return nil, err
		}
		pieces := sync.OnceValue(func() []piece { return splitAtStars(whole.String()) })
		alternatives[i] = alternative{whole: whole, pieces: pieces}
	}
	return alternatives, nil
}

// negateWithBang respells each class "[^a]" as "[!a]", since the library would take the "^" for a member.
// A "[" that is escaped, or that is inside a class, opens none.
func negateWithBang(source string) string {
	respelled := []byte(source)
	for i := 0; i < len(source); i++ {
		switch source[i] {
		case '\\':
			i++
		case '[':
			if strings.HasPrefix(source[i:], "[^") {
				respelled[i+1] = '!'
			}
			i += classLength(source[i:]) - 1
		}
	}
	return string(respelled)
}

// String returns the pattern as it was written.
func (p *Pattern) String() string { return p.source }

func (p *Pattern) hasWildcards() bool { return p.alternatives != nil }

// Match reports whether the whole of s matches.
func (p *Pattern) Match(s string) bool {
	if s == p.source {
		return true
	}
	if !p.hasWildcards() || !strings.HasPrefix(s, p.prefix) || !strings.HasSuffix(s, p.suffix) {
		return false
	}
	alternatives, err := p.alternatives()
	if err != nil {
		// Compile has checked all that can be malformed. Answering "no match" could let a call through.
		panic(err)
	}
	for _, alternative := range alternatives {
		if alternative.match(s) {
			return true
		}
	}
	return false
}

func (a alternative) match(s string) bool {
	if len(s) > longText {
		return matchPieces(a.pieces(), s)
	}
	return a.whole.Match(s)
}

// Covers reports whether p surely matches all that q matches.
func (p *Pattern) Covers(q *Pattern) bool {
	if !q.hasWildcards() || p.source == q.source {
		return p.Match(q.source)
	}
	// Only a star is sure to match whatever a wildcard of q stands for.
	hasOnlyStars := !strings.ContainsAny(p.source, `?[]{},\`)
	return hasOnlyStars && p.Match(q.source)
}

// Ends returns the plain text before a pattern's first special character, and after its last.
// Every text that matches starts and ends with them.
func Ends(source string) (prefix, suffix string) {
	const special = `*?[{}\`
	first := strings.IndexAny(source, special)
	if first < 0 {
		return source, source
	}
	last := strings.LastIndexAny(source, special+"]")
	return source[:first], source[last+1:]
}

// Specials are the characters that start a wildcard.
const Specials = "*?[{"

// Escape returns a glob that matches only s.
func Escape(s string) string { return InClasses(s, Specials) }

// InClasses puts each of the special characters in a class of its own, as in [*]. A backslash
// would not do, since a path rule takes it for a slash.
func InClasses(s, specials string) string {
	var b strings.Builder
	for _, r := range s {
		if strings.ContainsRune(specials, r) {
			b.WriteString("[" + string(r) + "]")
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
