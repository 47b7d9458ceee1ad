package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// builtin follows the builtins that change the shell itself, and ignores any other
// name. What a builtin does with files is in the table, like any program's.
func (a *analyzer) builtin(argv []value) {
	name := argv[0].text
	flags, args := splitFlags(argv[1:])
	if a.zsh {
		a.zshBuiltin(name, flags, args)
	}
	switch name {
	case "cd", "pushd", "popd":
		a.changeFolder(name, flags, args)
	case "export", "local", "declare", "typeset", "readonly":
		a.declare(argv, nil)
	case "eval":
		a.runScript(joinValues(args, " "))
	case "trap":
		if len(args) > 1 && args[0].text != "-" {
			a.setTrap(args[0])
		}
	case "alias":
		a.defineAliases(args)
	case "set":
		a.setOptionsAndParams(argv[1:])
	case "shopt":
		if flags.has('s') {
			for _, option := range args {
				a.switchOption(option.text, true)
			}
		}
	case "shift":
		a.shift(args)
	case "unset":
		a.unsetNames(flags, args)
	case "let":
		a.evaluatesText = true
	case "source", ".", "getopts":
		a.setUnseen = true
	case "test", "[":
		if slices.ContainsFunc(argv, func(v value) bool { return v.text == "-v" }) {
			a.evaluatesText = true
		}
	case "compgen":
		if hasSubstitution(joinValues(args, " ").text) {
			a.unreadable("compgen runs the commands in its words")
		}
	case "hash", "enable":
		if flags.has('p') || flags.has('f') {
			a.unreadable(name + " gives a program another name")
		}
	case "exit":
		a.branchEnded = true
	case "return":
		a.leave(a.call)
	case "break", "continue":
		a.leaveLoop(name, args)
	}
}

// flagLetters is the letters of a builtin's options: "rx" for -r -x.
type flagLetters string

func (f flagLetters) has(letter rune) bool { return strings.ContainsRune(string(f), letter) }

// splitFlags returns a builtin's leading options, and what follows them.
func splitFlags(args []value) (flagLetters, []value) {
	var letters strings.Builder
	for len(args) > 0 && isDashed(args[0].text) {
		flag := args[0].text
		args = args[1:]
		if flag == "--" {
			break
		}
		letters.WriteString(flag[1:])
	}
	return flagLetters(letters.String()), args
}

// countArgument returns the number in `shift 2` or `break 2`. It is 1 if it is
// left out, and 0 if it is not a number.
func countArgument(args []value) int {
	if len(args) == 0 {
		return 1
	}
	n, _ := strconv.Atoi(args[0].text)
	return n
}

func (a *analyzer) defineAliases(args []value) {
	for _, definition := range args {
		if name, text, ok := strings.Cut(definition.text, "="); ok {
			a.set(keyAlias+name, bind(definition.withText(text)))
		}
	}
}

// setTrap follows a handler where it is set, since it may run at any time from
// then on. runTraps follows it again with the variables that are set later.
func (a *analyzer) setTrap(handler value) {
	a.subshell(func() {
		a.unset(keyOutput)
		a.runScript(handler)
	})
	a.traps = append(a.traps, handler)
}

// runTraps follows the handlers of a shell that ends, which are a.traps[from:].
func (a *analyzer) runTraps(from int) {
	for _, handler := range a.traps[from:] {
		a.subshell(func() { a.runScript(handler) })
	}
	a.traps = a.traps[:from]
}

// setOptionsAndParams follows the builtin set.
func (a *analyzer) setOptionsAndParams(args []value) {
	if len(args) == 0 {
		a.print(a.wholeEnvironment(isAnyBinding))
	}
	for i := 0; i < len(args); i++ {
		word := args[i].text
		on := strings.HasPrefix(word, "-")
		switch {
		case word == "--":
			a.set(keyParams, bind(args[i+1:]...))
			return
		case !on && !strings.HasPrefix(word, "+"):
			a.set(keyParams, bind(args[i:]...))
			return
		case a.zsh && strings.Trim(word, harmlessOptionLetters) != "":
			a.notFollowedInZsh("option", word)
		}
		flags := flagLetters(word)
		for letter, name := range map[rune]string{'e': "errexit", 'u': "nounset", 'x': "xtrace", 'a': "allexport"} {
			if flags.has(letter) {
				a.switchOption(name, on)
			}
		}
		if flags.has('o') && i+1 < len(args) {
			i++
			a.setOption(args[i].text, on)
		}
	}
}

// setOption switches an option that the script names, as with set -o.
func (a *analyzer) setOption(name string, on bool) {
	if a.zsh {
		a.setZshOption(name, on)
	} else {
		a.switchOption(name, on)
	}
}

func (a *analyzer) switchOption(name string, on bool) {
	if on {
		a.set(keyOption+name, bind())
	} else {
		a.unset(keyOption + name)
	}
}

func (a *analyzer) shift(args []value) {
	params := a.pick(keyParams).items
	if n := countArgument(args); n > 0 && n <= len(params) {
		a.set(keyParams, bind(params[n:]...))
	}
}

// unsetNames follows the builtin unset.
func (a *analyzer) unsetNames(flags flagLetters, names []value) {
	a.evaluatesText = true
	onlyFunctions := flags.has('f')
	for _, name := range names {
		if !syntax.ValidName(name.text) {
			continue
		}
		if onlyFunctions || !a.isSet(name.text) {
			a.unset(keyFunction + name.text)
		}
		if !onlyFunctions {
			// Without any binding, the name would have its inherited value again.
			a.assign(name.text, bind(literal("")))
		}
	}
}

// readInto follows read and mapfile, which set names from any one line of the
// input, or an array from all of it.
func (a *analyzer) readInto(names []value, asArray bool) {
	a.evaluatesText = true
	if len(names) == 0 {
		names = []value{literal("REPLY"), literal("MAPFILE")}
	}
	input := a.input()
	lines := strings.Split(strings.TrimSuffix(input.text, "\n"), "\n")
	separators := a.separators()
	var words []value
	at := a.choose(min(len(lines), maxBindings))
	if isSurplus := at == maxBindings-1 && len(lines) > maxBindings; isSurplus {
		words = a.anyWordsOf(input, lines[at:], len(names))
	} else {
		words = input.withText(lines[at]).split(separators)
	}
	for i, name := range names {
		if !syntax.ValidName(name.text) {
			continue
		}
		var b *binding
		switch {
		case asArray && input.text != hole:
			b = &binding{isArray: true, sparse: true, items: input.split(separators + "\n")}
		case i >= len(words):
			b = bind(input.withText(hole))
		case i == len(names)-1: // the last name gets the rest of the line
			b = bind(joinValues(words[i:], " "))
		default:
			b = bind(words[i])
		}
		a.assign(name.text, b)
	}
}

// anyWordsOf returns the words that read gives a number of names, each standing for its place in any of lines.
func (a *analyzer) anyWordsOf(input value, lines []string, names int) []value {
	columns := make([][]value, names)
	for _, line := range lines {
		if !a.spendOn(line) {
			break
		}
		words := input.withText(line).split(a.separators())
		for i := range min(names, len(words)) {
			word := words[i]
			if i == names-1 {
				word = joinValues(words[i:], " ")
			}
			columns[i] = append(columns[i], word)
		}
	}
	words := make([]value, names)
	for i, column := range columns {
		words[i] = anyOf(column)
	}
	return words
}

// printInto follows printf -v name.
func (a *analyzer) printInto(name string, printed value) {
	a.evaluatesText = true
	if syntax.ValidName(name) {
		a.assign(name, bind(printed))
	}
}
