package shell

import (
	"slices"
	"strings"
)

// arg is an option, an option's value or an operand.
type arg struct {
	value
	kind  argKind
	names string // of an option or its value, separated by |
	role  role
	index int // in the command's arguments

	implied bool // the value is a word from the table, yet to be expanded
}

type argKind uint8

const (
	isOption argKind = iota
	isValue
	isOperand
	isEither // it follows an option that the table does not list, so it may be its value
)

// sorter sorts a command's arguments by its program's line in the table.
type sorter struct {
	base  *spec // the line of the program or subcommand
	line  *spec // that line with its modes
	words []value
	at    int
	args  []arg

	start   int  // the first word after the last subcommand
	count   int  // of the operands since then
	settled bool // no subcommand can follow
	ended   bool // no option can follow
	unsure  bool // the last word was an option that may take a value
	modes   []string
}

// sortArgs returns the line that fits words best, and words with their roles.
func (a *analyzer) sortArgs(s *spec, words []value) (*spec, []arg) {
	p := sorter{base: s, line: s, words: words, args: make([]arg, 0, len(words))}
	for ; p.at < len(words) && a.spend(1+len(words[p.at].text)/bytesPerStep); p.at++ {
		before := len(p.args)
		p.word(words[p.at])
		if strings.HasPrefix(words[p.at].text, "-") {
			a.spend((len(p.args) - before) * (len(p.line.options)/4 + len(p.line.below)/bytesPerStep/4))
		}
		if p.switchMode(p.args[before:]) {
			// The mode may change what the words before it mean.
			p.args = slices.DeleteFunc(p.args, func(x arg) bool { return x.index >= p.start })
			p.at, p.count, p.settled, p.ended, p.unsure = p.start-1, 0, false, false, false
		}
	}
	// A role after the repeated one, such as the destination of cp, goes to the last operand.
	if s = p.line; s.repeats > 0 && s.repeats < len(s.operands) && (p.count > s.repeats || s.operands[0] == "loose") {
		for i, x := range slices.Backward(p.args) {
			if x.kind >= isOperand {
				p.args[i].role = s.operands[s.repeats]
				break
			}
		}
	}
	return s, p.args
}

func (p *sorter) word(v value) {
	unsure := p.unsure
	p.unsure = false
	key, _, hasValue := strings.Cut(v.text, "=")
	switch {
	case p.ended:
		p.operand(v, false)
	case v.text == "--":
		if p.ended = true; p.line.traits&wrapsAfterDashes != 0 {
			p.only("cmd")
		}
	case strings.HasPrefix(v.text, "+") && p.count == 0 && hasName("source script", string(p.line.operandRole(0)), " "): // bash +x
		if v.text == "+o" {
			p.values(option{roles: "text"})
		}
	case p.line.traits&keyValues != 0 && hasValue && v.text[0] != '-':
		p.long(v.with("--" + v.text))
	case p.line.traits&dashless != 0 && p.at == 0 && v.text != "" && v.text[0] != '-':
		p.cluster(v, false)
	case len(v.text) < 2 || v.text[0] != '-' || strings.ContainsAny(key, " \n") && v.text[1] == '-':
		p.operand(v, unsure)
	case v.text[1] == '-' || p.line.traits&wholeWords != 0:
		p.long(v)
	default:
		if _, listed := p.line.option(key); listed && len(key) > 2 {
			p.long(v)
		} else {
			p.cluster(v.with(v.text[1:]), true)
		}
	}
}

func (p *sorter) long(v value) {
	name, text, attached := strings.Cut(v.text, "=")
	o, listed := p.line.option(name)
	p.args = append(p.args, arg{value: v.with(name), names: o.names, index: p.at})
	switch {
	case attached && !listed:
		o.roles = "loose"
		fallthrough
	case attached:
		p.values(o, v.with(text))
	default:
		p.values(o)
		p.unsure = !listed
	}
}

// cluster sorts the letters of -xvf. In tar's form without a dash, every value
// is a word of its own.
func (p *sorter) cluster(v value, attaches bool) {
	const maxLetters = 32
	for i, letter := range v.text[:min(len(v.text), maxLetters)] {
		name := "-" + string(letter)
		o, listed := p.line.option(name)
		p.args = append(p.args, arg{value: literal(name), names: o.names, index: p.at})
		p.unsure = !listed
		rest := v.text[min(i+len(name)-1, len(v.text)):]
		switch {
		case !listed && strings.IndexAny(rest, "/~=@.") == 0: // -I/usr/include
			p.values(option{names: name, roles: "loose"}, v.with(strings.TrimPrefix(rest, "=")))
			p.unsure = false
			return
		case o.roles != "" && attaches && rest != "":
			p.values(o, v.with(rest))
			return
		}
		p.values(o)
	}
}

// values takes the values of o: the attached one, then the following words.
func (p *sorter) values(o option, attached ...value) {
	if o.roles == "" && len(attached) > 0 {
		o.roles = "text"
	}
	for r := range strings.SplitSeq(o.roles, ",") {
		r, word, implied := strings.Cut(r, ":")
		v := literal(word)
		switch {
		case implied:
		case len(attached) > 0:
			v, attached = attached[0], nil
		case r == "" || p.at+1 == len(p.words) || o.optional && p.words[p.at+1].text != "": // BSD's sed -i ''
			return
		default:
			p.at++
			v = p.words[p.at]
		}
		p.args = append(p.args, arg{value: v, kind: isValue, names: o.names, role: role(r), index: p.at, implied: implied})
		if r == "cmd" {
			p.only("rest")
		}
	}
}

// only gives all further words the role r.
func (p *sorter) only(r role) {
	p.line = &spec{traits: p.line.traits, prints: p.line.prints, program: p.line.program, operands: []role{r}, repeats: 1}
	p.ended, p.settled = true, true
}

func (p *sorter) operand(v value, unsure bool) {
	x := arg{value: v, kind: isOperand, index: p.at}
	if !p.settled && p.line.below != "" && !strings.HasPrefix(v.text, "-") {
		if e, ok := findEntry(p.line.below, v.text); ok {
			p.base = p.line.with(e)
			p.line, p.start, p.count, p.modes = p.base, p.at+1, 0, nil
			x.role = "text"
			p.args = append(p.args, x)
			return
		}
	}
	if unsure {
		x.kind = isEither
	}
	x.role = p.line.operandRole(p.count)
	p.count++
	p.settled = p.settled || !unsure && !strings.HasPrefix(v.text, "+") // cargo +nightly build
	if x.role == "cmd" || x.role == "line" {
		p.only("rest")
	}
	p.ended = p.ended || slices.Contains([]role{"cmd", "line", "rest", "source", "program", "package", "args"}, x.role) || x.role == "script" && p.line.repeats != 1
	p.args = append(p.args, x)
}

// switchMode applies the line that one of the options in args has of its own.
func (p *sorter) switchMode(args []arg) (switched bool) {
	for _, x := range args {
		if x.kind != isOption || p.line.below == "" {
			continue
		}
		for name := range strings.SplitSeq(x.names, "|") {
			if e, ok := findEntry(p.line.below, name); ok && !slices.Contains(p.modes, e.names) {
				p.modes, switched = append(p.modes, e.names), true
			}
		}
	}
	if switched { // of two modes, the later line wins, whichever option comes first
		p.line = p.base
		for e := range entries(p.base.below) {
			if slices.Contains(p.modes, e.names) {
				p.line = p.line.with(e)
			}
		}
	}
	return switched
}
