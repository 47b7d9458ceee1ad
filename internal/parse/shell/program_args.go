package shell

import (
	"slices"
	"strings"
)

// arg is an option, an option's value or an operand. One word may give several:
// -xf=a is two options and a value.
type arg struct {
	value
	names   []string // of the subcommand or option that it is, or is a value of
	role    role     // empty for an option
	index   int      // of its word, among the command's arguments
	kind    argKind
	implied bool // the value is a shell word from the table, yet to be expanded

	isSubcommand bool // it has a line of its own in the table
	isOff        bool // it is an option that its value switches off, as in --force=false
}

type argKind uint8

const (
	kindOption argKind = iota
	kindValue
	kindOperand
	kindOperandOrValue // it follows an option that the table does not list, so it may be its value
)

func (x arg) mayBeOperand() bool { return x.kind == kindOperand || x.kind == kindOperandOrValue }

// isDashed reports whether text looks like an option. A lone dash is an operand.
func isDashed(text string) bool { return len(text) > 1 && text[0] == '-' }

// sorter gives a command's words their roles, by its program's line in the table.
type sorter struct {
	words []value
	at    int   // the index of the word being sorted
	args  []arg // the result so far

	base  *spec    // the line of the program, or of its last subcommand
	start int      // the index of the first word after that
	modes []string // the headings of the lines under base that options have switched on
	spec  *spec    // base, as those lines change it

	progress
}

// progress is what the words since sorter.start have settled.
type progress struct {
	operands         int  // how many there were
	subcommandsEnded bool // no subcommand can follow
	optionsEnded     bool // no option can follow
	valueMayFollow   bool // the last word was an option that the table does not list
}

// sortArgs returns the line that fits words best, and words with their roles.
func (a *analyzer) sortArgs(program *spec, words []value) (*spec, []arg) {
	if program.traits.has(traitSlashed) {
		words = editEach(words, dashForSlash)
	}
	s := sorter{base: program, spec: program, words: words, args: make([]arg, 0, len(words))}
	for s.at < len(words) {
		if !a.spendOn(words[s.at].text) {
			break
		}
		before := len(s.args)
		s.sortWord(words[s.at])
		added := s.args[before:]
		if strings.HasPrefix(words[s.at].text, "-") {
			lookupSteps := len(s.spec.options)/optionsPerStep + len(s.spec.below)/tableBytesPerStep
			a.spend(len(added) * lookupSteps)
		}
		switched := s.switchModes(added)
		if switched {
			s.restart()
		} else {
			s.at++
		}
	}
	s.assignLastRole()
	return s.spec, s.args
}

// dashForSlash spells an option of a Windows program as the table does: /LOG:x is -log=x. In
// Git Bash it is //LOG:x, since that takes a word with one slash for a path.
func dashForSlash(word string) string {
	name, text, hasValue := strings.Cut(word, ":")
	letters := strings.TrimLeft(name, "/-")
	isPath := strings.ContainsAny(letters, `/\.`+hole) || name == "/tmp"
	if letters == name || letters == "" || isPath {
		return word
	}
	if hasValue {
		return "-" + strings.ToLower(letters) + "=" + text
	}
	return "-" + strings.ToLower(letters)
}

// restart goes back to the word after the last subcommand. A mode may change what
// the words before it mean: in `grep a -e b`, a is a file.
func (s *sorter) restart() {
	s.args = slices.DeleteFunc(s.args, func(x arg) bool { return x.index >= s.start })
	s.at = s.start
	s.progress = progress{}
}

// assignLastRole gives the last operand the role that the table has after the
// repeated one, such as the destination in cp's "read... dest".
func (s *sorter) assignLastRole() {
	roles, repeatAt := s.spec.operands, s.spec.repeatAt
	if repeatAt == 0 || repeatAt >= len(roles) {
		return
	}
	// The only operand of cp is a source, but that of ffmpeg ("loose... write") is its output.
	if s.operands <= repeatAt && roles[0] != roleLoose {
		return
	}
	for i, x := range slices.Backward(s.args) {
		if x.mayBeOperand() {
			s.args[i].role = roles[repeatAt]
			return
		}
	}
}

