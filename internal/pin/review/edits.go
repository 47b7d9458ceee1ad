package review

import (
	"slices"

	"hookpin/internal/pin"
)

// A sign says what happened to a field. It is printed in the margin.
type sign string

const (
	signAdded   sign = "+"
	signRemoved sign = "-"
	signChanged sign = "~"
	signNone    sign = " " // the field is shown without being compared
)

// An edit is what happened to one field. The field holds the new value, or the removed one.
type edit struct {
	field
	sign   sign
	before string // the old value, with signChanged
}

// everyField returns all the fields of an item as edits of one sign.
func everyField(item pin.Item, s sign) []edit {
	var edits []edit
	for _, f := range fieldsOf(item) {
		edits = append(edits, edit{field: f, sign: s})
	}
	return edits
}

// compareFields returns the edits that turned a pinned item into the served one.
func compareFields(c pin.Change) []edit {
	pinned := fieldsOf(c.Pinned)
	served := fieldsOf(c.Served)
	unmatched := map[string]field{} // the pinned fields that no served one has taken the place of, by id
	for _, f := range pinned {
		unmatched[f.id] = f
	}

	var addedOrChanged []edit
	for _, f := range served {
		old, wasPinned := unmatched[f.id]
		if !wasPinned || old.prose != f.prose {
			addedOrChanged = append(addedOrChanged, edit{field: f, sign: signAdded})
			continue
		}
		delete(unmatched, f.id)
		if old.value != f.value {
			addedOrChanged = append(addedOrChanged, edit{field: f, sign: signChanged, before: old.value})
		}
	}
	var removed []edit
	for _, f := range pinned {
		if _, isGone := unmatched[f.id]; isGone {
			removed = append(removed, edit{field: f, sign: signRemoved})
		}
	}

	edits := slices.Concat(removed, addedOrChanged)
	if len(edits) == 0 {
		// The hashes differ although no field's spelling does. The person must still see what they accept.
		return everyField(c.Served, signNone)
	}
	sortByObject(edits, slices.Concat(pinned, served))
	return edits
}

// sortByObject brings each object's edits together, with the objects in the order in which fields has them.
func sortByObject(edits []edit, fields []field) {
	position := map[string]int{}
	for _, f := range fields {
		if _, seen := position[f.object]; !seen {
			position[f.object] = len(position)
		}
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return position[a.object] - position[b.object] })
}
