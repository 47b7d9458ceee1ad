package shell

import "slices"

// The shell's whole state is one map, so that branches and subshells treat all
// of it alike. A variable's key is its name. These other keys cannot be names.
const (
	keyCwd         = "."  // the working folder
	keyFallbackCwd = ".?" // the folder that the shell is still in if the last cd failed
	keyDirStack    = ".+" // the folders that pushd has saved
	keyParams      = "@"  // $1, $2 and so on
	keyOutput      = ">"  // what has been printed, while something captures it

	keyImpossible = "!" // this branch is never taken; see bash_guard.go

	// These are followed by a name.
	keyAbsent   = "!-" // a file that a test has shown not to exist
	keyOption   = "-"  // a shell option that is on
	keyFunction = "()"
	keyAlias    = "="
)

func isFolderKey(key string) bool {
	return key == keyCwd || key == keyFallbackCwd || key == keyDirStack
}

// maxBindings is how many possible values of one name are told apart. Further
// ones are merged into one unknown value.
const maxBindings = 12

// binding is one thing that a name may hold. A nil binding means that the
// script has not set the name.
type binding struct {
	items      []value             // the items of an array, or one for a string
	isArray    bool                // to zsh, one item of an array is not the same as a string
	sparse     bool                // the items' indexes are not their positions
	appendedTo bool                // another binding has used the spare capacity of items
	exported   bool                // child processes see it
	nameref    bool                // from declare -n: it holds the name of another variable
	changeCase func(string) string // from declare -l or -u
	shellDepth int                 // of the shell that set it
	function   *function           // for a key that starts with keyFunction
}

func bind(items ...value) *binding { return &binding{items: items} }

// first returns the string that b holds, or the first item of its array.
func (b *binding) first() value {
	if b == nil || len(b.items) == 0 {
		return value{}
	}
	return b.items[0]
}

func (b *binding) allItems() []value {
	if b == nil {
		return nil
	}
	return b.items
}

// alike reports whether b and other differ at most in the origins of their items.
func (b *binding) alike(other *binding) bool {
	if b == other {
		return true
	}
	if b == nil || other == nil {
		return false
	}
	sameAttributes := b.exported == other.exported && b.nameref == other.nameref && b.shellDepth == other.shellDepth
	sameAttributes = sameAttributes && b.isArray == other.isArray
	return sameAttributes && b.function == other.function && slices.EqualFunc(b.items, other.items, sameText)
}

// sameText reports whether v and w are the same string. The results of two
// searches never are, although the text of both is a hole.
func sameText(v, w value) bool {
	sameKind := v.object == w.object && v.inArray == w.inArray && v.surplus == w.surplus
	return v.text == w.text && sameKind && len(v.found) == 0 && len(w.found) == 0
}

// withOriginsOf returns a copy of b that also has the origins of an alike binding.
func (b *binding) withOriginsOf(other *binding) *binding {
	both := *b
	both.items = slices.Clone(b.items)
	for i := range both.items {
		both.items[i].from = both.items[i].from.and(other.items[i].from)
	}
	return &both
}

// variable is every binding that a name may have at this point of the script,
// one for each branch that may have led here.
type variable []*binding

// union returns the bindings of both v and other, and changes neither.
func (v variable) union(other variable) variable {
	v = slices.Clip(v)
	for _, b := range other {
		i := slices.IndexFunc(v, b.alike)
		switch {
		case i >= 0 && v[i] == b:
			// It is there already.
		case i >= 0:
			v = slices.Clone(v)
			v[i] = b.withOriginsOf(v[i])
		case len(v) < maxBindings || b == nil:
			v = append(v, b)
		default:
			last := len(v) - 1
			overflow := anyOf(slices.Concat(v[last].allItems(), b.items))
			overflow.from = v[last].first().asOrigin().and(b.first().asOrigin())
			v = append(slices.Clip(v[:last]), bind(overflow))
		}
	}
	return v
}

// state is the variables and a trail of their earlier values. Undoing or merging
// a branch costs as much as the branch changed, however long the script is.
type state struct {
	vars    map[string]variable
	trail   []change
	choices *choices // of the running statement
}

// change records what a key held before it was set.
type change struct {
	key string
	old variable
}

func (s *state) get(key string) variable {
	if v, ok := s.vars[key]; ok {
		return v
	}
	return variable{nil}
}

func (s *state) set(key string, bindings ...*binding) {
	s.trail = append(s.trail, change{key, s.get(key)})
	s.vars[key] = bindings
}

func (s *state) unset(key string) { s.set(key, nil) }

// isSet reports whether any branch that leads here has set key.
func (s *state) isSet(key string) bool {
	return slices.ContainsFunc(s.vars[key], func(b *binding) bool { return b != nil })
}

// holds reports whether every branch that leads here has set key.
func (s *state) holds(key string) bool {
	return len(s.vars[key]) > 0 && !slices.Contains(s.vars[key], nil)
}

// mark returns the present place in the trail, for undo and changesSince.
func (s *state) mark() int { return len(s.trail) }

// undo takes back every change that was made after mark.
func (s *state) undo(mark int) {
	for _, c := range slices.Backward(s.trail[mark:]) {
		s.vars[c.key] = c.old
	}
	s.trail = s.trail[:mark]
}
