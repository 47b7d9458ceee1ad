package shell

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// withDashes gives a dash to the options in a pattern's words that the command's program may spell without one.
func (c comparison) withDashes(words []string) []string {
	if len(words) == 0 {
		return words
	}
	traits := c.command.traits
	if traits.has(traitDashless) && looksLikeSubcommand(words[0]) { // tar czf
		either := "{-" + words[0] + "," + words[0] + "}"
		return append([]string{either}, words[1:]...)
	}
	if traits.has(traitSlashed) {
		words = slices.Clone(words)
		for i, word := range words {
			words[i] = dashesForSlashes(word)
		}
	}
	return words
}

// dashesForSlashes is dashForSlash for a word of a pattern: !/L is !-l, and /{E,S} is {-e,-s}.
func dashesForSlashes(word string) string {
	if isRuledOut(word) {
		return "!" + dashesForSlashes(word[1:])
	}
	forms := alternatives(word)
	if len(forms) == 1 {
		return dashForSlash(word)
	}
	forms = forms[:len(forms)-1] // the last is the word itself
	for i, form := range forms {
		forms[i] = dashForSlash(form)
	}
	return "{" + strings.Join(forms, ",") + "}"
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
		if hasValue && c.hasValueAfter(i, wanted) {
			return true
		}
		if !hasValue && c.isOn(x) {
			return true
		}
	}
	if hasWildcard(name) { // it may match a whole word, with its value
		fitsWord := func(w Word) bool { return fits(name, w.Text) }
		return !hasValue && !c.strict && slices.ContainsFunc(c.command.Args, fitsWord)
	}
	return c.isCluster(name) && c.hasEveryLetter(word[1:])
}

// isPlainWord reports whether x follows a wrapper's command or an interpreter's script.
// Options there are not taken apart, since nothing is known of them.
func (x arg) isPlainWord() bool {
	return slices.Contains([]role{roleCmd, roleLine, roleRest, roleArgs}, x.role)
}

// isOn reports whether the option x counts as given. A value such as "false" switches it off.
func (c comparison) isOn(x arg) bool {
	_, attached, hasValue := strings.Cut(x.text, "=")
	if x.isPlainWord() && hasValue {
		return !c.strict && !option{}.isSwitchedOffBy(attached, false)
	}
	return !x.isOff
}

// hasValueAfter reports whether option i may have a value that fits wanted.
func (c comparison) hasValueAfter(i int, wanted string) bool {
	args := c.command.args
	if _, attached, hasValue := strings.Cut(args[i].text, "="); hasValue && args[i].isPlainWord() {
		return c.fitsValue(wanted, args[i].withText(attached))
	}
	if i+1 == len(args) {
		return false
	}
	next := args[i+1]
	mayBeValue := next.kind == kindValue || next.kind == kindOperandOrValue || args[i].isPlainWord()
	// Some programs take the "=" of -n=a for a part of the value, and others do not.
	withoutSign := next.withText(strings.TrimPrefix(next.text, "="))
	fitsEither := c.fitsValue(wanted, next.value) || c.fitsValue(wanted, withoutSign)
	return mayBeValue && fitsEither
}

// isCluster reports whether the command's program takes name for several options, as with -rf.
func (c comparison) isCluster(name string) bool {
	hasSeveralLetters := utf8.RuneCountInString(name) > len("-x")
	return hasSeveralLetters && !strings.HasPrefix(name, "--") && !c.command.traits.has(traitLongOptions)
}

// hasEveryLetter reports whether the command has each option of a cluster, which may end in a value: -sXPUT.
func (c comparison) hasEveryLetter(letters string) bool {
	for i, letter := range letters {
		name := "-" + string(letter)
		_, size := utf8.DecodeRuneInString(letters[i:])
		rest := strings.TrimPrefix(letters[i+size:], "=")
		if rest != "" && c.hasSureValue(name, rest) {
			return true
		}
		if !c.hasOption(name) {
			return false
		}
	}
	return true
}

// hasSureValue reports whether the option name has a value that fits wanted, and could not be an operand instead.
func (c comparison) hasSureValue(name, wanted string) bool {
	args := c.command.args
	for i := 1; i < len(args); i++ {
		if args[i].kind == kindValue && c.isOption(args[i-1], name) && c.hasValueAfter(i-1, wanted) {
			return true
		}
	}
	return false
}

// isOption reports whether x is the option name, under any of its spellings.
func (c comparison) isOption(x arg, name string) bool {
	if x.isPlainWord() {
		spelled, _, _ := strings.Cut(x.text, "=")
		return fits(name, spelled) || fits(name, x.text)
	}
	if x.kind != kindOption {
		return false
	}
	if fits(name, x.text) || slices.Contains(x.names, name) {
		return true
	}
	traits := c.command.traits
	if traits.has(traitLongOptions) { // -name and --name are the same, and to PowerShell -Name too
		word, text := strings.TrimLeft(name, "-"), strings.TrimLeft(x.text, "-")
		fitsInOtherCase := len(word) > 1 && c.fitsInOtherCase(word, text)
		if fits(word, text) || fitsInOtherCase {
			return true
		}
	}
	return !c.strict && traits.has(traitAbbreviates) && abbreviates(x.text, name)
}
