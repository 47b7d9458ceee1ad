package shell

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// comparison looks for the words of a pattern among a command's arguments.
type comparison struct {
	command     *Command
	strict      bool // doubt counts against a match
	unknownFits bool // an unknown word is taken to be the one that is looked for
}

// fits reports whether a word of a pattern, which may be a glob, matches s.
func fits(word, s string) bool {
	if word == s {
		return true
	}
	return hasWildcard(word) && globMatcher(word)(s)
}

// fitsValue reports whether a word of a pattern matches an operand or an option's value.
func (c comparison) fitsValue(word string, v value) bool {
	if fits(word, v.text) {
		return true
	}
	if c.unknownFits && !v.known() {
		knownStart, _, _ := strings.Cut(v.text, hole)
		if fits(quoteGlob(knownStart)+"*", word) {
			return true
		}
	}
	// As paths, ./a/ and a are the same.
	mayBePaths := strings.Contains(word, "/") || strings.Contains(v.text, "/")
	return mayBePaths && v.text != "" && fits(path.Clean(word), path.Clean(v.text))
}

// hasAll reports whether the command has all of a pattern's words.
func (c comparison) hasAll(words []string) bool {
	next := 0             // the index of the first argument that no operand has used or passed
	inSubcommands := true // the words so far were all subcommands
	for i := 0; i < len(words); i++ {
		word := words[i]
		switch {
		case word == "--":
			// The command need not have it.
		case isDashed(word):
			inSubcommands = false
			nextIsItsValue := i+1 < len(words) && c.hasOption(word+"="+words[i+1])
			if nextIsItsValue {
				i++
			} else if !c.hasOption(word) {
				return false
			}
		default:
			if !c.strict && !looksLikeSubcommand(word) {
				inSubcommands = false
			}
			at, found := c.findOperand(word, next, inSubcommands)
			if !found {
				return word == "*" && i == len(words)-1 // a last * also matches no operand
			}
			next = at + 1
		}
	}
	return true
}

func looksLikeSubcommand(word string) bool {
	startsWithLetter := word != "" && 'a' <= word[0] && word[0] <= 'z'
	return startsWithLetter && !strings.ContainsAny(word, "/.")
}

// findOperand returns the index of the operand that fits word, from start on. A
// subcommand must be the next operand: git stash push is not git push.
func (c comparison) findOperand(word string, start int, isSubcommand bool) (at int, found bool) {
	args := c.command.args
	mustBeNext := c.strict && isSubcommand
	for i := start; i < len(args); i++ {
		x := args[i]
		isWrappedCommand := x.role == roleCmd // as in python -m pip
		if !x.mayBeOperand() && !isWrappedCommand {
			continue
		}
		if c.fitsValue(word, x.value) {
			// In `tool --profile list wipe`, list may be the option's value and wipe the subcommand.
			isDoubtful := x.kind == kindOperandOrValue && slices.ContainsFunc(args[i+1:], mayBeSubcommand)
			if mustBeNext && isDoubtful {
				return 0, false
			}
			return i, true
		}
		if mustBeNext {
			return 0, false
		}
		if isSubcommand && takesSubcommandsPlace(x) {
			return 0, false
		}
	}
	return 0, false
}

func mayBeSubcommand(x arg) bool { return x.kind == kindOperand && looksLikeSubcommand(x.text) }

// takesSubcommandsPlace reports whether no subcommand can follow x. Files do not
// count, since the word in "rm secrets" only looks like a subcommand.
func takesSubcommandsPlace(x arg) bool {
	isFile := x.role == roleRemove || x.role == roleRead || x.role == roleWrite
	isToolchain := strings.HasPrefix(x.text, "+") // cargo +nightly publish
	return x.kind == kindOperand && !isFile && !isToolchain
}

// hasOption reports whether the command has the option word, which is a name or
// name=value. For -rf it is enough to have every letter.
func (c comparison) hasOption(word string) bool {
	name, wanted, hasValue := strings.Cut(word, "=")
	for i, x := range c.command.args {
		mayBeAnyOption := x.mayBeOperand() && strings.HasPrefix(x.text, hole)
		if c.unknownFits && mayBeAnyOption {
			return true
		}
		if !c.isOption(x, name) {
			continue
		}
		if !hasValue || c.hasValueAt(i+1, wanted) {
			return true
		}
	}
	switch {
	case hasValue:
		return false
	case hasWildcard(name): // it may match a whole word, with its value
		return !c.strict && slices.ContainsFunc(c.command.Args, func(w Word) bool { return fits(name, w.Text) })
	}
	return c.isCluster(name) && c.hasEveryLetter(name[1:])
}

// hasValueAt reports whether argument i may be an option's value, and fits wanted.
func (c comparison) hasValueAt(i int, wanted string) bool {
	if i >= len(c.command.args) {
		return false
	}
	x := c.command.args[i]
	mayBeValue := x.kind == kindValue || x.kind == kindOperandOrValue
	return mayBeValue && c.fitsValue(wanted, x.value)
}

// isCluster reports whether the command's program takes name for several options, as with -rf.
func (c comparison) isCluster(name string) bool {
	hasSeveralLetters := utf8.RuneCountInString(name) > len("-x")
	return hasSeveralLetters && !strings.HasPrefix(name, "--") && !c.command.traits.has(traitLongOptions)
}

func (c comparison) hasEveryLetter(letters string) bool {
	for _, letter := range letters {
		if !c.hasOption("-" + string(letter)) {
			return false
		}
	}
	return true
}

// isOption reports whether x is the option name, under any of its spellings.
func (c comparison) isOption(x arg, name string) bool {
	// After a wrapper's command or an interpreter's script, options are plain words.
	if x.role == roleRest || x.role == roleArgs {
		return fits(name, x.text)
	}
	if x.kind != kindOption {
		return false
	}
	if fits(name, x.text) || slices.Contains(x.names, name) {
		return true
	}
	traits := c.command.traits
	if traits.has(traitLongOptions) && fits(strings.TrimLeft(name, "-"), strings.TrimLeft(x.text, "-")) {
		return true // -name and --name are the same
	}
	return !c.strict && traits.has(traitAbbreviates) && abbreviates(x.text, name)
}
