package shell

import (
	"maps"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// The shell's whole state is one map, so that branches and subshells treat all
// of it alike. These keys cannot be the names of variables.
const (
	keyCwd      = "."
	keyFallback = ".?" // the folder that the shell is still in if the last cd failed
	keyDirStack = ".+"
	keyParams   = "@"
	keyOutput   = ">"  // what has been printed, while something captures it
	keyOption   = "-"  // prefix of a shell option that is on
	keyFunction = "()" // prefix of a function
	keyAlias    = "="  // prefix of an alias
)

const (
	maxBindings = 12 // per name; further ones are merged into an unknown one
	maxRuns     = 64 // combinations of bindings tried for one command
)

// binding is one thing that a name may hold. A nil binding means that the
// script has not set the name.
type binding struct {
	items    []value // one for a string
	sparse   bool    // the items' indexes are not their positions
	extended bool    // another binding has appended to items in place
	exported bool
	nameref  bool
	fold     func(string) string // from declare -l or -u
	shell    int                 // how many shells deep it was set
	function *function
}

type function struct {
	body   *syntax.Stmt
	source string
	active int
}

func bind(items ...value) *binding { return &binding{items: items} }

func (b *binding) first() value {
	if b == nil || len(b.items) == 0 {
		return value{}
	}
	return b.items[0]
}

// alike reports whether b and c differ at most in their origins.
func (b *binding) alike(c *binding) bool {
	if b == nil || c == nil {
		return b == c
	}
	return b == c || b.function == c.function && b.exported == c.exported && b.nameref == c.nameref && b.shell == c.shell &&
		slices.EqualFunc(b.items, c.items, func(v, w value) bool {
			return v.text == w.text && len(v.found)+len(w.found) == 0
		})
}

// variable is every binding that a name may have here, one for each way that
// the script may have come.
type variable []*binding

func (v variable) union(w variable) variable {
	v = slices.Clip(v)
	for _, b := range w {
		switch i := slices.IndexFunc(v, b.alike); {
		case i >= 0 && v[i] == b:
		case i >= 0:
			both := *b
			both.items = slices.Clone(b.items)
			for j := range both.items {
				both.items[j].from = both.items[j].from.and(v[i].items[j].from)
			}
			v = slices.Clone(v)
			v[i] = &both
		case len(v) < maxBindings || b == nil:
			v = append(v, b)
		default:
			rest := value{text: hole, from: v[len(v)-1].first().trace().and(b.first().trace())}
			v = append(slices.Clip(v[:len(v)-1]), bind(rest))
		}
	}
	return v
}

// state is the variables and a trail of their earlier values. Undoing or merging
// a branch costs as much as the branch changed, however long the script is.
type state struct {
	vars  map[string]variable
	trail []change
	picks *picks
}

type change struct {
	key string
	old variable
}

// outcome is what one way through some code changed.
type outcome map[string]variable

func (s *state) get(key string) variable {
	if v, ok := s.vars[key]; ok {
		return v
	}
	return variable{nil}
}

func (s *state) set(key string, v ...*binding) {
	s.trail = append(s.trail, change{key, s.get(key)})
	s.vars[key] = v
}

func (s *state) isSet(key string) bool {
	return slices.ContainsFunc(s.vars[key], func(b *binding) bool { return b != nil })
}

func (s *state) mark() int { return len(s.trail) }

func (a *analyzer) since(mark int) outcome {
	changed := outcome{}
	a.spend(len(a.trail) - mark)
	for _, c := range a.trail[mark:] {
		changed[c.key] = a.vars[c.key]
	}
	return changed
}

func (s *state) undo(mark int) {
	for _, c := range slices.Backward(s.trail[mark:]) {
		s.vars[c.key] = c.old
	}
	s.trail = s.trail[:mark]
}

// try runs code, undoes it and adds what it changed to ends, unless it left by
// exit, return, break or continue.
func (a *analyzer) try(ends []outcome, code func()) []outcome {
	mark, left := a.mark(), a.left
	a.left = false
	code()
	if !a.left {
		ends = append(ends, a.since(mark))
	}
	a.undo(mark)
	a.left = left
	return ends
}

// merge goes on from all of ends at once.
func (a *analyzer) merge(ends []outcome) {
	a.left = a.left || len(ends) == 0
	merged, count := outcome{}, map[string]int{}
	for _, end := range ends {
		for key, v := range end {
			merged[key] = merged[key].union(v)
			count[key]++
		}
	}
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		v := merged[key]
		if count[key] < len(ends) {
			v = a.get(key).union(v)
		}
		a.set(key, v...)
	}
}

// maybe runs code that the script may also skip.
func (a *analyzer) maybe(code func()) { a.merge(a.try([]outcome{nil}, code)) }

// subshell runs code whose changes, but for its output, are lost.
func (a *analyzer) subshell(code func()) {
	mark, left, loop, call, altered := a.mark(), a.left, a.loop, a.call, a.altered
	a.loop, a.call = nil, nil
	code()
	output := a.vars[keyOutput]
	a.undo(mark)
	a.left, a.loop, a.call, a.altered = left, loop, call, altered
	if output != nil && output[0] != nil {
		a.set(keyOutput, output...)
	}
}

// picks is an odometer over the choices that one command makes.
type picks struct {
	digits, bases []int
	at            int
	diagonal      int // if not zero, every choice takes this turn
}

func (p *picks) next() bool {
	p.digits, p.bases, p.at = p.digits[:p.at], p.bases[:p.at], 0
	for i, base := range slices.Backward(p.bases) {
		if p.digits[i]++; p.digits[i] < base {
			p.digits, p.bases = p.digits[:i+1], p.bases[:i+1]
			return true
		}
	}
	return false
}

// choose returns a number below n. The enclosing each runs again for the others.
func (s *state) choose(n int) int {
	p := s.picks
	if n < 2 || p.diagonal > 0 {
		return p.diagonal % n
	}
	if p.at == len(p.digits) {
		p.digits, p.bases = append(p.digits, 0), append(p.bases, n)
	}
	p.at++
	return p.digits[p.at-1] % n
}

// pick chooses one binding of key, and keeps to it for the rest of this run.
func (s *state) pick(key string) *binding {
	v := s.get(key)
	b := v[s.choose(len(v))]
	if len(v) > 1 {
		s.set(key, b)
	}
	return b
}

// each runs code once for every combination of the choices that it makes. Past
// maxRuns it still tries every binding, but not in every combination.
func (a *analyzer) each(code func()) {
	outer, p, mark, left := a.picks, &picks{}, a.mark(), a.left
	a.picks = p
	defer func() { a.picks = outer }()
	if code(); p.at == 0 {
		return
	}
	var ends []outcome
	if !a.left || left {
		ends = append(ends, a.since(mark))
	}
	a.undo(mark)
	a.left = left
	for runs := 1; p.next() && a.spend(1); runs++ {
		if runs == maxRuns {
			for p.diagonal = 1; p.diagonal < maxBindings; p.diagonal++ {
				ends = a.try(ends, code)
			}
			break
		}
		ends = a.try(ends, code)
	}
	a.merge(ends)
}
