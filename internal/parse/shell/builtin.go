package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// builtin follows the builtins that change the shell itself. What they do with
// files is in the table, like any program's.
func (a *analyzer) builtin(name string, argv []value) {
	flags, args := splitFlags(argv[1:])
	switch name {
	case "cd", "pushd", "popd":
		a.changeFolder(name, flags, args)
	case "export", "local", "declare", "typeset", "readonly":
		a.declareWords(argv, nil)
	case "eval":
		a.script(joinValues(args, " "))
	case "trap":
		if len(args) > 1 && args[0].text != "-" {
			a.trap(args[0])
		}
	case "alias":
		for _, arg := range args {
			if name, text, ok := strings.Cut(arg.text, "="); ok {
				a.set(keyAlias+name, bind(arg.with(text)))
			}
		}
	case "set":
		a.setOptions(argv[1:])
	case "shopt":
		for _, arg := range args {
			if strings.Contains(flags, "s") {
				a.set(keyOption+arg.text, bind())
			}
		}
	case "shift":
		a.shift(args)
	case "unset":
		a.unset(flags, args)
	case "let", "test", "[":
		a.evaluates = a.evaluates || name == "let" || slices.ContainsFunc(argv, func(v value) bool { return v.text == "-v" })
	case "compgen":
		if hasSubstitution(joinValues(args, " ").text) {
			a.unreadable("compgen runs the commands in its words")
		}
	case "hash", "enable":
		if strings.ContainsAny(flags, "pf") {
			a.unreadable(name + " gives a program another name")
		}
	case "exit":
		a.left = true
	case "return":
		a.leave(a.call)
	case "break", "continue":
		a.leaveLoop(name, args)
	}
}

// leaveLoop follows break and continue. Each loop is two scopes: a pass inside the whole.
func (a *analyzer) leaveLoop(builtin string, args []value) {
	loops := 1
	if len(args) > 0 {
		loops, _ = strconv.Atoi(args[0].text)
	}
	s := a.loop
	for ; loops > 1 && s != nil && s.outer != nil && s.outer.outer != nil; loops-- {
		s = s.outer.outer
	}
	if builtin == "break" && s != nil {
		s = s.outer
	}
	a.leave(s)
}

func (a *analyzer) changeFolder(builtin, flags string, args []value) {
	a.set(keyFallback, nil) // a second cd is taken to start where the first one meant to go
	old, stack := a.cwd(), a.pick(keyDirStack)
	if stack == nil {
		stack = bind()
	}
	var to value
	switch {
	case builtin != "cd" && len(args) == 0:
		if len(stack.items) == 0 {
			return
		}
		to, stack = stack.items[0], bind(stack.items[1:]...)
	case len(args) == 0:
		to = a.valueOf("HOME")
	case args[0].text == "-":
		if to = a.valueOf("OLDPWD"); !a.isSet("OLDPWD") && a.choose(2) == 1 {
			return
		}
	case a.isSet("CDPATH") && !isAbsolute(args[0].text) && a.choose(2) == 1:
		to = literal(a.valueOf("CDPATH").text + "/" + args[0].text)
	default:
		to = args[0]
	}
	if builtin == "pushd" && a.spend(len(stack.items)/8) {
		stack = bind(append([]value{literal(old)}, stack.items...)...)
	}
	a.set(keyDirStack, stack)
	dir := a.enter(to, !strings.Contains(flags, "P"))
	a.set("OLDPWD", &binding{items: []value{literal(old)}, exported: true})
	// A cd that nothing checks, to a folder that is not there, leaves the shell where it was.
	if !a.guarded && !a.busy && !a.isSet(keyOption+"errexit") && a.env.IsDir != nil && literal(dir).known() && !a.isDir(dir) {
		a.set(keyFallback, nil, bind(literal(old)))
	}
}

// enter makes to the working folder. The shell's own cd is logical: it drops
// x/.. without looking at what x is.
func (a *analyzer) enter(to value, logical bool) string {
	dir := a.absolute(to.text)
	if to.text == hole && len(to.found) == 1 {
		dir = to.found[0].Path + "/" + hole
	}
	if logical && !strings.HasPrefix(dir, hole) {
		dir = path.Clean(dir)
	}
	a.spendOn(dir)
	// Another project's settings can make git or make run anything.
	a.altered = a.altered || !isInside(a.env.Cwd, path.Clean(dir))
	a.set(keyCwd, bind(literal(dir)))
	if a.isSet(keyFallback) {
		a.set(keyFallback, nil)
	}
	return dir
}

// trap follows a handler where it is set. Variables that are set later are
// unknown to it.
func (a *analyzer) trap(handler value) {
	a.subshell(func() {
		a.set(keyOutput, nil)
		a.script(handler)
	})
	a.traps = append(a.traps, handler)
}

// runTraps follows the handlers that a shell has set once more at its end, when
// the variables and functions that they use are all there.
func (a *analyzer) runTraps(from int) {
	for _, handler := range a.traps[from:] {
		a.subshell(func() { a.script(handler) })
	}
	a.traps = a.traps[:from]
}

func (a *analyzer) setOptions(args []value) {
	if len(args) == 0 {
		a.print(value{text: hole, from: &origin{wholeEnv: true}})
	}
	for i := 0; i < len(args); i++ {
		word := args[i].text
		if word == "--" {
			a.set(keyParams, bind(args[i+1:]...))
			return
		}
		if !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "+") {
			a.set(keyParams, bind(args[i:]...))
			return
		}
		var state *binding
		if word[0] == '-' {
			state = bind()
		}
		if strings.Contains(word, "e") {
			a.set(keyOption+"errexit", state)
		}
		if strings.Contains(word, "a") {
			a.set(keyOption+"allexport", state)
		}
		if strings.Contains(word, "o") && i+1 < len(args) {
			i++
			a.set(keyOption+args[i].text, state)
		}
	}
}

func (a *analyzer) shift(args []value) {
	n, params := 1, a.pick(keyParams).items
	if len(args) > 0 {
		n, _ = strconv.Atoi(args[0].text)
	}
	if n > 0 && n <= len(params) {
		a.set(keyParams, bind(params[n:]...))
	}
}

func (a *analyzer) unset(flags string, args []value) {
	a.evaluates = true
	for _, arg := range args {
		if !syntax.ValidName(arg.text) {
			continue
		}
		if strings.Contains(flags, "f") || !a.isSet(arg.text) {
			a.set(keyFunction+arg.text, nil)
		}
		if !strings.Contains(flags, "f") {
			a.assign(arg.text, bind(literal("")))
		}
	}
}

// readInto follows read and mapfile, which set names from any line of the input.
func (a *analyzer) readInto(names []value, array bool) {
	a.evaluates = true
	in := a.input()
	if len(names) == 0 {
		names = []value{literal("REPLY"), literal("MAPFILE")}
	}
	lines := strings.Split(strings.TrimSuffix(in.text, "\n"), "\n")
	if len(lines) > maxBindings {
		lines = append(lines[:maxBindings-1], hole)
	}
	separators := a.separators()
	words := items(in.with(lines[a.choose(len(lines))]), separators)
	for i, name := range names {
		b := bind(in.with(hole))
		switch {
		case !syntax.ValidName(name.text):
			continue
		case array && in.text != hole:
			b = &binding{sparse: true, items: items(in, separators+"\n")}
		case i < len(words) && i == len(names)-1:
			b = bind(joinValues(words[i:], " "))
		case i < len(words):
			b = bind(words[i])
		}
		a.assign(name.text, b)
	}
}