// sortWord sorts the word v, and the words after it that are its values.
func (s *sorter) sortWord(v value) {
	mayBeValue := s.valueMayFollow
	s.valueMayFollow = false

	traits := s.spec.traits
	name, _, hasValue := strings.Cut(v.text, "=")
	hasDash := strings.HasPrefix(v.text, "-")
	hasTwoDashes := strings.HasPrefix(v.text, "--")
	isProse := hasTwoDashes && strings.ContainsAny(name, " \n") // "-- a comment" in SQL
	switch {
	case s.optionsEnded:
		s.addOperand(v, false)
	case v.text == "--":
		s.optionsEnded = true
		if traits.has(traitRunsAfterDashes) {
			s.giveRemainingWords(roleCmd)
		}
	case strings.HasPrefix(v.text, "+") && s.awaitsShellScript(): // bash +x
		if v.text == "+o" {
			s.addValues(option{}.taking(roleText))
		}
	case traits.has(traitKeyValues) && hasValue && !hasDash: // dd if=x
		s.addLongOption(v.withText("--" + v.text))
	case traits.has(traitDashless) && s.at == 0 && v.text != "" && !hasDash: // tar czf
		s.addCluster(v, false)
	case !isDashed(v.text) || isProse:
		s.addOperand(v, mayBeValue)
	case hasTwoDashes || traits.has(traitLongOptions) || s.listsLongOption(name):
		s.addLongOption(v)
	default:
		s.addCluster(v.withText(v.text[1:]), true)
	}
}

// awaitsShellScript reports whether the program is a shell that has no operand yet.
func (s *sorter) awaitsShellScript() bool {
	first := s.spec.operandRole(0)
	isShell := first == roleSource || first == roleScript
	return isShell && s.operands == 0
}

// listsLongOption reports whether the table has name, with one dash and several
// letters, as one option.
func (s *sorter) listsLongOption(name string) bool {
	if len(name) <= len("-x") {
		return false
	}
	_, listed := s.spec.findOption(name)
	return listed
}

// addLongOption sorts --name or --name=value.
func (s *sorter) addLongOption(v value) {
	name, attached, hasValue := strings.Cut(v.text, "=")
	o, listed := s.spec.findOption(name)
	isOff := o.isSwitchedOffBy(attached, listed)
	s.args = append(s.args, arg{value: v.withText(name), kind: kindOption, names: o.names, index: s.at, isOff: isOff})
	if !hasValue {
		s.addValues(o)
		s.valueMayFollow = !listed
		return
	}
	if !listed {
		o = o.taking(roleLoose)
	} else if len(o.values) == 0 {
		o = o.taking(roleText)
	}
	s.addValues(o, v.withText(attached))
}

// addCluster sorts the letters of -xvf, given without the dash. If valuesAttach, the
// rest of the word may be a letter's value. In tar's form with no dash, it never is.
func (s *sorter) addCluster(word value, valuesAttach bool) {
	const maxLetters = 32
	letters := word.text
	for i, letter := range letters[:min(len(letters), maxLetters)] {
		name := "-" + string(letter)
		o, listed := s.spec.findOption(name)
		rest := letters[min(i+len(string(letter)), len(letters)):]
		if attached, ok := strings.CutPrefix(rest, "="); ok && o.isSwitchedOffBy(attached, listed) { // -v=false
			s.addLongOption(word.withText(name + rest))
			s.valueMayFollow = false
			return
		}
		s.args = append(s.args, arg{value: literal(name), kind: kindOption, names: o.names, index: s.at})
		s.valueMayFollow = !listed

		restLooksLikePath := strings.IndexAny(rest, "/~=@.") == 0
		if !listed && restLooksLikePath { // -I/usr/include
			s.addValues(o.taking(roleLoose), word.withText(strings.TrimPrefix(rest, "=")))
			s.valueMayFollow = false
			return
		}
		if len(o.values) > 0 && valuesAttach && rest != "" { // -ofile
			if s.spec.traits.has(traitSlashed) {
				rest = strings.TrimPrefix(rest, "=")
			}
			s.addValues(o, word.withText(rest))
			return
		}
		s.addValues(o)
	}
}

