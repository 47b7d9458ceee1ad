package shell

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/spelling"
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
// be globs, and have alternatives in braces.
type Pattern struct {
	program string // as spelled
	rest    string // split into words only for a command that has that program

	// A command's name must be a part of nameWithin, unless that is empty. It lets
	// a list of a hundred entries turn a command down without taking any of them apart.
	nameWithin string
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
	if spellsOutNames(p.program) {
		p.nameWithin = strings.ToLower(p.program)
	}
	return p, checkPatternWords(s)
}

// spellsOutNames reports whether each name that program stands for can be read in
// it in one piece. That holds for git and {npm,yarn}, but not for mkfs* or pip{,x}.
func spellsOutNames(program string) bool {
	names := program
	if strings.HasPrefix(program, "{") {
		names = strings.TrimSuffix(program[1:], "}")
	}
	return !strings.ContainsAny(names, "*?[({}")
}

// isPermissionSyntax reports whether s is spelled as one of Claude Code's own
// permissions: Bash(ls) or git push:*. In `npm run test:*`, that ending is a glob.
func isPermissionSyntax(s string) bool {
	endsInWildcard := strings.HasSuffix(s, ":*") && !strings.Contains(s, "run ")
	return endsInWildcard || spelling.HasPrefix(s, "Bash(", "PowerShell(")
}

func checkPatternWords(s string) error {
	// Not splitting an entry that cannot be at fault cuts ParsePattern from 3,800 instructions to 800.
	if !strings.ContainsAny(s, "\"'|&;<>[\n") && !mayHaveTooManyAlternatives(s) {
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
		if !mayHaveTooManyAlternatives(word) {
			continue
		}
		if _, err := glob.Alternatives(word); err != nil {
			return err
		}
	}
	return nil
}

// mayHaveTooManyAlternatives reports whether the braces in s could pass their limit of 256 words.
// Each comma at most doubles the words, and in a single pair of braces it adds one.
func mayHaveTooManyAlternatives(s string) bool {
	commas := strings.Count(s, ",")
	if strings.Count(s, "{") == 1 {
		return commas >= 256
	}
	return commas > 8
}

// alternatives returns the words that the braces in word stand for, and word itself.
// Braces that hold no list, as in find's {}, are plain text.
func alternatives(word string) []string {
	if !strings.Contains(word, "{") {
		return []string{word}
	}
	words, _ := glob.Alternatives(word)
	return append(words, word)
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
	if !strings.ContainsAny(p.rest, `"'`) {
		return strings.Fields(p.rest)
	}
	words, _ := splitPattern(p.rest)
	return words
}

// Program returns the program's base name, or "" if it is a glob or has alternatives.
func (p Pattern) Program() string {
	if name := ProgramName(p.program); !hasWildcard(name) && !strings.Contains(p.program, "{") {
		return name
	}
	return ""
}

// programsFitting returns the pattern's spellings of the program called name.
func (p Pattern) programsFitting(name string) []string {
	if p.nameWithin != "" && !strings.Contains(p.nameWithin, name) {
		return nil
	}
	isOther := func(program string) bool { return !fits(ProgramName(program), name) }
	return slices.DeleteFunc(alternatives(p.program), isOther)
}

func (p Pattern) fitsProgram(name string) bool { return len(p.programsFitting(name)) > 0 }

// Match reports whether c may be what p forbids. In doubt about which word is
// an option's value, it says yes.
func (p Pattern) Match(c Command) Match {
	if cmdlet := c.cmdlet; cmdlet != nil {
		c.cmdlet = nil
		return max(p.Match(c), p.Match(*cmdlet))
	}
	unversioned := strings.TrimRightFunc(c.Program, isInVersion) // python3.12 is python
	hasProgram := p.fitsProgram(c.Program)
	if !hasProgram && unversioned != c.Program {
		hasProgram = p.fitsProgram(unversioned)
	}
	if !hasProgram {
		return No
	}
	words := p.words()
	hasUnknownWord := slices.ContainsFunc(c.Args, func(w Word) bool { return !w.Known })
	isSpelledOut := !hasWildcard(p.rest) && startsWith(c.Args, words)
	switch {
	case isSpelledOut || comparison{command: &c}.hasAll(words):
		return Yes
	case hasUnknownWord && comparison{command: &c, unknownFits: true}.hasAll(words):
		return Maybe
	}
	return No
}

