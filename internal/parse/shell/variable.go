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
func (a *analyzer) lookup(name string) (*binding, bool) {
	name = a.resolve(name)
	if n, err := strconv.Atoi(name); err == nil && n > 0 {
		if params := a.pick(keyParams).items; n <= len(params) {
			return bind(params[n-1]), true
		} else if len(params) > 0 && params[len(params)-1].text == hole {
			return bind(params[len(params)-1]), true // an unknown word may be several
		}
		return bind(unknown()), false
	}
	switch name {
	case "@", "*":
		params := a.pick(keyParams)
		return params, len(params.items) > 0
	case "_":
		return bind(a.last), true
	case "PWD":
		return bind(literal(a.cwd())), true
	case "#", "?", "$", "!", "-", "RANDOM":
		return bind(unknown()), true
	}
	if b := a.pick(name); b != nil && (b.exported || b.shell == a.shell) {
		return b, len(b.items) > 0
	}
	text, ok := a.environment(name)
	return bind(value{text: text, from: &origin{variable: name}}), ok
}

func (a *analyzer) valueOf(name string) value {
	b, _ := a.lookup(name)
	return b.first()
}

// environment returns a variable that the script inherits. A secret stays
// unknown, so that it never appears in a report.
func (a *analyzer) environment(name string) (string, bool) {
	switch {
	case name == "IFS":
		return " \t\n", true
	case name == "HOME" && a.env.Home != "":
		return a.env.Home, true
	case a.env.Lookup == nil:
		return hole, false
	}
	text, ok := a.env.Lookup(name)
	if !ok || name == "OLDPWD" || strings.Contains(text, "@") || len(secret.Formats(text)) > 0 || secret.Named(name) && !a.isDir(parent(text)) {
		return hole, ok
	}
	return text, true
}

// resolve follows a name that declare -n made.
func (a *analyzer) resolve(name string) string {
	if v := a.vars[name]; len(v) == 1 && v[0] != nil && v[0].nameref && syntax.ValidName(v[0].first().text) {
		return v[0].first().text
	}
	return name
}

func (a *analyzer) assign(name string, b *binding) {
	if !b.nameref {
		name = a.resolve(name)
	}
	_, inherited := a.environment(name)
	old := a.get(name)[0]
	if b.shell = a.shell; b.fold == nil && old != nil {
		b.fold = old.fold
	}
	if b.fold != nil && a.spend(len(b.items)) {
		b.items = slices.Clone(b.items)
		for i, v := range b.items {
			b.items[i].text = b.fold(v.text)
		}
	}
	b.exported = b.exported || inherited && name != "IFS" || old != nil && old.exported || a.isSet(keyOption+"allexport")
	if (b.exported || name == "PATH" || name == "BASH_CMDS") && !isHarmless(name) {
		a.altered = true
	}
	if (name == "PS4" || name == "BASH_ENV") && hasSubstitution(b.first().text) {
		a.unreadable(name + " holds a command, which bash may run")
	}
	a.set(name, b)
}

// isHarmless reports whether a variable is known not to change what code a program runs.
func isHarmless(name string) bool {
	const names = " CI DEBUG VERBOSE TZ LANG TERM COLUMNS NO_COLOR FORCE_COLOR CLICOLOR PORT LOG_LEVEL NODE_ENV RAILS_ENV" +
		" MIX_ENV GOOS GOARCH GOMAXPROCS CGO_ENABLED RUST_LOG RUST_BACKTRACE PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE "
	return strings.HasPrefix(name, "LC_") || strings.Contains(names, " "+name+" ")
}

func hasSubstitution(text string) bool {
	return strings.Contains(text, "$(") || strings.Contains(text, "`")
}

func hasProcess(text string) bool {
	return strings.Contains(text, "<(") || strings.Contains(text, ">(")
}

