package policy

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/weburl"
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
		for _, d := range index.candidates(a.text) {
			if deny := &l.deny.entries[d]; g.covers(&deny.pattern, &a.pattern) && first(l.deny.exceptions, 0, overlaps, true) == nil {
				return &keyError{
					key, a.text, fmt.Sprintf("the deny entry %q swallows the %s entry %q, since deny always wins", deny.text, key, a.text),
					fmt.Sprintf("add the exception %q to deny, or remove one of the two", "!"+a.text),
				}
			}
		}
	}
	return nil
}

// An endIndex files entries under the plain text that they start with, or else
// end with, so that long lists need not be compared pair by pair.
type endIndex struct{ byStart, byEnd buckets }

type buckets struct {
	entries map[string][]int
	lengths []int // of the keys
}

// maxBucket keeps the check linear where many entries have no plain end; it then misses some.
const maxBucket = 100

func (b *buckets) add(key string, entry int) {
	if len(b.entries[key]) == maxBucket {
		return
	}
	b.entries[key] = append(b.entries[key], entry)
	if !slices.Contains(b.lengths, len(key)) {
		b.lengths = append(b.lengths, len(key))
	}
}

// plainForm drops what two spellings of one entry may differ in.
func plainForm(text string) string {
	_, text = weburl.SplitScheme(text)
	return strings.ToLower(strings.TrimLeft(text, "./"))
}

func indexEnds[P any](entries []entry[P]) endIndex {
	index := endIndex{buckets{entries: map[string][]int{}}, buckets{entries: map[string][]int{}}}
	for i := range entries {
		if start, end := glob.Ends(plainForm(entries[i].text)); start != "" {
			index.byStart.add(strings.TrimSuffix(start, "/"), i)
		} else {
			index.byEnd.add(strings.TrimPrefix(end, "/"), i)
		}
	}
	return index
}

// candidates returns the entries that could cover text, or a folder or host in it.
func (index endIndex) candidates(text string) (found []int) {
	text = plainForm(text)
	for _, n := range index.byStart.lengths {
		if n <= len(text) {
			found = append(found, index.byStart.entries[text[:n]]...)
		}
	}
	for _, n := range index.byEnd.lengths {
		for end := len(text); end >= n; end = strings.LastIndexAny(text[:end], "/:") {
			found = append(found, index.byEnd.entries[text[end-n:end]]...)
		}
	}
	return found
}
