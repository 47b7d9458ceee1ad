package review

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/pin"
)

// A group is what goes under one heading: edits, and the items that all of them were made to.
// So a sentence that was added to forty tools is read once.
type group struct {
	changes pin.Drift
	edits   []edit
}

// groupDrift sorts a drift into what the model reads, with the weightiest first, and the rest.
// It leaves out removed tools and prompts, of which only the names are shown.
func groupDrift(drift pin.Drift) (read, unread []group) {
	for _, g := range groupSharedEdits(drift) {
		if g.edits[0].modelReads {
			read = append(read, g)
		} else {
			unread = append(unread, g)
		}
	}
	read = append(read, groupWholeItems(drift)...)
	slices.SortStableFunc(read, func(a, b group) int { return a.rank() - b.rank() })
	return read, unread
}

// changedFromHash reports whether an item changed, but its pin holds only a hash and no text to compare with.
func changedFromHash(c pin.Change) bool { return c.How == pin.Changed && c.Pinned.JSON == "" }

// groupWholeItems returns a group for each item that is shown whole, since there are not two texts to compare.
func groupWholeItems(drift pin.Drift) []group {
	var groups []group
	for _, c := range drift {
		var edits []edit
		switch {
		case c.How == pin.Added:
			edits = everyField(c.Served, signAdded)
		case c.How == pin.Duplicated, changedFromHash(c):
			edits = everyField(c.Served, signNone)
		case c.How == pin.Removed && c.Pinned.Kind == pin.KindInstructions:
			edits = everyField(c.Pinned, signRemoved)
		default:
			continue
		}
		groups = append(groups, group{changes: pin.Drift{c}, edits: edits})
	}
	return groups
}

// groupSharedEdits puts edits in one group if they were made to the same items,
// and the model reads all of them or none.
func groupSharedEdits(drift pin.Drift) []group {
	var groups []group
	key := func(shared *sharedEdit) string { return fmt.Sprint(shared.modelReads, shared.madeTo) }
	for _, alike := range groupBy(sharedEdits(drift), key) {
		var g group
		for _, i := range alike[0].madeTo {
			g.changes = append(g.changes, drift[i])
		}
		for _, shared := range alike {
			g.edits = append(g.edits, shared.edit)
		}
		groups = append(groups, g)
	}
	return groups
}

// groupBy groups the values that have the same key, in the order in which the keys first appear.
func groupBy[T any](values []T, keyOf func(T) string) (groups [][]T) {
	indexOf := map[string]int{}
	for _, value := range values {
		key := keyOf(value)
		if _, exists := indexOf[key]; !exists {
			indexOf[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexOf[key]] = append(groups[indexOf[key]], value)
	}
	return groups
}

// A sharedEdit is an edit with all the items that it was made to.
type sharedEdit struct {
	edit
	madeTo []int // indexes into the drift
}

// sharedEdits returns each distinct edit to the changed items, in the order in which they first appear.
func sharedEdits(drift pin.Drift) []*sharedEdit {
	var all []*sharedEdit
	byKey := map[edit]*sharedEdit{}
	for i, c := range drift {
		if c.How != pin.Changed || changedFromHash(c) {
			continue
		}
		for _, e := range compareFields(c) {
			key := e.sharingKey(c.Served.Kind)
			shared := byKey[key]
			if shared == nil {
				shared = &sharedEdit{edit: e}
				byKey[key] = shared
				all = append(all, shared)
			}
			if shared.before != e.before {
				// The same words were appended to different texts, so an ellipsis stands for those texts.
				shared.before = "…"
				shared.value = "…" + key.value
			}
			shared.madeTo = append(shared.madeTo, i)
		}
	}
	return all
}

// sharingKey is equal for edits that can be shown as one. If an edit only appends
// words to a text, the key holds just those words, so that it is equal for different texts.
func (e edit) sharingKey(kind pin.Kind) edit {
	key := e
	key.id = kind.String() + e.id
	if !e.prose || e.sign != signChanged {
		return key
	}
	appended, keepsOldText := strings.CutPrefix(e.value, e.before)
	startsNewWord := strings.HasPrefix(appended, " ") || strings.HasPrefix(appended, "\n")
	if keepsOldText && startsNewWord {
		key.before = ""
		key.value = appended
	}
	return key
}

// The ranks of groups, in the order in which they are shown.
const (
	rankLaunch = iota
	rankInstructions
	rankNewWords // a description has been added or changed
	rankOther
)

func (g group) rank() int {
	kind := g.changes[0].Item().Kind
	hasNewWords := func(e edit) bool { return e.prose && e.sign != signRemoved }
	switch {
	case kind == pin.KindLaunch:
		return rankLaunch
	case kind == pin.KindInstructions:
		return rankInstructions
	case slices.ContainsFunc(g.edits, hasNewWords):
		return rankNewWords
	}
	return rankOther
}
