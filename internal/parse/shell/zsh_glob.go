package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// addZshText appends unquoted text of the script. The parser takes all that is between
// parentheses for text, and zsh does not.
func (b *wordBuilder) addZshText(text string, q quoting) {
	_, group, hasGroup := strings.Cut(text, "(")
	isPlain := strings.Count(text, "(") == strings.Count(text, ")") && !strings.ContainsAny(group, `$'"`)
	isExtended := b.splits && b.isSet(keyOption+"extendedglob")
	if isExtended && strings.Contains(text, "^") {
		b.current.hasWildcard = true
	}
	switch {
	case hasSubstitution(group) || hasProcessSubstitution(text) || strings.HasPrefix(text, "=("):
		b.unreadable("a pattern holds a command")
	case !b.splits:
		// The text names no files.
	case hasGroup && !isPlain, isExtended && strings.Count(text, "#") > strings.Count(text, "(#q"):
		b.notFollowedInZsh("pattern", text)
	case q == unquoted:
		text = widenRanges(text)
	}
	b.add(b.fromSource(text), q)
}

// widenRanges rewrites each range of numbers in a pattern, such as <1-9> or <->, as a glob that matches no less.
func widenRanges(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	pieces := strings.Split(text, "<")
	for i, piece := range pieces[1:] {
		_, pieces[i+1], _ = strings.Cut(piece, ">")
	}
	return strings.Join(pieces, "[0-9]*")
}

// addEquals appends the unknown folder of the program that =name stands for, and returns the rest of text.
func (b *wordBuilder) addEquals(text string, isWholeWord bool) string {
	name, ok := strings.CutPrefix(text, "=")
	isOperator := isWholeWord && strings.Trim(name, "=~") == "" // as in [ a = b ]
	if !ok || isOperator || !b.splits || strings.HasPrefix(name, "(") {
		return text
	}
	if !strings.Contains(name, "/") {
		b.addQuoted(literal(hole + "/"))
	}
	return name
}

// bashGlob spells the groups of a zsh pattern as bash does: *.(c|h) is *.@(c|h).
func bashGlob(glob string) string {
	var b strings.Builder
	for i := range len(glob) {
		if opensGroup(glob, i) {
			b.WriteByte('@')
		}
		b.WriteByte(glob[i])
	}
	return b.String()
}

// opensGroup reports whether glob[i] is a parenthesis that is neither quoted nor part of one of bash's own forms.
func opensGroup(glob string, i int) bool {
	if glob[i] != '(' {
		return false
	}
	return i == 0 || !strings.ContainsAny(glob[i-1:i], `\!@+`)
}

// harmlessQualifiers spell the qualifiers that only narrow or sort a glob's matches.
// Others run code or add words, such as e, +name and P.
const harmlessQualifiers = "./@*=^-,[]0123456789NoOmacnLkhdwMsrxFUYRWXEIAStTugpbl%"

// expandZshGlob is expandGlob for zsh, where a glob may end in qualifiers: *.go(.om[1]:t).
func (a *analyzer) expandZshGlob(word value, glob string) []value {
	start := strings.LastIndexByte(glob, '(')
	inside, isClosed := strings.CutSuffix(glob[start+1:], ")")
	isQualified := start > 0 && isClosed && opensGroup(glob, start) && !strings.Contains(inside, "|")
	if !isQualified {
		return a.matchZshGlob(word, glob, "")
	}

	modifiers := strings.Split(strings.TrimPrefix(inside, "#q"), ":")
	qualifiers := modifiers[0]
	for i, c := range qualifiers {
		startsNumber := c == '+' && strings.IndexAny(qualifiers[i:], "0123456789") == 1 // as in m+7
		if !startsNumber && c != 'D' && !strings.ContainsRune(harmlessQualifiers, c) {
			a.notFollowedInZsh("glob qualifier", glob[start:])
			return []value{word}
		}
	}
	matches := a.matchZshGlob(word.withText(strings.TrimSuffix(word.text, glob[start:])), glob[:start], qualifiers)
	for _, modifier := range modifiers[1:] {
		matches = a.modify(matches, modifier)
	}

	// Claude Code switches qualifiers off in its own shell, where .netr(c) is then .netrc.
	asGroup := a.expandGlob(word, bashGlob(glob), false)
	return append(matches, slices.DeleteFunc(asGroup, func(v value) bool { return v.text == word.text })...)
}

// matchZshGlob returns the matches of a glob without its qualifiers. A glob with **/ may go
// through a whole disk, so it is not expanded: it stands for what a search with find would print.
func (a *analyzer) matchZshGlob(word value, glob, qualifiers string) []value {
	withHidden := strings.Contains(qualifiers, "D")
	if a.isSet(keyOption + "extendedglob") {
		glob = withoutExclusions(glob)
	}
	segments := strings.Split(glob, "/")
	at := slices.IndexFunc(segments[:len(segments)-1], func(s string) bool { return s == "**" || s == "***" })
	if at < 0 || !word.known() {
		return a.expandGlob(word, bashGlob(glob), withHidden)
	}

	below := slices.DeleteFunc(segments[at+1:], func(s string) bool { return s == "" })
	if slices.Contains(below, "..") {
		a.notFollowedInZsh("pattern", word.text)
	}
	tree := File{
		Tree:       true,
		Partly:     len(below) != 1 || strings.Trim(qualifiers, "DN") != "",
		SkipHidden: !withHidden && !a.isSet(keyOption+"dotglob") && !slices.ContainsFunc(below, startsWithDot),
	}
	if len(below) > 0 {
		tree.Include = []string{strings.NewReplacer("(", "{", "|", ",", ")", "}").Replace(below[len(below)-1])}
	}
	top := "."
	if at > 0 {
		top = cmp.Or(strings.Join(segments[:at], "/"), "/")
	}
	matches := value{text: hole, from: word.from, isList: true}
	for _, dir := range a.expandGlob(literal(strings.ReplaceAll(top, `\`, "")), bashGlob(top), withHidden) {
		tree.Path = a.absolute(dir.text)
		matches.found = append(matches.found, tree)
	}
	if !withHidden {
		return []value{matches}
	}
	// A search of all files may pass where naming the credential among them does not, as *(D) does.
	inTop := path.Join(top, strings.Join(below, "/"))
	return append(a.expandGlob(word.withText(inTop), bashGlob(inTop), withHidden), matches)
}

// withoutExclusions returns a glob that matches no less than one with extendedglob's a~b and ^b.
func withoutExclusions(glob string) string {
	glob, _, _ = strings.Cut(glob, "~")
	segments := strings.Split(glob, "/")
	for i, segment := range segments {
		if before, _, isNegated := strings.Cut(segment, "^"); isNegated {
			segments[i] = strings.TrimSuffix(before, "*") + "*"
		}
	}
	return strings.Join(segments, "/")
}
