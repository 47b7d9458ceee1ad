package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"hookpin/internal/parse/spelling"
)

// simpleCommand follows NAME=value words and the command after them.
func (a *analyzer) simpleCommand(c *syntax.CallExpr) {
	argv := a.expandCommand(c.Args)
	if len(argv) == 0 {
		for _, assignment := range c.Assigns {
			b := a.assignedBinding(assignment)
			a.trace(b.items)
			a.assign(assignment.Name.Value, b)
		}
		a.proof = proof{}
		return
	}

	// Before a command, the assignments hold for that command alone.
	wasAltered := a.altered
	hidden := make([]variable, len(c.Assigns))
	for i, assignment := range c.Assigns {
		hidden[i] = a.get(assignment.Name.Value)
		a.exportForCommand(assignment.Name.Value, a.assignedBinding(assignment))
	}
	alteredByAssignments := a.altered && !wasAltered

	a.trace(argv)
	a.dispatch(argv)
	a.proof = a.commandProof(argv)
	a.lastArg = argv[len(argv)-1]

	for i, assignment := range slices.Backward(c.Assigns) {
		a.set(assignment.Name.Value, hidden[i]...)
	}
	if alteredByAssignments {
		a.altered = false
	}
}

// dispatch runs argv as an alias, a function, a builtin or a program.
func (a *analyzer) dispatch(argv []value) {
	name := argv[0].text
	if a.isSet(keyAlias + name) {
		a.maybe(func() { a.runAlias(argv) }) // bash may or may not expand aliases
	}
	if a.isSet(keyFunction + name) {
		b := a.pick(keyFunction + name)
		if b != nil && b.function != nil {
			a.callFunction(b.function, argv[1:])
			// A child shell has the function only if it was exported, so there the program may run too.
			if b.shellDepth == a.shellDepth {
				return
			}
		}
	}
	a.runProgram(argv)
}

func (a *analyzer) runAlias(argv []value) {
	key := keyAlias + argv[0].text
	alias := a.pick(key)
	if alias == nil {
		return
	}
	outerParams := a.get(keyParams)
	a.unset(key) // an alias is not expanded within itself
	a.set(keyParams, bind(argv[1:]...))

	text := alias.first()
	a.runScript(text.withText(text.text + ` "$@"`))

	a.set(keyParams, outerParams...)
	a.set(key, alias)
}

// function is a shell function that the script defines.
type function struct {
	body    *syntax.Stmt
	source  string // the text that body was parsed from
	running int    // how many calls of it are being followed
}

func (a *analyzer) defineFunction(c *syntax.FuncDecl) {
	f := &function{body: c.Body, source: a.source}
	names := namesOf(c.Name, c.Names)
	if len(names) == 0 { // zsh calls a function without a name at once
		a.callFunction(f, a.expandWords(c.Args...))
	}
	for _, name := range names {
		a.set(keyFunction+name, &binding{function: f, shellDepth: a.shellDepth})
		if isCalledByShell(name) {
			a.subshell(func() { a.callFunction(f, []value{unknown()}) })
		}
	}
}

// namesOf returns the names of a function or of a loop's variables. Only zsh has several.
func namesOf(one *syntax.Lit, several []*syntax.Lit) (names []string) {
	if one != nil {
		return []string{one.Value}
	}
	for _, name := range several {
		names = append(names, name.Value)
	}
	return names
}

// isCalledByShell reports whether bash or zsh calls the function of this name by itself.
func isCalledByShell(name string) bool {
	return spelling.HasPrefix(name, "command_not_found_handle", "TRAP", "chpwd", "zshexit")
}

func (a *analyzer) callFunction(f *function, args []value) {
	const maxRecursion = 2
	if f.running > maxRecursion {
		return
	}
	outerSource := a.source
	outerLoop := a.loop
	a.source = f.source
	a.loop = nil
	f.running++
	a.inScope(&a.call, func() {
		a.call.hidden[keyParams] = a.get(keyParams)
		a.set(keyParams, bind(args...))
		a.statement(f.body)
	})
	f.running--
	a.source = outerSource
	a.loop = outerLoop
}
