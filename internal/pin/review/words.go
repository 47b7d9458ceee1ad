package review

import (
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"hookpin/internal/show"
)

// contextWords is how many unchanged words are shown on each side of a change.
const contextWords = 12

// wordDiff shows how one escaped text became another, with [-removed-] and {+added+} words.
func wordDiff(before, after string) []span {
	a, b := tokens(before), tokens(after)
	var spans []span
	done := 0
	for _, d := range join(lcs.DiffLines(a, b), a) {
		if d.End > d.Start && d.ReplEnd > d.ReplStart && a[d.End-1] == b[d.ReplEnd-1] {
			d.End, d.ReplEnd = d.End-1, d.ReplEnd-1 // a space that join took along
		}
		spans = append(spans, span{text: unmark(elide(a[done:d.Start], len(spans) > 0, true))})
		if removed := strings.Join(a[d.Start:d.End], ""); removed != "" {
			spans = append(spans, span{"[-" + unmark(removed) + "-]", show.Red})
		}
		if added := strings.Join(b[d.ReplStart:d.ReplEnd], ""); added != "" {
			spans = append(spans, span{"{+" + unmark(added) + "+}", show.Green})
		}
		done = d.End
	}
	return append(spans, span{text: unmark(elide(a[done:], true, len(spans) == 0))})
}

// tokens cuts s into words, runs of white space, and the punctuation that ends a word.
func tokens(s string) []string {
	var all []string
	for s != "" {
		n := len(s) - len(strings.TrimLeftFunc(s, unicode.IsSpace))
		if n == 0 {
			if n = strings.IndexFunc(s, unicode.IsSpace); n < 0 {
				n = len(s)
			}
			if bare := len(strings.TrimRight(s[:n], ".,;:")); bare > 0 {
				n = bare
			}
		}
		all, s = append(all, s[:n]), s[n:]
	}
	return all
}

// join makes one change of those that only a word or so keeps apart: a
// rewritten sentence reads better whole than as a patchwork.
func join(diffs []lcs.Diff, a []string) []lcs.Diff {
	var joined []lcs.Diff
	for _, d := range diffs {
		if n := len(joined); n > 0 && d.Start-joined[n-1].End <= 5 && len(strings.Join(a[joined[n-1].End:d.Start], "")) <= 12 {
			joined[n-1].End, joined[n-1].ReplEnd = d.End, d.ReplEnd
		} else {
			joined = append(joined, d)
		}
	}
	return joined
}

// elide keeps the head of unchanged tokens, their tail or both.
func elide(same []string, head, tail bool) string {
	const keep = 2 * contextWords // a word and a space
	if len(same) <= 3*keep {
		return strings.Join(same, "")
	}
	shown := "…"
	if head {
		shown = strings.TrimRightFunc(strings.Join(same[:keep], ""), unicode.IsSpace) + " …"
	}
	if tail {
		shown += " " + strings.TrimLeftFunc(strings.Join(same[len(same)-keep:], ""), unicode.IsSpace)
	}
	return shown
}

// unmark keeps a server from passing added words off as removed ones.
func unmark(s string) string {
	for _, mark := range []string{"[-", "-]", "{+", "+}"} {
		s = strings.ReplaceAll(s, mark, mark[:1]+`\`+mark[1:])
	}
	return s
}
