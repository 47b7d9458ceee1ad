package shell

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// Match is how surely a pattern fits a command.
type Match uint8

// The answers of Pattern.Match.
const (
	No    Match = iota
	Maybe       // it depends on a word that cannot be known
	Yes
)

// Pattern is an entry of a command rule, such as "git push --force": a program,
// its subcommands, then options and operands that may stand anywhere. Words may
// be globs.
type Pattern struct {
	program string // as spelled
	rest    string // split only once a command has that program
}

// ParsePattern checks an entry of a command rule.
func ParsePattern(s string) (Pattern, error) {
	s = strings.TrimSpace(s)
	end := strings.IndexAny(s, " \t")
	if end < 0 {
		end = len(s)
	}
	p := Pattern{program: s[:end], rest: s[end:]}
	switch {
	case s == "":
		return p, errors.New("the command is empty")
	case s[0] == '-' || strings.ContainsAny(p.program, `="'`):
		return p, errors.New("a command starts with the name of a program")
	case strings.HasSuffix(s, ":*") && !strings.Contains(s, "run ") || strings.HasPrefix(s, "Bash("):
		return p, errors.New(`write a command as its plain words, such as "git push"; further arguments always match`)
	case !strings.ContainsAny(s, "\"'|&;<>[\n"):
		return p, nil
	}
	words, closed := splitPattern(s)
	if !closed {
		return p, errors.New("a quote is not closed")
	}
	for _, word := range words {
		if word != "" && strings.Trim(word, "|&;<>") == "" || strings.Contains(s, "\n") {
			return p, errors.New("an entry is one command, without pipes, lists or redirections")
		}
		if strings.Contains(word, "[") && compileGlob(word, true) == nil {
			return p, errors.New("a [ does not start a valid set of characters")
		}
	}
	return p, nil
}