func isInVersion(r rune) bool { return r == '.' || unicode.IsDigit(r) }

// Allows reports whether c surely is what p permits. An entry that spells out a
// wrapped command, such as "uv run pytest", permits that command too.
func (p Pattern) Allows(c Command) bool {
	if c.cmdlet != nil && p.Allows(*c.cmdlet) {
		return true
	}
	if p.fitsProgram(c.Program) && c.surelyHas(p.words()) {
		return true
	}
	if c.wrapper == nil {
		return false
	}
	words := p.words()
	spellsCommand := func(word string) bool { return slices.Contains(alternatives(word), c.path) }
	at := slices.IndexFunc(words, spellsCommand)
	if at < 0 {
		return false
	}
	// To the wrapper all of c's words are alike, so only c can tell which of them go to a script.
	if slices.ContainsFunc(c.args, isScript) && !c.surelyHas(words[at+1:]) {
		return false
	}
	return p.Allows(*c.wrapper)
}

func (c *Command) surelyHas(words []string) bool {
	surely := comparison{command: c, strict: true}
	return surely.hasAll(words) || startsWith(c.Args, words)
}

// startsWith reports whether args start with a pattern's words, one for one. So a command's own words
// always match it, however the table reads them.
func startsWith(args []Word, words []string) bool {
	if len(args) < len(words) {
		return false
	}
	return slices.EqualFunc(args[:len(words)], words, func(arg Word, word string) bool {
		isSameKind := isDashed(arg.Text) == isDashed(word) // a * that stands for a subcommand is no option
		return arg.Known && isSameKind && !isRuledOut(word) && fits(word, arg.Text)
	})
}

// Approves is Allows for a command that runs without a prompt: the name must
// also mean the usual program, with nothing else loaded into it.
func (p Pattern) Approves(c Command) bool {
	// A setting, as in git -c core.pager=x, can make a program run anything.
	isUnlistedSetting := func(x arg) bool { return x.role == roleSetting && !strings.Contains(p.rest, x.text) }
	if c.altered || !p.Allows(c) || slices.ContainsFunc(c.args, isUnlistedSetting) {
		return false
	}
	programs := p.programsFitting(c.Program)
	if len(programs) == 0 { // p spells c out after its wrapper
		return isInstalled(c.path)
	}
	return slices.ContainsFunc(programs, func(program string) bool { return startsSameFile(program, c.path) })
}

// startsSameFile reports whether a command's program is the one that a pattern means by that name.
// An entry with a path, such as ./test.sh, means only the program at that path.
func startsSameFile(program, spelled string) bool {
	if !strings.Contains(program, "/") {
		return isInstalled(spelled)
	}
	return strings.Contains(spelled, "/") && fits(path.Clean(program), path.Clean(spelled))
}

// Covers reports whether p matches every command that q does.
func (p Pattern) Covers(q Pattern) bool {
	program := ProgramName(q.program)
	// A word that p rules out may be among the further arguments of q's commands.
	if !p.fitsProgram(program) || slices.ContainsFunc(p.words(), isRuledOut) {
		return false
	}
	// Take q for a command, and see whether p surely matches that.
	a := analyzer{steps: baseSteps, specs: map[string]*spec{}}
	s, args := a.sortArgs(a.specOf(program), literals(q.words()))
	surely := comparison{command: &Command{args: args, traits: s.traits}, strict: true}
	return surely.hasAll(p.words())
}
