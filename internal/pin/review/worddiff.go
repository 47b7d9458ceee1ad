package review

import (
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"hookpin/internal/show"
)

const (
	// Of a long unchanged passage, only contextWords words are shown next to each change.
	contextWords       = 12
	contextTokens      = 2 * contextWords // a word and the space after it are two tokens
	maxUnchangedTokens = 3 * contextTokens

	// Two changes are shown as one if the text between them is within both limits.
	maxGapTokens = 5
	maxGapBytes  = 12
)

// wordDiff shows how one escaped text became another, with [-removed-] and {+added+} words.
func wordDiff(beforeText, afterText string) []span {
	before := tokenize(beforeText)
	after := tokenize(afterText)
	diffs := mergeNearby(lcs.DiffLines(before, after), before)

	var spans []span
	done := 0 // how many tokens of before have been shown
	for i, d := range diffs {
		// A change can end in the same token on both sides, such as a space that mergeNearby took into it.
		isReplacement := d.End > d.Start && d.ReplEnd > d.ReplStart
		if isReplacement && before[d.End-1] == after[d.ReplEnd-1] {
			d.End--
			d.ReplEnd--
		}
		spans = append(spans, unchangedSpan(before[done:d.Start], keep{head: i > 0, tail: true}))
		if removed := strings.Join(before[d.Start:d.End], ""); removed != "" {
			spans = append(spans, span{"[-" + escapeMarks(removed) + "-]", show.Red})
		}
		if added := strings.Join(after[d.ReplStart:d.ReplEnd], ""); added != "" {
			spans = append(spans, span{"{+" + escapeMarks(added) + "+}", show.Green})
		}
		done = d.End
	}
	return append(spans, unchangedSpan(before[done:], keep{head: true, tail: len(diffs) == 0}))
}

// tokenize cuts s into words, runs of white space, and the punctuation that ends a word.
func tokenize(s string) []string {
	var tokens []string
	for s != "" {
		token := firstToken(s)
		tokens = append(tokens, token)
		s = s[len(token):]
	}
	return tokens
}

func firstToken(s string) string {
	leadingSpace := len(s) - len(strings.TrimLeftFunc(s, unicode.IsSpace))
	if leadingSpace > 0 {
		return s[:leadingSpace]
	}
	word := s
	if end := strings.IndexFunc(s, unicode.IsSpace); end >= 0 {
		word = s[:end]
	}
	if bare := strings.TrimRight(word, ".,;:"); bare != "" {
		return bare
	}
	return word // It is all punctuation.
}

// mergeNearby makes one change of those that only a word or so keeps apart,
// since a rewritten sentence is easier to read whole than word by word.
func mergeNearby(diffs []lcs.Diff, before []string) []lcs.Diff {
	if len(diffs) == 0 {
		return nil
	}
	merged := []lcs.Diff{diffs[0]}
	for _, d := range diffs[1:] {
		last := &merged[len(merged)-1]
		gap := before[last.End:d.Start]
		if len(gap) <= maxGapTokens && len(strings.Join(gap, "")) <= maxGapBytes {
			last.End = d.End
			last.ReplEnd = d.ReplEnd
		} else {
			merged = append(merged, d)
		}
	}
	return merged
}

// keep says which ends of a long unchanged passage are shown.
type keep struct{ head, tail bool }

// unchangedSpan returns an unchanged passage. A long one is cut down to an ellipsis and the ends to keep.
func unchangedSpan(tokens []string, ends keep) span {
	if len(tokens) <= maxUnchangedTokens {
		return span{text: escapeMarks(strings.Join(tokens, ""))}
	}
	shown := "…"
	if ends.head {
		head := strings.Join(tokens[:contextTokens], "")
		shown = strings.TrimRightFunc(head, unicode.IsSpace) + " " + shown
	}
	if ends.tail {
		tail := strings.Join(tokens[len(tokens)-contextTokens:], "")
		shown += " " + strings.TrimLeftFunc(tail, unicode.IsSpace)
	}
	return span{text: escapeMarks(shown)}
}

// escapeMarks puts a backslash into each mark that the text itself holds.
// Otherwise a server could write [- and -] around new words to pass them off as removed ones.
func escapeMarks(s string) string {
	for _, mark := range []string{"[-", "-]", "{+", "+}"} {
		s = strings.ReplaceAll(s, mark, mark[:1]+`\`+mark[1:])
	}
	return s
}
