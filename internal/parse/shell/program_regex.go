package shell

import (
	"regexp/syntax"
	"strings"
	"unicode"

	"hookpin/internal/parse/glob"
)

// regexGlobs turns the regular expression of find -regex or fd, which is about
// whole paths, into globs on names. They may match more than it does, never less.
// It returns nothing if the names could be any.
func regexGlobs(regex string) []string {
	const maxRegexBytes = 256
	if len(regex) > maxRegexBytes || strings.ContainsAny(regex, "{},") {
		return nil
	}
	// Some dialects write these operators with a backslash.
	regex = strings.NewReplacer(`\(`, "(", `\)`, ")", `\|`, "|", `\+`, "+", `\?`, "?").Replace(regex)
	tree, err := syntax.Parse(regex, syntax.Perl)
	if err != nil {
		return nil
	}
	alternatives, _ := glob.Alternatives(regexAsGlob(tree))
	var globs []string
	for _, alternative := range alternatives {
		name, ok := lastLiteralRun(alternative)
		if !ok {
			return nil
		}
		globs = append(globs, name)
	}
	return globs
}

// lastLiteralRun returns the last plain text in a glob on paths, with a star on
// each side that had one: *.o for */x*.o. A star may stand for slashes, so
// nothing before that text is sure to be in the file's own name.
func lastLiteralRun(pathGlob string) (string, bool) {
	head := strings.TrimRight(pathGlob, "*")
	start := strings.LastIndexAny(head, "*/") + 1
	run := head[start:]
	if run == "" {
		return "", false
	}
	if strings.HasSuffix(head[:start], "*") {
		run = "*" + run
	}
	if head != pathGlob {
		run += "*"
	}
	return run, true
}

// regexAsGlob returns a glob that matches at least what re does.
func regexAsGlob(re *syntax.Regexp) string {
	var parts []string
	for _, sub := range re.Sub {
		parts = append(parts, regexAsGlob(sub))
	}
	switch re.Op {
	case syntax.OpLiteral:
		return quoteGlob(string(re.Rune))
	case syntax.OpConcat, syntax.OpCapture:
		return strings.Join(parts, "")
	case syntax.OpAlternate:
		return "{" + strings.Join(parts, ",") + "}"
	case syntax.OpQuest:
		return "{" + parts[0] + ",}"
	case syntax.OpCharClass: // also what the parser makes of (a|b)
		return classAsGlob(re.Rune)
	case syntax.OpBeginText, syntax.OpEndText, syntax.OpEmptyMatch:
		return ""
	}
	return "*"
}

// classAsGlob returns {c,h} for a class of a few letters, and * for any other.
// The class is given as the first and last character of each range.
func classAsGlob(ranges []rune) string {
	const maxLetters = 4
	var letters []string
	for i := 0; i < len(ranges); i += 2 {
		for c := ranges[i]; c <= ranges[i+1]; c++ {
			letters = append(letters, string(c))
			if len(letters) > maxLetters || !unicode.IsLetter(c) {
				return "*"
			}
		}
	}
	return "{" + strings.Join(letters, ",") + "}"
}
