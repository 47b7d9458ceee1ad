package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"hookpin/internal/parse/spelling"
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
	// A glob can cost a regexp. Comparing its start first cuts a script of 1,000 lines by 22% of its instructions.
	return hasWildcard(word) && strings.HasPrefix(s, plainStart(word)) && globMatcher(word)(s)
}

// plainStart returns the small letters and dashes that a glob starts with.
func plainStart(glob string) string {
	end := strings.IndexFunc(glob, func(r rune) bool { return r != '-' && !unicode.IsLower(r) })
	return glob[:max(end, 0)]
}

// fitsValue reports whether a word of a pattern matches an operand or an option's value.
func (c comparison) fitsValue(word string, v value) bool {
	if fits(word, v.text) || c.fitsInOtherCase(word, v.text) {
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

// fitsInOtherCase is for the words that many programs take in any letter case,
// such as FLUSHALL, DELETE and core.hooksPath.
func (c comparison) fitsInOtherCase(word, text string) bool {
	if c.strict {
		return false
	}
	lowerWord, lowerText := strings.ToLower(word), strings.ToLower(text)
	hasCapitals := lowerWord != word || lowerText != text
	return hasCapitals && fits(lowerWord, lowerText)
}

// position is how far a pattern's words have got among a command's operands.
type position struct {
	next          int  // the index of the first argument that no operand has used or passed
	inSubcommands bool // the words so far were all subcommands
}

// hasAll reports whether the command has all of a pattern's words.
func (c comparison) hasAll(words []string) bool {
	words = c.withDashes(words)
	at := position{inSubcommands: true}
	for i := 0; i < len(words); i++ {
		word, isLast := words[i], i == len(words)-1
		mayTakeNextWord := !isLast && isOptionWord(word)
		reached := c.upToScript(words[:i], at)
		switch {
		case word == "--":
			// The command need not have it.
		case isRuledOut(word):
			if !c.lacksWord(word[1:]) {
				return false
			}
		case mayTakeNextWord && slices.ContainsFunc(alternatives(word+"="+words[i+1]), reached.hasOption):
			at.inSubcommands = false
			i++ // the next word was its value
		case mayTakeNextWord && c.strict && reached.hasOtherValue(word, words[i+1]):
			return false
		default:
			after, found := reached.findWord(word, at)
			if !found {
				return word == "*" && isLast // a last * also matches no operand
			}
			if c.strict && c.skipsSubcommand(at, after) {
				return false
			}
			at = after
		}
	}
	return true
}

// isOptionWord reports whether a word of a pattern is an option, such as -h or {-h,--host}.
func isOptionWord(word string) bool { return isDashed(strings.TrimPrefix(word, "{")) }

// hasOtherValue keeps "psql -h localhost" from allowing `psql -h prod localhost`. It reports whether
// the pattern's next word may be meant as the option's value, while the command gives the option a value.
// The caller has already found that the two differ.
func (c comparison) hasOtherValue(option, next string) bool {
	const anyValue = "[!-]*"
	isOperand := !isOptionWord(next) && !isRuledOut(next)
	return isOperand && slices.ContainsFunc(alternatives(option+"="+anyValue), c.hasOption)
}

// skipsSubcommand reports whether an operand was found only behind another subcommand,
// as the last word of "pnpm -r test" is in `pnpm -r add test`. The table does not know
// every subcommand, so it is enough that both words look like one.
func (c comparison) skipsSubcommand(from, to position) bool {
	if to.next == from.next {
		return false
	}
	skipped, found := c.command.args[from.next:to.next-1], c.command.args[to.next-1]
	return slices.ContainsFunc(skipped, func(x arg) bool {
		looksLikeOne := x.mayBeOperand() && looksLikeSubcommand(x.text) && looksLikeSubcommand(found.text)
		return x.isSubcommand || looksLikeOne
	})
}

// upToScript leaves out what follows a script or wrapped command, until a pattern's earlier words have named it.
// Otherwise "python -m pytest" would allow `python other.py -m pytest`.
func (c comparison) upToScript(earlier []string, at position) comparison {
	if !c.strict {
		return c
	}
	args := c.command.args
	i := slices.IndexFunc(args, isScript)
	if i < 0 || i < at.next {
		return c
	}
	namesIt := func(word string) bool { return c.fitsValue(word, args[i].value) }
	for _, word := range earlier {
		if args[i].kind == kindValue && slices.ContainsFunc(alternatives(word), namesIt) {
			return c
		}
	}
	shorter := *c.command
	shorter.args = args[:i+1]
	c.command = &shorter
	return c
}

func isScript(x arg) bool {
	roles := []role{roleProgram, roleSource, rolePackage, roleCode, roleScript, roleCmd, roleLine}
	return slices.Contains(roles, x.role)
}

// findWord looks for the alternatives of a word, each an option or an operand, and
// returns the position after the first that the command has.
func (c comparison) findWord(word string, from position) (after position, found bool) {
	for _, word := range alternatives(word) {
		if isDashed(word) {
			if c.hasOption(word) {
				return position{next: from.next}, true
			}
			continue
		}
		canBeSubcommand := c.strict || looksLikeSubcommand(word)
		isSubcommand := from.inSubcommands && canBeSubcommand
		if i, found := c.findOperand(word, from.next, isSubcommand); found {
			return position{next: i + 1, inSubcommands: isSubcommand}, true
		}
	}
	return from, false
}

// isRuledOut reports whether a word is like !--staged, !/L or !where, which the command must not have.
// Before anything else the sign is plain text, as in find's ! and a git alias's !*.
func isRuledOut(word string) bool {
	rest, hasSign := strings.CutPrefix(word, "!")
	if !hasSign {
		return false
	}
	return isDashed(rest) || strings.HasPrefix(rest, "/") || strings.IndexFunc(rest, unicode.IsLetter) == 0
}

// lacksWord is the opposite of findWord, so doubt counts the other way.
func (c comparison) lacksWord(word string) bool {
	opposite := comparison{command: c.command, strict: !c.strict, unknownFits: c.strict}
	_, found := opposite.findWord(word, position{})
	return !found
}

func looksLikeSubcommand(word string) bool {
	startsWithLetter := word != "" && spelling.IsLower(word[0])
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
		if c.fitsOperand(word, x) {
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
		if isSubcommand && c.takesSubcommandsPlace(x) {
			return 0, false
		}
	}
	return 0, false
}

func mayBeSubcommand(x arg) bool { return x.kind == kindOperand && looksLikeSubcommand(x.text) }

// takesSubcommandsPlace reports whether no subcommand can follow x. Files do not
// count, since the word in "rm secrets" only looks like a subcommand.
func (c comparison) takesSubcommandsPlace(x arg) bool {
	if c.command.traits.has(traitTargets) {
		return false
	}
	isFile := x.role == roleRemove || x.role == roleRead || x.role == roleWrite
	isToolchain := strings.HasPrefix(x.text, "+") // cargo +nightly publish
	isVariable := strings.Contains(x.text, "=")   // make ENV=prod deploy
	return x.kind == kindOperand && !isFile && !isToolchain && !isVariable
}
