package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hookpin/internal/parse/secret"
)

// lookup returns what name holds, and whether it is known to be set. A name
// that nothing seen has set is unknown, not empty: a profile may have set it.
func (a *analyzer) lookup(name string) (b *binding, isSet bool) {
	name = a.followNameref(name)
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		return a.lookUpPositional(n)
	}
	switch name {
	case "@", "*":
		params := a.pick(keyParams)
		return params, len(params.items) > 0
	case "_":
		return bind(a.lastArg), true
	case "PWD":
		return bind(literal(a.cwd())), true
	case "#", "?", "$", "!", "-", "RANDOM":
		return bind(unknown()), true
	}
	if b := a.pick(name); b != nil && a.canSee(b) {
		return b, len(b.items) > 0
	}
	text, isSet := a.inherited(name)
	if !isSet {
		text = a.unsetValue(name)
	}
	from := &origin{variable: name}
	if a.loaded != nil && secret.Named(name) {
		from = from.and(a.loaded)
	}
	return bind(value{text: text, from: from}), isSet
}

// canSee reports whether the present shell has b. A child shell has only what is exported.
func (a *analyzer) canSee(b *binding) bool { return b.exported || b.shellDepth == a.shellDepth }

// lookUpPositional is lookup for $1, $2 and so on.
func (a *analyzer) lookUpPositional(n int) (b *binding, isSet bool) {
	params := a.pick(keyParams).items
	if n <= len(params) {
		return bind(params[n-1]), true
	}
	if len(params) > 0 && params[len(params)-1].text == hole {
		return bind(params[len(params)-1]), true // an unknown word may be several
	}
	return bind(unknown()), false
}

// valueOf returns $name.
func (a *analyzer) valueOf(name string) value {
	b, _ := a.lookup(name)
	return b.first()
}

// inherited returns a variable of the environment that the script starts in. A
// secret stays unknown, so that it never appears in a report.
func (a *analyzer) inherited(name string) (text string, isSet bool) {
	switch {
	case name == "IFS":
		return defaultSeparators, true
	case name == "HOME" && a.env.Home != "":
		return a.env.Home, true
	case a.env.Lookup == nil:
		return hole, false
	}
	text, isSet = a.env.Lookup(name)
	// The hook's OLDPWD need not be the shell's.
	if !isSet || name == "OLDPWD" || a.mayBeSecret(name, text) {
		return hole, isSet
	}
	return text, true
}

func (a *analyzer) mayBeSecret(name, text string) bool {
	mayHoldPassword := strings.Contains(text, "@") // as in user:password@host
	if mayHoldPassword || len(secret.Formats(text)) > 0 {
		return true
	}
	// A variable with a secret's name may hold only the path of the secret's file.
	return secret.Named(name) && !a.isDir(parent(text))
}

// followNameref returns the variable that name stands for after declare -n, or else name.
func (a *analyzer) followNameref(name string) string {
	v := a.vars[name]
	isNameref := len(v) == 1 && v[0] != nil && v[0].nameref
	if isNameref && syntax.ValidName(v[0].first().text) {
		return v[0].first().text
	}
	return name
}

// assign gives name the new binding b, which takes on the attributes that name had.
func (a *analyzer) assign(name string, b *binding) {
	if !syntax.ValidName(name) { // the parser takes `for . in`, and . is the key of the working folder
		return
	}
	if !b.nameref {
		name = a.followNameref(name)
	}
	_, isInherited := a.inherited(name)
	b.shellDepth = a.shellDepth
	if old := a.get(name)[0]; old != nil {
		b.exported = b.exported || old.exported
		if a.zsh && b.isArray && old.sparse { // m=(key value) leaves m an array with keys
			b.sparse = true
		}
		if b.changeCase == nil {
			b.changeCase = old.changeCase
		}
	}
	if b.changeCase != nil {
		a.applyCase(b)
	}
	inEnvironment := isInherited && name != "IFS" // bash sets IFS itself
	if inEnvironment || a.isSet(keyOption+"allexport") {
		b.exported = true
	}

	reachesPrograms := b.exported || name == "PATH" || name == "BASH_CMDS"
	if reachesPrograms && !isHarmlessVariable(name) {
		a.altered = true
	}
	bashExpandsIt := name == "PS4" || name == "BASH_ENV"
	if bashExpandsIt && hasSubstitution(b.first().text) {
		a.unreadable(name + " holds a command, which bash may run")
	}
	if a.zsh {
		a.assignInZsh(name, b)
	}
	a.set(name, b)
}

