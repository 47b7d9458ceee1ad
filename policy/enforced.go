package policy

import "slices"

// Enforced returns the layers with audit mode turned off, to show what their rules would decide.
func (ls Layers) Enforced() Layers {
	enforced := slices.Clone(ls)
	for i, l := range ls {
		if l.Policy != nil {
			p := *l.Policy
			p.Audit = false
			enforced[i].Policy = &p
		}
	}
	return enforced
}
