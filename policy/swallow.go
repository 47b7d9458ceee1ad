package policy

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"hookpin/internal/wild"
)

// checkSwallowed refuses an entry of permitted that a deny entry leaves nothing of.
func (l *lists[P]) checkSwallowed(key string, permitted list[P], g grammar[P]) error {
	if len(l.deny.entries) == 0 || len(permitted.entries) == 0 {
		return nil
	}
	index := indexEnds(l.deny.entries)
	for i := range permitted.entries {
		a := &permitted.entries[i]
		overlaps := func(p *P, _ bool) bool { return g.covers(p, &a.pattern) || g.covers(&a.pattern, p) }
		for d := range index.candidates(a.text) {
			if deny := &l.deny.entries[d]; g.covers(&deny.pattern, &a.pattern) && first(l.deny.exceptions, overlaps, true) == "" {
				return &keyError{
					key, a.text, fmt.Sprintf("the deny entry %q swallows the %s entry %q, since deny always wins", deny.text, key, a.text),
					fmt.Sprintf("add the exception %q to deny, or remove one of the two", "!"+a.text),
				}
			}
		}
	}
	return nil
}

// An endIndex files entries under the plain text that they start or end with,
// so that long lists need not be compared pair by pair.
type endIndex [2]struct {
	entries map[string][]int
	lengths []int
}

func plainForm(text string) string {
	if _, rest, ok := strings.Cut(text, "://"); ok {
		text = rest
	}
	return strings.ToLower(strings.TrimPrefix(text, "./"))
}

func indexEnds[P any](entries []entry[P]) *endIndex {
	index := &endIndex{{entries: map[string][]int{}}, {entries: map[string][]int{}}}
	for i := range entries {
		end, suffix := wild.Ends(plainForm(entries[i].text))
		side := &index[0]
		if end = strings.TrimSuffix(end, "/"); end == "" {
			side, end = &index[1], suffix
		}
		side.entries[end] = append(side.entries[end], i)
		if !slices.Contains(side.lengths, len(end)) {
			side.lengths = append(side.lengths, len(end))
		}
	}
	return index
}

// candidates yields the entries that could cover text.
func (index *endIndex) candidates(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		text := plainForm(text)
		for side := range index {
			for _, n := range index[side].lengths {
				if n > len(text) {
					continue
				}
				for _, i := range index[side].entries[[2]string{text[:n], text[len(text)-n:]}[side]] {
					if !yield(i) {
						return
					}
				}
			}
		}
	}
}
