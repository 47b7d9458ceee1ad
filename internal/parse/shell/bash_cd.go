package shell

import "strings"

// changeFolder follows cd, pushd and popd.
func (a *analyzer) changeFolder(builtin string, flags flagLetters, args []value) {
	a.unset(keyFallbackCwd) // a second cd is taken to start where the first one meant to go
	previous := literal(a.cwd())
	stack := a.pick(keyDirStack)
	if stack == nil {
		stack = bind()
	}

	if changesOnlyStack := builtin != "cd" && flags.has('n'); changesOnlyStack {
		a.set(keyDirStack, a.changeStack(builtin, stack, args))
		return
	}

	var to value
	if takesFromStack := builtin != "cd" && len(args) == 0; takesFromStack {
		if len(stack.items) == 0 {
			return
		}
		to = stack.items[0]
		stack = bind(stack.items[1:]...)
	} else {
		var moves bool
		to, moves = a.cdDestination(args)
		if !moves {
			return
		}
	}
	if builtin == "pushd" {
		stack = a.pushFolder(stack, previous)
	}
	a.set(keyDirStack, stack)

	logical := !flags.has('P')
	dir := a.enter(to, logical)
	a.set("OLDPWD", &binding{items: []value{previous}, exported: true})
	if a.cdMayFailUnnoticed(dir) {
		// There are two bindings: none if the cd worked, and the previous folder if it did not.
		a.set(keyFallbackCwd, nil, bind(previous))
	}
}

// changeStack follows pushd -n and popd -n, which stay in the working folder.
func (a *analyzer) changeStack(builtin string, stack *binding, args []value) *binding {
	switch {
	case builtin == "pushd" && len(args) > 0:
		return a.pushFolder(stack, args[0])
	case builtin == "popd" && len(stack.items) > 0:
		return bind(stack.items[1:]...)
	}
	return stack
}

// cdDestination returns where cd goes with these arguments, and false if it stays.
func (a *analyzer) cdDestination(args []value) (to value, moves bool) {
	if len(args) == 0 {
		return a.valueOf("HOME"), true
	}
	to = args[0]
	if a.zsh && len(args) == 2 { // cd old new replaces a part of the folder's path
		return literal(strings.Replace(a.cwd(), to.text, args[1].text, 1)), true
	}
	if to.text == "-" {
		to = a.valueOf("OLDPWD")
		if a.isSet("OLDPWD") {
			return to, true
		}
		hasNoPrevious := a.chooseBool() // the shell may or may not have inherited one
		return to, !hasNoPrevious
	}
	if a.isSet("CDPATH") && !isAbsolute(to.text) {
		foundInCdpath := a.chooseBool()
		if foundInCdpath {
			to = literal(a.valueOf("CDPATH").text + "/" + to.text)
		}
	}
	return to, true
}

func (a *analyzer) pushFolder(stack *binding, dir value) *binding {
	if !a.spend(len(stack.items) / stackItemsPerStep) {
		return stack
	}
	return bind(append([]value{dir}, stack.items...)...)
}

// cdMayFailUnnoticed reports whether dir is missing, and the script would go on
// in its old folder without noticing.
func (a *analyzer) cdMayFailUnnoticed(dir string) bool {
	if a.failureChecked || a.isSet(keyOption+"errexit") {
		return false
	}
	canTell := !a.programRan && a.env.IsDir != nil && !strings.Contains(dir, hole)
	return canTell && !a.isDir(dir)
}
