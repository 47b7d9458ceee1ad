package pin

import "slices"

// A Revision is how one version of a pin differs from an earlier one in its items.
type Revision struct {
	// Drift has a change for each definition that is newly accepted, a variant too, and each item that is removed.
	Drift Drift
	// These items are in both versions.
	MoreVariants, FewerVariants, NowOptional, NowRequired []Item
}

// Revise compares two versions of a pin. Against nil, everything is added. Neither may be a script pin.
func Revise(before, after *Pin) (r Revision) {
	for _, it := range after.Items {
		old, existed := before.Find(it.Kind, it.Name)
		how := Added
		if existed {
			how = Changed
		}
		gained := it.definitionsBeyond(old)
		for _, definition := range gained {
			r.Drift = append(r.Drift, Change{How: how, Pinned: old.definitions()[0], Served: definition})
		}
		if len(it.Variants) > 0 && len(gained) > 0 {
			r.MoreVariants = append(r.MoreVariants, it)
		}
		if len(it.Variants) < len(old.Variants) {
			r.FewerVariants = append(r.FewerVariants, it)
		}
		switch {
		case existed && it.Optional && !old.Optional:
			r.NowOptional = append(r.NowOptional, it)
		case old.Optional && !it.Optional:
			r.NowRequired = append(r.NowRequired, it)
		}
	}
	if before != nil {
		for _, old := range before.Items {
			if _, isKept := after.Find(old.Kind, old.Name); !isKept {
				r.Drift = append(r.Drift, Change{How: Removed, Pinned: old})
			}
		}
	}
	slices.SortStableFunc(r.Drift, func(a, b Change) int { return compareItems(a.Item(), b.Item()) })
	return r
}

// definitionsBeyond returns the definitions of an item that old does not accept.
// Another hash_without_dotenv counts, since it lets other words stand where the text has {secret}.
func (it Item) definitionsBeyond(old Item) []Item {
	accepted := map[[2]string]bool{}
	for _, d := range old.definitions() {
		accepted[[2]string{d.Hash, d.withoutDotenv}] = true
		accepted[[2]string{d.Hash, ""}] = true
	}
	isAccepted := func(d Item) bool { return accepted[[2]string{d.Hash, d.withoutDotenv}] }
	return slices.DeleteFunc(it.definitions(), isAccepted)
}

// Forms returns pins without variants that together hold all of p's text: one with
// every item, one with the first variant of those that have any, and so on.
func (p *Pin) Forms() (forms []*Pin) {
	for _, it := range p.Items {
		for i, definition := range it.definitions() {
			if i == len(forms) {
				forms = append(forms, &Pin{Server: p.Server})
			}
			forms[i].Items = append(forms[i].Items, definition)
		}
	}
	return forms
}
