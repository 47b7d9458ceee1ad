package shell

import (
	"slices"
	"strings"
)

// spec is a line of the table, parsed, on top of the lines that it is indented under.
type spec struct {
	operands  []role
	repeatAt  int // counting from 1, the operand role that takes all further operands; 0 if none does
	options   []option
	traits    trait
	prints    output
	program   string   // the name that command rules know it by, if it has another
	variables []string // of the environment, that command rules see
	unlisted  bool     // the table lacks the program
	below     string   // the lines indented under it
}

// option is one option under all its names.
type option struct {
	names        []string
	values       []optionValue // that it takes
	attachedOnly bool          // it never takes the next word for its value
}

// optionValue describes a value that an option takes.
type optionValue struct {
	role    role
	implied string // if not empty, the option takes no word and stands for this shell word
	repeats bool   // it takes all words up to the next option, as zip's -x does
}

// newOption returns an option without values. The table spells its names -o|--out.
func newOption(names string) option { return option{names: strings.Split(names, "|")} }

// taking returns o with one value, of role r.
func (o option) taking(r role) option {
	o.values = []optionValue{{role: r}}
	return o
}

// takes reports whether o has exactly one value, of role r.
func (o option) takes(r role) bool {
	return len(o.values) == 1 && o.values[0].role == r && o.values[0].implied == ""
}

// offValues switch off an option that otherwise takes no value.
var offValues = []string{"false", "f", "0", "no", "off", "none"}

// isSwitchedOffBy reports whether o with this attached value is as if it were not given. For an option
// that the table does not list, only "false" is sure: the 0 in --replicas=0 is a number.
func (o option) isSwitchedOffBy(attached string, listed bool) bool {
	if !listed {
		return strings.EqualFold(attached, "false")
	}
	return len(o.values) == 0 && slices.Contains(offValues, strings.ToLower(attached))
}

// specOf returns the table's line for a program.
func (a *analyzer) specOf(program string) *spec {
	switch program { // the table cannot spell these
	case ":":
		program = "true"
	case "-": // zsh's word for running a command as a login shell would be
		program = "exec"
	}
	if s, ok := a.specs[program]; ok {
		return s
	}
	a.spend(compileSteps)
	find := findProgram
	if len(a.specs) > maxSearches {
		find = findInIndex
	}
	e, found := find(program)
	for _, other := range []string{
		strings.TrimRight(program, "0123456789.-"), // python3.12 is python
		strings.TrimPrefix(program, "g"),           // GNU's tools on macOS
		strings.TrimPrefix(program, "zf_"),         // zsh's own
	} {
		if !found && other != program {
			e, found = find(other)
		}
	}
	if !found {
		e, _ = find("@unknown")
	}
	s := (&spec{unlisted: !found}).refinedBy(e)
	a.specs[program] = s
	return s
}

// refinedBy returns a copy of s that the line e has changed.
func (s *spec) refinedBy(e entry) *spec {
	refined := *s
	refined.options = slices.Clip(refined.options)
	if !e.isMode() { // after a mode with no lines of its own, the subcommands and the other modes still apply
		refined.below = ""
	}
	refined.parse(e.body)
	if e.below != "" {
		refined.below = e.below
	}
	return &refined
}

// parse applies the words of a line to s. Operands replace those that s had.
func (s *spec) parse(body string) {
	hasOperands := false
	for word := range strings.FieldsSeq(body) {
		switch word[0] {
		case '@':
			included, _ := findProgram(word)
			s.parse(included.body)
			if included.below != "" {
				s.below = included.below
			}
		case '+':
			s.traits |= parseTrait(word[1:])
		case '!':
			s.traits &^= parseTrait(word[1:])
		case '=':
			s.program = word[1:]
		case '$':
			s.variables = append(slices.Clip(s.variables), word[1:])
		case '>':
			s.prints = output(word[1:])
		case '-':
			s.parseOptions(word)
		case '~': // a subcommand's names are looked up as an option's are
			s.options = append(s.options, newOption(word[1:]))
		default:
			if !hasOperands {
				s.operands = nil
				s.repeatAt = 0
				hasOperands = true
			}
			name, repeats := strings.CutSuffix(word, "...")
			s.operands = append(s.operands, role(name))
			if repeats {
				s.repeatAt = len(s.operands)
			}
		}
	}
}

// parseOptions adds the options in a word such as -a,-o|--out=write.
func (s *spec) parseOptions(word string) {
	options, roles, takesValues := strings.Cut(word, "=")
	roles, attachedOnly := strings.CutPrefix(roles, "?")
	var values []optionValue
	if takesValues {
		for text := range strings.SplitSeq(roles, ",") {
			name, implied, _ := strings.Cut(text, ":")
			name, repeats := strings.CutSuffix(name, "...")
			values = append(values, optionValue{role: role(name), implied: implied, repeats: repeats})
		}
	}
	for names := range strings.SplitSeq(options, ",") {
		o := newOption(names)
		o.values = values
		o.attachedOnly = attachedOnly
		s.options = append(s.options, o)
	}
}

// findOption returns the option called name, and whether the table lists it. Later
// options override earlier ones.
func (s *spec) findOption(name string) (o option, listed bool) {
	if s.traits.has(traitLongOptions) && strings.HasPrefix(name, "--") { // --name is -name too
		if o, listed := s.findOption(name[1:]); listed {
			return o, true
		}
	}
	for _, o := range slices.Backward(s.options) {
		if slices.Contains(o.names, name) {
			return o, true
		}
	}
	if s.traits.has(traitAbbreviates) {
		isAbbreviated := func(long string) bool { return abbreviates(name, long) }
		for _, o := range slices.Backward(s.options) {
			if slices.ContainsFunc(o.names, isAbbreviated) {
				return o, true
			}
		}
	}
	return newOption(name), false
}

// abbreviates reports whether short may stand for the long option. One that ends
// where a word does is more likely an option of its own: --force is not
// --force-with-lease.
func abbreviates(short, long string) bool {
	if !strings.HasPrefix(short, "--") || short == "--" {
		return false
	}
	rest, ok := strings.CutPrefix(long, short)
	return ok && rest != "" && rest[0] != '-'
}

// operandRole returns the role of operand i, counting from 0. The last operand
// may get another; see sorter.assignLastRole.
func (s *spec) operandRole(i int) role {
	switch {
	case s.repeatAt > 0 && i >= s.repeatAt:
		return s.operands[s.repeatAt-1]
	case i < len(s.operands):
		return s.operands[i]
	}
	return roleText
}
