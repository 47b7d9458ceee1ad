package shell

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
)

// table says what programs do with their arguments; its head describes the
// format. It stays text, and a call parses only the lines that it needs.
//
//go:embed programs.txt
var table string

// role is what a program does with one argument.
type role string

// trait is a set of facts about a program.
type trait uint32

const (
	neutral trait = 1 << iota
	network
	isTest
	sameShell
	wholeWords
	abbreviates
	dashless
	keyValues
	tree
	edits
	namesOnly
	defaultDot
	skipsHidden
	writesHere
	remotePaths
	slashContents
	mirrors
	noTarget
	symbolic
	eachInput
	keepsNames
	wrapsAfterDashes
)

// traitNames spells the traits in the table, in the order of their bits.
const traitNames = "neutral net test same words abbrev dashless keys tree edit names dot visible here scp slash mirror onto symbolic each pass dashes"

func parseTrait(name string) trait {
	bit := trait(1)
	for known := range strings.SplitSeq(traitNames, " ") {
		if known == name {
			return bit
		}
		bit <<= 1
	}
	return 0
}

// spec is a line of the table, on top of the lines that it is indented under.
type spec struct {
	operands []role
	repeats  int // the index of the role that takes all further operands, plus one
	options  []option
	traits   trait
	prints   string
	program  string // the name that command rules know it by, if it has another
	below    string // the lines indented under it
}

// option is one option under all its names.
type option struct {
	names    string // separated by |
	roles    string // of its values, separated by commas; empty if it takes none
	optional bool   // its value must be attached
}

func hasName(names, name, sep string) bool {
	for names != "" {
		var first string
		if first, names, _ = strings.Cut(names, sep); first == name {
			return true
		}
	}
	return false
}

// entry is a line of the table, with the lines indented under it.
type entry struct{ names, body, below string }

// entries returns the least indented lines of block.
func entries(block string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		indent := block[:len(block)-len(strings.TrimLeft(block, " "))] + " "
		for block != "" {
			line, rest, _ := strings.Cut(block, "\n")
			for block = rest; strings.HasPrefix(block, indent); {
				_, block, _ = strings.Cut(block, "\n")
			}
			names, body, ok := strings.Cut(line, ": ")
			if ok && line[0] != '#' && !yield(entry{names[len(indent)-1:], body, rest[:len(rest)-len(block)]}) {
				return
			}
		}
	}
}

func findEntry(block, name string) (entry, bool) {
	for e := range entries(block) {
		if hasName(e.names, name, " ") {
			return e, true
		}
	}
	return entry{}, false
}

// findProgram is findEntry on the whole table, by a search for the name instead
// of a walk over every line.
func findProgram(name string) (entry, bool) {
	for _, needle := range []string{name + ": ", name + " "} {
		for at := 0; name != ""; at++ {
			i := strings.Index(table[at:], needle)
			if i < 0 {
				break
			}
			at += i
			start := strings.LastIndexByte(table[:at], '\n') + 1
			if table[start] == ' ' || table[start] == '#' || strings.Contains(table[start:at], ": ") {
				continue
			}
			for e := range entries(table[start:]) {
				if hasName(e.names, name, " ") {
					return e, true
				}
				break
			}
		}
	}
	return entry{}, false
}

// spec returns the table's line for a program. python3.12 is python, and
// Homebrew's gsed is listed beside sed.
func (a *analyzer) spec(program string) *spec {
	if program == ":" { // the table cannot spell it
		program = "true"
	}
	s := a.programs[program]
	if s == nil {
		a.spend(compileSteps)
		e, ok := findProgram(program)
		if base := strings.TrimRight(program, "0123456789.-"); !ok && base != program {
			e, ok = findProgram(base)
		}
		if !ok {
			e, _ = findProgram("@unknown")
		}
		s = (&spec{}).with(e)
		a.programs[program] = s
	}
	return s
}

// with returns s as the line e changes it.
func (s *spec) with(e entry) *spec {
	t := *s
	t.options = slices.Clip(t.options)
	if strings.HasPrefix(e.names, "-") {
		t.read(e.body)
		return &t
	}
	t.below = ""
	t.read(e.body)
	if e.below != "" {
		t.below = e.below
	}
	return &t
}

func (s *spec) read(body string) {
	ownOperands := false
	for word := range strings.FieldsSeq(body) {
		switch word[0] {
		case '@':
			e, _ := findProgram(word)
			if s.read(e.body); e.below != "" {
				s.below = e.below
			}
		case '+':
			s.traits |= parseTrait(word[1:])
		case '!':
			s.traits &^= parseTrait(word[1:])
		case '=':
			s.program = word[1:]
		case '>':
			s.prints = word[1:]
		case '-':
			names, roles, _ := strings.Cut(word, "=")
			roles, optional := strings.CutPrefix(roles, "?")
			for name := range strings.SplitSeq(names, ",") {
				s.options = append(s.options, option{name, roles, optional})
			}
		default:
			if !ownOperands {
				s.operands, s.repeats, ownOperands = nil, 0, true
			}
			name, repeats := strings.CutSuffix(word, "...")
			if s.operands = append(s.operands, role(name)); repeats {
				s.repeats = len(s.operands)
			}
		}
	}
}

// option returns the option called name. Later ones override earlier ones.
func (s *spec) option(name string) (option, bool) {
	if s.traits&wholeWords != 0 && strings.HasPrefix(name, "--") {
		if o, ok := s.option(name[1:]); ok {
			return o, true
		}
	}
	for _, o := range slices.Backward(s.options) {
		if hasName(o.names, name, "|") {
			return o, true
		}
	}
	for _, o := range slices.Backward(s.options) {
		for long := range strings.SplitSeq(o.names, "|") {
			if s.traits&abbreviates != 0 && abbreviation(name, long) {
				return o, true
			}
		}
	}
	return option{names: name}, false
}

// abbreviation reports whether short may stand for the long option. One that
// ends where a word does is more likely an option of its own: --force is not
// --force-with-lease.
func abbreviation(short, long string) bool {
	return len(short) > 2 && len(short) < len(long) && strings.HasPrefix(long, short) && long[len(short)] != '-' && short[1] == '-'
}

// operandRole returns the role of operand i, unless it is the last one.
func (s *spec) operandRole(i int) role {
	switch {
	case s.repeats > 0 && i >= s.repeats:
		return s.operands[s.repeats-1]
	case i < len(s.operands):
		return s.operands[i]
	}
	return "text"
}
