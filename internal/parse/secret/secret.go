// Package secret finds credentials in text: tokens in the formats of known
// providers, private keys, and the live secrets of an environment.
//
// It guards against accidents and plain instructions. It does not find a secret
// that has been split up, encrypted or put in an encoding that Live does not list.
// Every search takes time in proportion to the text.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// A Match is the place of one secret in a string, in bytes.
type Match struct {
	Start, End int
	Name       string // such as "GitHub token", or the name of a live secret's variable
	Live       bool   // it is a value from the environment, and not only in a known format
}

// A notice is the name of a match between these.
const (
	maskOpen  = "[masked by hookpin: "
	maskClose = "]"
)

// Mask returns s with a notice in place of each match. Matches may overlap and come in any order.
func Mask(s string, matches []Match) string {
	return Replace(s, matches, func(m Match) string { return maskOpen + m.Name + maskClose })
}

// Replace returns s with mark(m) in place of each match m. Matches may come in any order.
// Those that overlap get one mark, that of the first.
func Replace(s string, matches []Match, mark func(Match) string) string {
	if len(matches) == 0 {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	done := 0
	for _, m := range merge(slices.Clone(matches)) {
		b.WriteString(s[done:m.Start])
		b.WriteString(mark(m))
		done = m.End
	}
	b.WriteString(s[done:])
	return b.String()
}

// Masks returns the notices of Mask that s holds.
func Masks(s string) []string {
	var masks []string
	for {
		_, rest, ok := strings.Cut(s, maskOpen)
		// A notice is closed before its line ends or another bracket opens.
		end := strings.IndexAny(rest, "[\n"+maskClose)
		if !ok || end < 0 {
			return masks
		}
		if strings.HasPrefix(rest[end:], maskClose) {
			masks = append(masks, maskOpen+rest[:end]+maskClose)
		}
		s = rest[end:]
	}
}

// merge sorts matches and joins those that overlap.
func merge(matches []Match) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	merged := matches[:0]
	for _, m := range matches {
		last := len(merged) - 1
		if last >= 0 && m.Start < merged[last].End {
			merged[last].End = max(merged[last].End, m.End)
		} else {
			merged = append(merged, m)
		}
	}
	return merged
}
