package pin

import "slices"

// A server's text may differ by operating system or client, and it may serve some tools only on demand.
// So a pinned item can have variants, any of which matches, and can be optional. A launch has neither.

// definitions returns the item and its variants, each by itself.
func (it Item) definitions() []Item {
	first := it
	first.Variants, first.Optional = nil, false
	return append([]Item{first}, it.Variants...)
}

// Hashes returns the hashes of the item and of its variants.
func (it Item) Hashes() []string {
	hashes := []string{it.Hash}
	for _, variant := range it.Variants {
		hashes = append(hashes, variant.Hash)
	}
	return hashes
}

// HasVariants reports whether the pin accepts more than one listing.
func (p *Pin) HasVariants() bool {
	return p != nil && slices.ContainsFunc(p.Items, func(it Item) bool { return it.Optional || len(it.Variants) > 0 })
}

// Add is Apply that keeps all that was accepted: a changed item becomes a variant, and
// one that was added or removed becomes optional. It leaves the launch as it is.
func (p *Pin) Add(accepted Drift) *Pin {
	var widened Drift
	for _, c := range accepted {
		it := c.Pinned
		switch {
		case c.How == Duplicated, c.Item().Kind == KindLaunch:
			continue
		case c.How == Changed:
			it.Variants = append(slices.Clone(it.Variants), c.Served)
		case c.How == Added:
			it = c.Served
			it.Optional = true
		case c.How == Removed:
			it.Optional = true
		}
		widened = append(widened, Change{How: Changed, Served: it})
	}
	return p.Apply(p.Server, widened)
}

// Only returns p with no variant but the one that is served, and without the optional items that are not.
func (p *Pin) Only(served *Pin) *Pin {
	next := *p
	next.Items = nil
	for _, pinned := range p.Items {
		it, isServed := served.Find(pinned.Kind, pinned.Name)
		if !isServed && pinned.Optional {
			continue
		}
		definitions := pinned.definitions()
		next.Items = append(next.Items, definitions[max(slices.IndexFunc(definitions, it.matches), 0)])
	}
	return &next
}
