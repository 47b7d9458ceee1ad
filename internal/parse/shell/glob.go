package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// Globs here are in bash's dialect, with its extended forms such as @(a|b). They
// serve for file names, for case and ${x%…}, and for the words of a command rule.

// maxGlobBytes is the longest glob that is compiled.
const maxGlobBytes = 1024

// globSpecials are the characters that do not stand for themselves in a glob.
const globSpecials = `*?[(\`

func hasWildcard(s string) bool { return strings.ContainsAny(s, "*?[(") }

// quoteGlob returns a glob that matches only s.
func quoteGlob(s string) string {
	if !strings.ContainsAny(s, globSpecials) {
		return s
	}
	var b strings.Builder
	for i := range len(s) {
		if strings.IndexByte(globSpecials, s[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

// The modes of compileGlob.
const (
	matchAnyPart = pattern.ExtendedOperators
	matchWhole   = pattern.ExtendedOperators | pattern.EntireString
)

// compileGlob returns glob as a regexp, which matches in linear time. It returns
// nil if glob is malformed or too long.
func compileGlob(glob string, mode pattern.Mode) *regexp.Regexp {
	if len(glob) > maxGlobBytes {
		return nil
	}
	expr, err := pattern.Regexp(glob, mode)
	if err != nil {
		return nil
	}
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil
	}
	return re
}

// globMatcher returns a test for glob. A malformed glob matches only itself.
func globMatcher(glob string) func(string) bool {
	isSame := func(s string) bool { return s == glob }
	if !strings.ContainsAny(glob, globSpecials) {
		return isSame
	}
	// Most globs have one star and no other wildcard. Without a regexp, the analysis
	// of `cat *.go` takes 66,000 instructions and not 92,000.
	if prefix, suffix, _ := strings.Cut(glob, "*"); !strings.ContainsAny(prefix+suffix, globSpecials) {
		return func(s string) bool {
			rest, ok := strings.CutPrefix(s, prefix)
			return ok && strings.HasSuffix(rest, suffix)
		}
	}
	// A regexp cannot say !(a|b), so match @(a|b) and negate the answer.
	if rest, ok := strings.CutPrefix(glob, "!("); ok {
		if re := compileGlob("@("+rest, matchWhole); re != nil {
			return func(s string) bool { return !re.MatchString(s) }
		}
	}
	if re := compileGlob(glob, matchWhole); re != nil {
		return re.MatchString
	}
	return isSame
}

// matches reports whether glob matches all of s.
func (a *analyzer) matches(glob, s string) bool {
	match := a.matchers[glob]
	if match == nil {
		a.spend(compileSteps)
		match = globMatcher(glob)
		a.matchers[glob] = match
	}
	if !a.spend(len(s) / matchedBytesPerStep) {
		return false
	}
	return match(s)
}
