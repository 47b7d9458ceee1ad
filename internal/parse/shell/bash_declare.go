package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// declareClause follows export, local, declare, typeset and readonly where the
// parser knows them for such. After `builtin` or in quotes, they are plain commands.
func (a *analyzer) declareClause(c *syntax.DeclClause) {
	for _, assignment := range c.Assigns {
		a.assignedBinding(assignment) // for the commands in it
	}
	argv := []value{literal(c.Variant.Value)}
	assigned := map[string]*binding{}
	expand := func(w *syntax.Word) []value { return a.expandWords(w) }
	if c.Variant.Value == "export" {
		expand = a.expandAssignments
	}
	for _, argument := range c.Args {
		if argument.Name == nil { // an option, or a word that is yet to be expanded
			argv = append(argv, expand(argument.Value)...)
			continue
		}
		argv = append(argv, literal(argument.Name.Value))
		if !argument.Naked {
			assigned[argument.Name.Value] = a.assignedBinding(argument)
		}
	}
	a.reportCommand(a.newCommand(argv, traitNeutral))
	a.declare(argv, assigned)
}

// declare follows one of those builtins. An argument is name=value or a name
// alone, whose value may be in assigned.
func (a *analyzer) declare(argv []value, assigned map[string]*binding) {
	builtin := argv[0].text
	flags, args := splitFlags(argv[1:])
	if builtin != "export" {
		a.evaluatesText = true
	}
	if len(args) == 0 {
		a.print(a.wholeEnvironment(isAnyBinding))
	}
	namesFunctions := flags.has('f') || flags.has('F')
	isGlobal := builtin == "export" || builtin == "readonly" || flags.has('g')

	for _, argument := range args {
		name, text, hasValue := strings.Cut(argument.text, "=")
		if !syntax.ValidName(name) {
			a.altered = true // it may be any name, such as PATH
			a.load(argument)
			continue
		}
		if namesFunctions {
			continue
		}
		b := assigned[name]
		switch {
		case hasValue:
			b = bind(argument.withText(text))
			if strings.HasPrefix(text, "(") && hasSubstitution(text) { // declare -a 'b=($(cmd))'
				a.holdsSubscriptCommand = true
			}
		case b == nil && builtin == "local":
			b = bind()
		case b == nil:
			old, _ := a.lookup(name)
			if flags.has('p') {
				a.print(old.first().withText(hole))
			}
			b = &binding{items: slices.Clip(old.items), isArray: old.isArray, sparse: old.sparse}
		}
		if !isGlobal {
			a.makeLocal(name)
		}
		a.trace(b.items)
		b.setAttributes(builtin, flags)
		a.assign(name, b)
	}
}

// makeLocal has name get its present value back when the running function returns.
func (a *analyzer) makeLocal(name string) {
	if a.call != nil && a.call.hidden[name] == nil {
		a.call.hidden[name] = a.get(name)
	}
}

func (b *binding) setAttributes(builtin string, flags flagLetters) {
	b.exported = builtin == "export" || flags.has('x')
	b.nameref = builtin != "export" && flags.has('n')
	b.isArray = b.isArray || flags.has('a') || flags.has('A')
	b.sparse = b.sparse || flags.has('A')
	if flags.has('l') {
		b.changeCase = strings.ToLower
	} else if flags.has('u') {
		b.changeCase = strings.ToUpper
	}
}
