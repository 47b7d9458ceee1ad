package review

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/pin"
)

// An edit is what happened to one field. The field holds the new value, or the removed one.
type edit struct {
	field
	sign   byte // '+', '-', '~', or ' ' where nothing is compared
	before string
}

// A group is edits, and the items that they were all made to.
type group struct {
	changes pin.Drift
	edits   []edit
}

func allEdits(it pin.Item, sign byte) []edit {
	var edits []edit
	for _, f := range fields(it) {
		edits = append(edits, edit{field: f, sign: sign})
	}
	return edits
}

// editsOf compares a changed item field by field.
func editsOf(c pin.Change) []edit {
	old, current := fields(c.Pinned), fields(c.Served)
	gone := map[string]field{}
	for _, f := range old {
		gone[f.id] = f
	}
	var edits []edit
	for _, f := range current {
		before, ok := gone[f.id]
		if !ok || before.prose != f.prose {
			edits = append(edits, edit{field: f, sign: '+'})
			continue
		}
		if delete(gone, f.id); before.value != f.value {
			edits = append(edits, edit{field: f, sign: '~', before: before.value})
		}
	}
	var removed []edit
	for _, f := range old {
		if _, ok := gone[f.id]; ok {
			removed = append(removed, edit{field: f, sign: '-'})
		}
	}
	// Each object's edits stay together, removals first.
	position := map[string]int{}
	for _, f := range slices.Concat(old, current) {
		if _, ok := position[f.node]; !ok {
			position[f.node] = len(position)
		}
	}
	edits = append(removed, edits...)
	slices.SortStableFunc(edits, func(a, b edit) int { return position[a.node] - position[b.node] })
	if len(edits) == 0 {
		return allEdits(c.Served, ' ') // a difference too fine to point at must still be read
	}
	return edits
}

// groupEdits sorts a drift into what the model reads and the rest. An edit that
// several items share is in one group, under all their names.
func groupEdits(drift pin.Drift) (read, unread []group) {
	type shared struct {
		edit
		changes []int
	}
	var order []*shared
	byEdit := map[edit]*shared{}
	for i, c := range drift {
		if c.How != pin.Changed || c.Pinned.JSON == "" {
			continue
		}
		for _, e := range editsOf(c) {
			key := e.identity(c.Served.Kind)
			s := byEdit[key]
			if s == nil {
				s = &shared{edit: e}
				byEdit[key], order = s, append(order, s)
			} else if s.before != e.before {
				s.before, s.value = "…", "…"+key.value
			}
			s.changes = append(s.changes, i)
		}
	}
	index := map[string]int{}
	var groups []group
	for _, s := range order {
		key := fmt.Sprint(s.read, s.changes)
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, group{})
			for _, i := range s.changes {
				groups[index[key]].changes = append(groups[index[key]].changes, drift[i])
			}
		}
		groups[index[key]].edits = append(groups[index[key]].edits, s.edit)
	}
	for _, g := range groups {
		if g.edits[0].read {
			read = append(read, g)
		} else {
			unread = append(unread, g)
		}
	}
	read = append(read, wholeItems(drift)...)
	slices.SortStableFunc(read, func(a, b group) int { return a.rank() - b.rank() })
	return read, unread
}

// identity is equal for edits that can be shown as one. A sentence added to the
// end of different texts is one edit.
func (e edit) identity(kind pin.Kind) edit {
	e.id = kind.String() + e.id
	if added, ok := strings.CutPrefix(e.value, e.before); ok && e.prose && e.sign == '~' && strings.IndexAny(added, " \n") == 0 {
		e.before, e.value = "", added
	}
	return e
}

// wholeItems returns a group for each item that has no earlier text to compare with.
func wholeItems(drift pin.Drift) []group {
	var groups []group
	for _, c := range drift {
		switch {
		case c.How == pin.Added:
			groups = append(groups, group{pin.Drift{c}, allEdits(c.Served, '+')})
		case c.How == pin.Duplicated, c.How == pin.Changed && c.Pinned.JSON == "":
			groups = append(groups, group{pin.Drift{c}, allEdits(c.Served, ' ')})
		case c.How == pin.Removed && c.Pinned.Kind == pin.KindInstructions:
			groups = append(groups, group{pin.Drift{c}, allEdits(c.Pinned, '-')})
		}
	}
	return groups
}

// rank puts the launch and instructions first, then new words before changes of form.
func (g group) rank() int {
	switch kind := g.changes[0].Item().Kind; {
	case kind <= pin.KindInstructions:
		return int(kind)
	case slices.ContainsFunc(g.edits, func(e edit) bool { return e.prose && e.sign != '-' }):
		return 2
	}
	return 3
}