func splitPattern(s string) (words []string, closed bool) {
	var word []byte
	var quote byte
	for _, c := range []byte(s + " ") {
		switch {
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote:
			quote = 0
		case quote != 0 || c != ' ' && c != '\t':
			word = append(word, c)
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	return words, quote == 0
}

// Program returns the program's base name, or "" if it is a glob.
func (p Pattern) Program() string {
	if name := ProgramName(p.program); !hasWildcard(name) {
		return name
	}
	return ""
}

func fits(glob, s string) bool { return glob == s || hasWildcard(glob) && matcher(glob)(s) }

// Match reports whether c may be what p forbids. In doubt about which word is
// an option's value, it says yes.
func (p Pattern) Match(c Command) Match {
	if name := ProgramName(p.program); !fits(name, c.Program) && name != strings.TrimRight(c.Program, "0123456789.") {
		return No
	}
	switch words, _ := splitPattern(p.rest); {
	case c.has(words, comparison{}):
		return Yes
	case c.has(words, comparison{unknownFits: true}):
		return Maybe
	}
	return No
}

// Allows reports whether c surely is what p permits. An entry that spells out a
// wrapped command, such as "uv run pytest", permits that command too.
func (p Pattern) Allows(c Command) bool {
	words, _ := splitPattern(p.rest)
	if fits(ProgramName(p.program), c.Program) && c.has(words, comparison{strict: true}) {
		return true
	}
	return c.wrapper != nil && slices.Contains(words, c.path) && p.Allows(*c.wrapper)
}

// Approves is Allows for a command that runs without a prompt: the name must
// also mean the usual program, with nothing else loaded into it.
func (p Pattern) Approves(c Command) bool {
	if c.altered || !p.Allows(c) || slices.ContainsFunc(c.args, func(x arg) bool { return x.role == "setting" && !strings.Contains(p.rest, x.text) }) {
		return false
	}
	if strings.Contains(p.program, "/") && fits(ProgramName(p.program), c.Program) {
		return fits(path.Clean(p.program), path.Clean(c.path)) && strings.Contains(c.path, "/")
	}
	return isInstalled(c.path)
}

// Covers reports whether p matches every command that q does.
func (p Pattern) Covers(q Pattern) bool {
	if !fits(ProgramName(p.program), ProgramName(q.program)) {
		return false
	}
	words, _ := splitPattern(q.rest)
	a := analyzer{steps: baseSteps, programs: map[string]*spec{}}
	s, args := a.sortArgs(a.spec(ProgramName(q.program)), literals(words))
	words, _ = splitPattern(p.rest)
	return Command{args: args, traits: s.traits}.has(words, comparison{strict: true})
}

type comparison struct {
	strict      bool // doubt counts against a match
	unknownFits bool
}

func (how comparison) fits(glob string, v value) bool {
	return fits(glob, v.text) || how.unknownFits && !v.known() && fits(quoteGlob(strings.SplitN(v.text, hole, 2)[0])+"*", glob) ||
		strings.Contains(glob+v.text, "/") && v.text != "" && fits(path.Clean(glob), path.Clean(v.text))
}

// has reports whether c has all of a pattern's words.
func (c Command) has(words []string, how comparison) bool {
	next, leading := 0, true
	for i := 0; i < len(words); i++ {
		word := words[i]
		if len(word) > 1 && word[0] == '-' && word != "--" {
			leading = false
			if i+1 < len(words) && c.hasOption(word+"="+words[i+1], how) {
				i++
			} else if !c.hasOption(word, how) {
				return false
			}
			continue
		}
		if word == "--" {
			continue
		}
		leading = leading && (how.strict || isSubcommand(word))
		if next = c.operandAfter(next, word, leading, how); next < 0 {
			return word == "*" && i == len(words)-1
		}
	}
	return true
}

func isSubcommand(word string) bool {
	return word != "" && 'a' <= word[0] && word[0] <= 'z' && !strings.ContainsAny(word, "/.")
}

// operandAfter finds the operand word from args[start], and returns the index
// after it, or -1. A subcommand must be the next operand: git stash push is not git push.
func (c Command) operandAfter(start int, word string, subcommand bool, how comparison) int {
	for i := start; i < len(c.args); i++ {
		x := c.args[i]
		switch {
		case x.kind == isOption, x.kind == isValue && x.role != "cmd":
		case how.fits(word, x.value):
			if how.strict && subcommand && x.kind == isEither && slices.ContainsFunc(c.args[i+1:], func(y arg) bool { return y.kind == isOperand && isSubcommand(y.text) }) {
				return -1
			}
			return i + 1
		case how.strict && subcommand:
			return -1
		case subcommand && x.kind == isOperand && x.role != "remove" && x.role != "read" && x.role != "write" && !strings.HasPrefix(x.text, "+"):
			return -1
		}
	}
	return -1
}

// hasOption reports whether c has the option word, or every letter of it.
func (c Command) hasOption(word string, how comparison) bool {
	name, want, hasValue := strings.Cut(word, "=")
	for i, x := range c.args {
		if how.unknownFits && x.kind >= isOperand && strings.HasPrefix(x.text, hole) {
			return true
		}
		if !c.isCalled(x, name, how) {
			continue
		}
		if !hasValue || i+1 < len(c.args) && c.args[i+1].kind != isOption && c.args[i+1].kind != isOperand && how.fits(want, c.args[i+1].value) {
			return true
		}
	}
	if hasValue || utf8.RuneCountInString(name) <= 2 || name[1] == '-' || c.traits&wholeWords != 0 || hasWildcard(name) {
		return !hasValue && slices.ContainsFunc(c.Args, func(w Word) bool { return !how.strict && hasWildcard(name) && fits(name, w.Text) })
	}
	for _, letter := range name[1:] {
		if !c.hasOption("-"+string(letter), how) {
			return false
		}
	}
	return true
}

func (c Command) isCalled(x arg, name string, how comparison) bool {
	// After a wrapper's command or an interpreter's script, options are plain words.
	if x.role == "rest" || x.role == "args" {
		return fits(name, x.text)
	}
	if x.kind != isOption {
		return false
	}
	if c.traits&wholeWords != 0 && fits(strings.TrimLeft(name, "-"), strings.TrimLeft(x.text, "-")) {
		return true
	}
	return fits(name, x.text) || hasName(x.names, name, "|") || !how.strict && c.traits&abbreviates != 0 && abbreviation(x.text, name)
}