// addValues takes the values of o: the attached one, if any, then the following words.
func (s *sorter) addValues(o option, attached ...value) {
	for _, wanted := range o.values {
		x := arg{kind: kindValue, names: o.names, role: wanted.role}
		switch {
		case wanted.implied != "":
			x.value = literal(wanted.implied)
			x.implied = true
		case len(attached) > 0:
			x.value = attached[0]
			attached = nil
		case s.nextWordIsValueOf(o):
			s.at++
			x.value = s.words[s.at]
		default:
			return
		}
		x.index = s.at
		s.args = append(s.args, x)
		if x.role == roleCmd {
			s.giveRemainingWords(roleRest)
		}
		for wanted.repeats && s.at+1 < len(s.words) && !isDashed(s.words[s.at+1].text) {
			s.at++
			x.value, x.index = s.words[s.at], s.at
			s.args = append(s.args, x)
		}
	}
}

func (s *sorter) nextWordIsValueOf(o option) bool {
	if s.at+1 == len(s.words) {
		return false
	}
	// BSD's sed takes the next word for a suffix, as in -i '' and -i .bak. No script starts with a dot.
	next := s.words[s.at+1].text
	isSuffix := s.spec.operandRole(s.operands) == roleSed && strings.HasPrefix(next, ".")
	return !o.attachedOnly || next == "" || isSuffix
}

// giveRemainingWords makes all further words operands of role r.
func (s *sorter) giveRemainingWords(r role) {
	s.spec = &spec{
		operands: []role{r},
		repeatAt: 1,
		traits:   s.spec.traits,
		prints:   s.spec.prints,
		program:  s.spec.program,
		unlisted: s.spec.unlisted,
	}
	s.optionsEnded = true
	s.subcommandsEnded = true
}

// addOperand sorts a word that is a subcommand or an operand.
func (s *sorter) addOperand(v value, mayBeValue bool) {
	x := arg{value: v, kind: kindOperand, index: s.at}
	if subcommand, ok := s.findSubcommand(v.text); ok {
		synonyms, _ := s.spec.findOption(v.text)
		s.enterSubcommand(subcommand)
		x.names = synonyms.names
		x.role = roleText
		x.isSubcommand = true
		s.args = append(s.args, x)
		return
	}

	if mayBeValue {
		x.kind = kindOperandOrValue
	}
	x.role = s.spec.operandRole(s.operands)
	s.args = append(s.args, x)
	s.operands++

	isToolchain := strings.HasPrefix(v.text, "+") // cargo +nightly build
	if !mayBeValue && !isToolchain {
		s.subcommandsEnded = true
	}
	switch x.role {
	case roleCmd, roleLine:
		s.giveRemainingWords(roleRest)
	case roleRest, roleSource, roleProgram, rolePackage, roleArgs:
		s.optionsEnded = true
	case roleScript:
		// The words after bash -c's script are its parameters. Hyperfine's are more scripts, or options.
		if allAreScripts := s.spec.repeatAt == 1; !allAreScripts {
			s.optionsEnded = true
		}
	}
}

func (s *sorter) findSubcommand(word string) (entry, bool) {
	if s.subcommandsEnded || strings.HasPrefix(word, "-") {
		return entry{}, false
	}
	return findEntry(s.spec.below, word)
}

func (s *sorter) enterSubcommand(e entry) {
	s.base = s.spec.refinedBy(e)
	s.spec = s.base
	s.start = s.at + 1
	s.operands = 0
	s.modes = nil
}

// switchModes applies the lines that the options among args have of their own,
// and reports whether any was new.
func (s *sorter) switchModes(args []arg) (switched bool) {
	for _, x := range args {
		if x.isOff || x.isSubcommand {
			continue
		}
		for _, name := range x.names {
			if x.kind == kindValue { // a line may be for one value, as in --update=none
				name += "=" + x.text
			}
			if e, ok := findEntry(s.spec.below, name); ok && !slices.Contains(s.modes, e.heading) {
				s.modes = append(s.modes, e.heading)
				switched = true
			}
		}
	}
	if !switched {
		return false
	}
	// Modes apply in the table's order, so the order of the options does not matter.
	s.spec = s.base
	for e := range entries(s.base.below) {
		if slices.Contains(s.modes, e.heading) {
			s.spec = s.spec.refinedBy(e)
		}
	}
	return true
}
