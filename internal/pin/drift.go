package pin

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/show"
)

// How says in what way an item differs from the pin.
type How string

// The ways in which an item can differ.
const (
	Changed    How = "changed"
	Added      How = "added"
	Removed    How = "removed"
	Duplicated How = "duplicated" // its name is served twice, so nobody can tell which one a call reaches
)

// A Change is one item that differs from the pin.
type Change struct {
	How    How
	Pinned Item // zero if there is none
	Served Item // likewise
}

// Item returns the served item, or the pinned one if it was removed.
func (c Change) Item() Item {
	if c.How == Removed {
		return c.Pinned
	}
	return c.Served
}

// Drift is every difference between a pin and a server, by kind and name.
type Drift []Change

// Compare returns how served differs from pinned. Against a nil pin everything is added.
func Compare(pinned, served *Pin) Drift {
	return ComparePart(pinned, served.Items, KindLaunch, KindInstructions, KindTool, KindPrompt)
}

// ComparePart is Compare for a caller that has seen only some of a server's items, in any order.
// A pinned item that is not among them counts as removed only if its kind is one of complete.
func ComparePart(pinned *Pin, served []Item, complete ...Kind) Drift {
	timesServed := make(map[itemKey]int, len(served))
	for _, it := range served {
		timesServed[it.key()]++
	}
	var drift Drift
	for _, it := range served {
		change, differs := pinned.Judge(it)
		if timesServed[it.key()] > 1 {
			change.How = Duplicated
			differs = true
		}
		if differs {
			drift = append(drift, change)
		}
	}
	if pinned != nil && len(complete) > 0 {
		for _, it := range pinned.Items {
			if slices.Contains(complete, it.Kind) && timesServed[it.key()] == 0 && !it.Optional {
				drift = append(drift, Change{How: Removed, Pinned: it})
			}
		}
	}
	slices.SortStableFunc(drift, func(a, b Change) int { return compareItems(a.Item(), b.Item()) })
	return drift
}

// An itemKey is what a served item is matched with a pinned one by.
type itemKey struct {
	kind Kind
	name string
}

func (it Item) key() itemKey { return itemKey{it.Kind, it.Name} }

// OncePerName returns the drift with one change for a duplicated name, in place of one for each definition.
func (d Drift) OncePerName() Drift {
	return slices.CompactFunc(slices.Clone(d), func(a, b Change) bool { return a.Item().key() == b.Item().key() })
}

// Judge is Compare for one served item. It cannot see that a name is served twice.
func (p *Pin) Judge(served Item) (change Change, differs bool) {
	pinned, isPinned := p.Find(served.Kind, served.Name)
	change = Change{How: Changed, Pinned: pinned, Served: served}
	switch {
	case p.ignores(served.Kind):
		return change, false
	case !isPinned:
		change.How = Added
		return change, true
	case p.Script:
		return change, scriptHash(served) != pinned.Hash
	}
	return change, !served.matches(pinned) && !slices.ContainsFunc(pinned.Variants, served.matches)
}

// Lacks reports whether an item of this kind and name would count as added, whatever its definition.
func (p *Pin) Lacks(kind Kind, name string) bool {
	_, isPinned := p.Find(kind, name)
	return !isPinned && !p.ignores(kind)
}

// ignores reports whether the pin says nothing about a kind. A script pin covers only tools.
func (p *Pin) ignores(kind Kind) bool { return p != nil && p.Script && kind != KindTool }

// matches reports whether a served item is the pinned one, with any of the placeholders that its pin could hold.
func (it Item) matches(pinned Item) bool {
	if it.Hash == pinned.Hash || it.withoutDotenv == pinned.Hash {
		return true
	}
	return slices.ContainsFunc(it.forms(), func(canon string) bool {
		return hash(canon) == pinned.Hash || pinned.isPlainForm(canon)
	})
}

// forms returns the canonical forms that an item could have got on another machine, or with fewer masks.
func (it Item) forms() []string {
	// Every other choice of places replaces less, so a text without placeholders has no other form.
	hasOtherForms := it.lessMasked != nil || spelling.Contains(it.JSON, projectMark, homeMark, secretMark)
	if it.places == nil || !hasOtherForms {
		return []string{it.JSON}
	}
	// With nil, since a fixed text may name this machine's folder by chance, as in "such as /home/user/notes".
	choices := []*Places{nil, it.places, it.places.withoutDotenv()}
	if fromRoot := it.places.fromRoot; fromRoot != nil {
		// The pin may have been made at the project's root, and spell out the subfolder that this session started in.
		choices = append(choices, fromRoot, fromRoot.withoutDotenv())
	}
	var forms []string
	for _, source := range append([]gjson.Result{it.source}, it.lessMasked...) {
		for _, places := range choices {
			forms = append(forms, canonical(source, places))
		}
	}
	return forms
}

// Refreshed returns p with the served form of each item that matches and is the better one to keep: it has more
// secrets masked, or is a launch with the values that the pinned one lacks. It reports whether there was any.
func (p *Pin) Refreshed(served *Pin) (next *Pin, changed bool) {
	next = p.Apply(p.Server, nil) // a copy
	for i, pinned := range next.Items {
		it, isServed := served.Find(pinned.Kind, pinned.Name)
		hidesMore := strings.Count(it.JSON, secretMark) > strings.Count(pinned.JSON, secretMark)
		isBetter := hidesMore || pinned.lacksValues()
		if isServed && isBetter && it.Hash != pinned.Hash && it.matches(pinned) {
			it.Variants, it.Optional = pinned.Variants, pinned.Optional
			next.Items[i] = it
			changed = true
		}
	}
	return next, changed
}

// Whole reports whether the launch or the instructions differ, which puts every tool in doubt.
func (d Drift) Whole() bool {
	return len(d) > 0 && !d[0].Item().Kind.hasName() // these two kinds sort first
}

// Unaccepted reports whether the server serves any text that the pin does not hold.
func (d Drift) Unaccepted() bool {
	return d.Whole() || slices.ContainsFunc(d, func(c Change) bool { return c.How != Removed })
}

// String counts the changes, as in "instructions changed, 2 tools added". It holds no text of the server's.
func (d Drift) String() string {
	var parts []string
	for kind := KindLaunch; kind <= KindPrompt; kind++ {
		for _, how := range []How{Changed, Added, Removed, Duplicated} {
			n := d.count(kind, how)
			if n == 0 {
				continue
			}
			subject := kind.String()
			if kind.hasName() {
				subject = show.Count(n, subject)
			}
			parts = append(parts, subject+" "+string(how))
		}
	}
	return strings.Join(parts, ", ")
}

func (d Drift) count(kind Kind, how How) int {
	n := 0
	for _, c := range d {
		if c.How == how && c.Item().Kind == kind {
			n++
		}
	}
	return n
}

// Apply returns p with some changes accepted. A duplicated name cannot be accepted.
// A nil pin and a script pin count as empty.
func (p *Pin) Apply(server string, accepted Drift) *Pin {
	next := &Pin{}
	if p != nil && !p.Script {
		*next = *p
	}
	next.Server = server
	outdated := map[itemKey]bool{}
	var served []Item
	for _, c := range accepted {
		outdated[c.Item().key()] = c.How != Duplicated
		if c.How == Added || c.How == Changed {
			served = append(served, c.Served)
		}
	}
	current := slices.DeleteFunc(slices.Clone(next.Items), func(it Item) bool { return outdated[it.key()] })
	next.Items = slices.Concat(current, served)
	next.Sort()
	return next
}
