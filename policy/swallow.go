package policy

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/weburl"
)

// checkSwallowed refuses an allow or approve entry that a deny entry leaves nothing of.
func checkSwallowed[P any](t *tableLists[P], g grammar[P]) error {
	deny := t[denyList]
	permitted := len(t[allowList].entries) + len(t[approveList].entries)
	if len(deny.entries) == 0 || permitted == 0 {
		return nil
	}
	index := indexByEnds(deny.entries)
	for _, key := range []listKey{allowList, approveList} {
		for i := range t[key].entries {
			e := &t[key].entries[i]
			overlaps := func(p *P, _ aim) bool { return g.covers(p, &e.pattern) || g.covers(&e.pattern, p) }
			for _, candidate := range index.candidates(e.text) {
				denied := &deny.entries[candidate]
				if g.covers(&denied.pattern, &e.pattern) && !deny.excepts(overlaps, toStop) {
					return swallowed(key.String(), e.text, denied.text)
				}
			}
		}
	}
	return nil
}

func swallowed(key, entry, denied string) error {
	return &keyError{
		key:     key,
		entry:   entry,
		message: fmt.Sprintf("the deny entry %q swallows the %s entry %q, since deny always wins", denied, key, entry),
		hint:    fmt.Sprintf("add the exception %q to deny, or remove one of the two", "!"+entry),
	}
}

// An endIndex files deny entries under the plain text that they start with, or else end with.
// Every call checks its policy: for 500 paths in each list this takes 0.13 ms, and comparing all pairs 22 ms.
type endIndex struct{ byStart, byEnd buckets }

type buckets struct {
	entries map[string][]int
	lengths []int // of the keys
}

// maxBucket keeps the check linear where many entries have the same plain end, or none.
// A swallowed entry may then go unreported. It is denied all the same.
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

func indexByEnds[P any](entries []entry[P]) endIndex {
	index := endIndex{buckets{entries: map[string][]int{}}, buckets{entries: map[string][]int{}}}
	for i := range entries {
		start, end := glob.Ends(plainForm(entries[i].text))
		if start != "" {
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
		// Try the end of the text, and then the end of each folder or host in it.
		for end := len(text); end >= n; end = strings.LastIndexAny(text[:end], "/:") {
			found = append(found, index.byEnd.entries[text[end-n:end]]...)
		}
	}
	return found
}