// assigned returns the binding that name=value, name+=value, name[i]=value or
// name=(…) makes.
func (a *analyzer) assigned(as *syntax.Assign) *binding {
	b := &binding{}
	if as.Append || as.Index != nil {
		old, ok := a.lookup(as.Name.Value)
		if ok && as.Array != nil && !old.extended { // copying would make a long list quadratic
			b.items, b.sparse, old.extended = old.items, old.sparse, true
		} else if ok && a.spend(len(old.items)/2) {
			b.items, b.sparse = slices.Clone(old.items), old.sparse
		}
	}
	if as.Array != nil {
		for _, elem := range as.Array.Elems {
			if elem.Index == nil {
				b.items = append(b.items, a.words([]*syntax.Word{elem.Value})...)
				continue
			}
			a.arithmetic(elem.Index)
			b.items, b.sparse = append(b.items, a.text(elem.Value)), true
		}
		return b
	}
	v := a.text(as.Value)
	i, known := 0, true
	if as.Index != nil {
		i, known = a.arithmetic(as.Index)
	}
	switch {
	case !known || b.sparse || i < 0 || i >= len(b.items):
		b.sparse = b.sparse || !known || i != len(b.items)
		b.items = append(b.items, v)
	case as.Append:
		b.items[i] = joinValues([]value{b.items[i], v}, "")
		a.spendOn(b.items[i].text)
	default:
		b.items[i] = v
	}
	return b
}

// declare follows export, local, declare, typeset and readonly.
func (a *analyzer) declare(c *syntax.DeclClause) {
	for _, as := range c.Assigns {
		a.assigned(as)
	}
	args, assigns := []value{literal(c.Variant.Value)}, map[string]*binding{}
	for _, as := range c.Args {
		if as.Name == nil {
			args = append(args, a.words([]*syntax.Word{as.Value})...)
			continue
		}
		args = append(args, literal(as.Name.Value))
		if !as.Naked {
			assigns[as.Name.Value] = a.assigned(as)
		}
	}
	a.report(a.newCommand(args, &spec{traits: neutral}))
	a.declareWords(args, assigns)
}

func (a *analyzer) declareWords(args []value, assigns map[string]*binding) {
	builtin := args[0].text
	flags, args := splitFlags(args[1:])
	a.evaluates = a.evaluates || builtin != "export"
	if len(args) == 0 {
		a.print(value{text: hole, from: &origin{wholeEnv: true}})
	}
	for _, arg := range args {
		name, text, hasValue := strings.Cut(arg.text, "=")
		b := assigns[name]
		switch {
		case !syntax.ValidName(name):
			a.altered = true // it may be any name
			continue
		case strings.ContainsAny(flags, "fF"):
			continue
		case hasValue:
			b = bind(arg.with(text))
			a.subscript = a.subscript || strings.HasPrefix(text, "(") && hasSubstitution(text)
		case b == nil && builtin == "local":
			b = bind()
		case b == nil:
			old, _ := a.lookup(name)
			a.print(old.first().with(hole))
			b = &binding{items: slices.Clip(old.items), sparse: old.sparse}
		}
		if a.call != nil && builtin != "export" && builtin != "readonly" && !strings.Contains(flags, "g") && a.call.locals[name] == nil {
			a.call.locals[name] = a.get(name)
		}
		b.exported = builtin == "export" || strings.Contains(flags, "x")
		b.nameref = builtin != "export" && strings.Contains(flags, "n")
		b.sparse = b.sparse || strings.Contains(flags, "A")
		if strings.Contains(flags, "l") {
			b.fold = strings.ToLower
		} else if strings.Contains(flags, "u") {
			b.fold = strings.ToUpper
		}
		a.assign(name, b)
	}
}

// splitFlags returns the letters of a builtin's leading options, and what follows them.
func splitFlags(args []value) (string, []value) {
	var flags strings.Builder
	for len(args) > 0 && len(args[0].text) > 1 && args[0].text[0] == '-' {
		flag := args[0].text
		if args = args[1:]; flag == "--" {
			break
		}
		flags.WriteString(flag[1:])
	}
	return flags.String(), args
}
