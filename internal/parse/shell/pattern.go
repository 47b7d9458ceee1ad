package shell

import (
	"errors"
	"path"
	"slices"
	"strings"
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
	rest    string // split into words only for a command that has that program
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
	case isPermissionSyntax(s):
		return p, errors.New(`write a command as its plain words, such as "git push"; further arguments always match`)
	}
	return p, checkPatternWords(s)
}

// isPermissionSyntax reports whether s is spelled as one of Claude Code's own
// permissions: Bash(ls) or git push:*. In `npm run test:*`, that ending is a glob.
func isPermissionSyntax(s string) bool {
	endsInWildcard := strings.HasSuffix(s, ":*") && !strings.Contains(s, "run ")
	return endsInWildcard || strings.HasPrefix(s, "Bash(")
}

func checkPatternWords(s string) error {
	// Only these characters can be at fault. Not splitting an entry that has none
	// cuts ParsePattern from 3,800 instructions to 800.
	if !strings.ContainsAny(s, "\"'|&;<>[\n") {
		return nil
	}
	words, closed := splitPattern(s)
	if !closed {
		return errors.New("a quote is not closed")
	}
	for _, word := range words {
		isOperator := word != "" && strings.Trim(word, "|&;<>") == ""
		if isOperator || strings.Contains(s, "\n") {
			return errors.New("an entry is one command, without pipes, lists or redirections")
		}
		if strings.Contains(word, "[") && compileGlob(word, matchWhole) == nil {
			return errors.New("a [ does not start a valid set of characters")
		}
	}
	return nil
}

// splitPattern splits s at blanks outside quotes, and reports whether every quote is closed.
func splitPattern(s string) (words []string, closed bool) {
	var word []byte
	var openQuote byte // 0 outside quotes
	for _, c := range []byte(s + " ") {
		isQuote := c == '"' || c == '\''
		isBlank := c == ' ' || c == '\t'
		switch {
		case isQuote && openQuote == 0:
			openQuote = c
		case c == openQuote:
			openQuote = 0
		case !isBlank || openQuote != 0:
			word = append(word, c)
		case word != nil:
			words = append(words, string(word))
			word = nil
		}
	}
	return words, openQuote == 0
}

// words returns the words after the program.
func (p Pattern) words() []string {
	words, _ := splitPattern(p.rest)
	return words
}

// Program returns the program's base name, or "" if it is a glob.
func (p Pattern) Program() string {
	if name := ProgramName(p.program); !hasWildcard(name) {
		return name
	}
	return ""
}

func (p Pattern) fitsProgram(name string) bool { return fits(ProgramName(p.program), name) }

// Match reports whether c may be what p forbids. In doubt about which word is
// an option's value, it says yes.
func (p Pattern) Match(c Command) Match {
	name := ProgramName(p.program)
	unversioned := strings.TrimRight(c.Program, "0123456789.") // python3.12 is python
	if !fits(name, c.Program) && name != unversioned {
		return No
	}
	words := p.words()
	switch {
	case comparison{command: &c}.hasAll(words):
		return Yes
	case comparison{command: &c, unknownFits: true}.hasAll(words):
		return Maybe
	}
	return No
}

// Allows reports whether c surely is what p permits. An entry that spells out a
// wrapped command, such as "uv run pytest", permits that command too.
func (p Pattern) Allows(c Command) bool {
	words := p.words()
	surely := comparison{command: &c, strict: true}
	if p.fitsProgram(c.Program) && surely.hasAll(words) {
		return true
	}
	return c.wrapper != nil && slices.Contains(words, c.path) && p.Allows(*c.wrapper)
}

// Approves is Allows for a command that runs without a prompt: the name must
// also mean the usual program, with nothing else loaded into it.
func (p Pattern) Approves(c Command) bool {
	// A setting, as in git -c core.pager=x, can make a program run anything.
	isUnlistedSetting := func(x arg) bool { return x.role == roleSetting && !strings.Contains(p.rest, x.text) }
	if c.altered || !p.Allows(c) || slices.ContainsFunc(c.args, isUnlistedSetting) {
		return false
	}
	// An entry with a path, such as ./test.sh, approves only the program at that path.
	if strings.Contains(p.program, "/") && p.fitsProgram(c.Program) {
		return strings.Contains(c.path, "/") && fits(path.Clean(p.program), path.Clean(c.path))
	}
	return isInstalled(c.path)
}

// Covers reports whether p matches every command that q does.
func (p Pattern) Covers(q Pattern) bool {
	program := ProgramName(q.program)
	if !p.fitsProgram(program) {
		return false
	}
	// Take q for a command, and see whether p surely matches that.
	a := analyzer{steps: baseSteps, specs: map[string]*spec{}}
	s, args := a.sortArgs(a.specOf(program), literals(q.words()))
	surely := comparison{command: &Command{args: args, traits: s.traits}, strict: true}
	return surely.hasAll(p.words())
}