// applyCase changes the items of b as declare -l or -u has asked.
func (a *analyzer) applyCase(b *binding) {
	if !a.spend(len(b.items)) {
		return
	}
	b.items = slices.Clone(b.items)
	for i, v := range b.items {
		b.items[i].text = b.changeCase(v.text)
	}
}

// harmlessVariables are known not to change what code a program runs.
var harmlessVariables = []string{
	"CI", "DEBUG", "VERBOSE", "TZ", "LANG", "TERM", "COLUMNS", "NO_COLOR", "FORCE_COLOR", "CLICOLOR", "PORT",
	"LOG_LEVEL", "NODE_ENV", "RAILS_ENV", "MIX_ENV", "GOOS", "GOARCH", "GOMAXPROCS", "CGO_ENABLED", "RUST_LOG",
	"RUST_BACKTRACE", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE",
}

func isHarmlessVariable(name string) bool {
	return strings.HasPrefix(name, "LC_") || slices.Contains(harmlessVariables, name)
}

// assignedBinding returns the binding that name=value, name+=value, name[i]=value
// or name=(…) makes.
func (a *analyzer) assignedBinding(assignment *syntax.Assign) *binding {
	b := &binding{}
	if assignment.Append || assignment.Index != nil {
		b = a.earlierItems(assignment)
	}
	b.isArray = b.isArray || assignment.Array != nil || assignment.Index != nil
	i, known := a.arrayIndex(assignment.Index)
	if assignment.Array != nil {
		b.sparse = b.sparse || assignment.Index != nil // zsh's a[1]=(x y)
		a.appendElements(b, assignment.Array.Elems)
		return b
	}

	v := a.expandString(assignment.Value)
	if a.zsh && b.isArray && assignment.Index == nil { // a+=x adds an item
		i = len(b.items)
	}
	switch {
	case !known || !b.hasItemAt(i):
		if !known || i != len(b.items) {
			b.sparse = true
		}
		b.items = append(b.items, v)
	case assignment.Append:
		b.items[i] = joinValues([]value{b.items[i], v}, "")
		a.spendOn(b.items[i].text)
	default:
		b.items[i] = v
	}
	return b
}

// hasItemAt reports whether b.items[i] is the array's item of index i.
func (b *binding) hasItemAt(i int) bool { return !b.sparse && 0 <= i && i < len(b.items) }

// earlierItems returns a new binding with the items that an assignment adds to or changes.
func (a *analyzer) earlierItems(assignment *syntax.Assign) *binding {
	old, isSet := a.lookup(assignment.Name.Value)
	if !isSet {
		return &binding{}
	}
	// Copying the items for each a+=(x) would take quadratic time and use up the
	// budget. So the first binding that appends to them shares them.
	if assignment.Array != nil && !old.appendedTo {
		old.appendedTo = true
		return &binding{items: old.items, sparse: old.sparse}
	}
	if !a.spend(len(old.items) / arrayItemsPerStep) {
		return &binding{}
	}
	return &binding{items: slices.Clone(old.items), isArray: old.isArray, sparse: old.sparse}
}

// appendElements adds the elements of (a b [key]=c) to b.
func (a *analyzer) appendElements(b *binding, elements []*syntax.ArrayElem) {
	for _, element := range elements {
		if element.Index == nil {
			b.items = append(b.items, a.expandWords(element.Value)...)
			continue
		}
		a.arithmetic(element.Index)
		b.items = append(b.items, a.expandString(element.Value))
		b.sparse = true
	}
}
