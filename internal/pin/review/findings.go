package review

import (
	"slices"

	"hookpin/internal/pin"
	"hookpin/internal/pin/scan"
)

// findings are those not yet shown, by the item that they are about.
type findings map[subject][]scan.Finding

type subject struct {
	kind pin.Kind
	name string
}

func subjectOf(f scan.Finding) subject {
	switch {
	case f.Tool != "":
		return subject{pin.KindTool, f.Tool}
	case f.Prompt != "":
		return subject{pin.KindPrompt, f.Prompt}
	}
	return subject{kind: pin.KindInstructions}
}

// scanDrift returns the findings in the changed parts of served that nobody has accepted.
// The whole listing is scanned, since a finding can depend on the other tools.
func scanDrift(pinned, served *pin.Pin, drift pin.Drift) []scan.Finding {
	if served == nil || len(drift) == 0 {
		return nil
	}
	changed := map[subject]bool{}
	for _, c := range drift {
		changed[subject{c.Item().Kind, c.Item().Name}] = true
	}
	found := scan.Without(scan.Definitions(served.Server, served.Listing()), accepted(pinned))
	return slices.DeleteFunc(found, func(f scan.Finding) bool { return !changed[subjectOf(f)] })
}

func accepted(p *pin.Pin) []string {
	if p == nil {
		return nil
	}
	return p.Accepted
}

func place(found []scan.Finding) findings {
	placed := findings{}
	for _, f := range found {
		placed[subjectOf(f)] = append(placed[subjectOf(f)], f)
	}
	return placed
}

// take returns an item's findings, once.
func (fs findings) take(it pin.Item) []scan.Finding {
	found := fs[subject{it.Kind, it.Name}]
	delete(fs, subject{it.Kind, it.Name})
	return found
}

// acceptedKeys returns the keys of the findings in current that were accepted before or now.
func acceptedKeys(current []scan.Finding, before []string, now []scan.Finding) []string {
	ok := map[string]bool{}
	for _, key := range before {
		ok[key] = true
	}
	for _, f := range now {
		ok[f.Key()] = true
	}
	var keys []string
	for _, f := range current {
		if key := f.Key(); ok[key] {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
