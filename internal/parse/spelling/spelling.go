// Package spelling splits names into words, and compares words by how they are written.
package spelling

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"hookpin/internal/show"
)

// HasPrefix reports whether s starts with one of the prefixes.
func HasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// HasSuffix reports whether s ends with one of the suffixes.
func HasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// Contains reports whether s holds one of the parts.
func Contains(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// Before returns s up to the first of the characters in stops, or all of s if it has none.
func Before(s, stops string) string {
	if i := strings.IndexAny(s, stops); i >= 0 {
		return s[:i]
	}
	return s
}

// ClosingQuote returns the index of the quote that closes s[0], or -1. A backslash escapes the byte after it.
func ClosingQuote(s string) int {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case s[0]:
			return i
		case '\\':
			i++
		}
	}
	return -1
}

// longestCompared bounds the work of Nearest, in bytes.
const longestCompared = 200

// Nearest returns the option that word is most likely a misspelling of.
// Two letters may be wrong, or one in three of a longer word.
func Nearest(word string, options []string) (string, bool) {
	word = strings.ToLower(show.Clip(word, longestCompared))
	best := ""
	mostEdits := max(2, len(word)/3)
	for _, option := range options {
		if edits := levenshtein.ComputeDistance(word, strings.ToLower(option)); edits <= mostEdits {
			best = option
			mostEdits = edits - 1 // only a nearer option replaces this one
		}
	}
	return best, best != ""
}
