package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parameter is what $x or ${x[i]} names, before any operator is applied.
type parameter struct {
	items  []value
	isSet  bool
	isList bool // each item is a word of its own, as in "$@"
}

// addParameter appends the expansion of $x, or of any form of ${x…}.
func (b *wordBuilder) addParameter(p *syntax.ParamExp, q quoting) {
	if b.zsh {
		b.addZshParameter(p, q)
		return
	}
	if p.Param == nil || p.Names != 0 { // as in ${!prefix*}
		b.addSplit(unknown(), q)
		return
	}
	if !q.isQuoted() && hasProcessSubstitution(b.spell(p)) {
		b.unreadable("${…} holds a process substitution") // which the parser takes for text
	}
	param := b.lookUpParameter(p)
	if p.Exp != nil {
		b.followRequirement(p, param)
		replaced := b.addFallback(p, param, q)
		if replaced {
			return
		}
	}

	switch {
	case p.Length:
		param = parameter{items: []value{unknown()}}
	case p.Slice != nil:
		param.items = b.slice(p, param)
	case p.Repl != nil || p.Exp != nil:
		param.items = editEach(param.items, b.editor(p, unquoted))
	}

	if !param.isList || !b.splits {
		b.addSplit(joinValues(param.items, " "), q)
		return
	}
	for i, v := range param.items {
		if i > 0 {
			b.endWord()
		}
		b.addSplit(v, q)
	}
}

// assumeSet drops the branches on which the script never set name. A script that
// sets a variable on some branches and then uses it relies on taking one of those.
// For a folder, as in $dir/x, it also drops the branches that left it empty.
func (a *analyzer) assumeSet(name string, isFolder bool) {
	all := a.vars[name]
	if len(all) < 2 {
		return
	}
	_, isInherited := a.inherited(name)
	isUsable := func(b *binding) bool {
		switch {
		case b == nil:
			return isInherited
		case isFolder:
			return b.first().text != ""
		}
		return len(b.items) > 0 || name == keyParams
	}
	var usable variable
	for _, b := range all {
		if isUsable(b) {
			usable = append(usable, b)
		}
	}
	if len(usable) > 0 && len(usable) < len(all) {
		a.set(name, usable...)
	}
}

func (a *analyzer) lookUpParameter(p *syntax.ParamExp) parameter {
	b, isSet := a.lookup(p.Param.Value)
	selector := p.Param.Value
	if w, ok := p.Index.(*syntax.Word); ok {
		selector = w.Lit()
	}
	selectsAll := selector == "@" || selector == "*"
	switch {
	case p.Excl && !selectsAll && syntax.ValidName(b.first().text): // ${!x}, where x holds a name
		b, isSet = a.lookup(b.first().text)
	case p.Excl: // ${!x[@]} is the keys of x, and any other ${!x} may be any variable
		a.evaluatesText = true
		v := unknownFrom(&origin{wholeEnv: !selectsAll})
		return parameter{items: []value{v}, isSet: true}
	case selectsAll:
		return parameter{items: b.items, isSet: isSet, isList: selector == "@"}
	}

	i, known := a.arrayIndex(p.Index)
	if len(b.items) == 0 {
		return parameter{items: []value{unknown()}}
	}
	if i < 0 {
		i += len(b.items)
	}
	if !known || !b.hasItemAt(i) {
		i = a.choose(len(b.items))
	}
	return parameter{items: b.items[i : i+1], isSet: isSet}
}

// addFallback follows ${x:-word}, ${x:=word} and ${x:+word}, with or without the
// colon. It reports whether the word, or nothing, has replaced the value of x.
func (b *wordBuilder) addFallback(p *syntax.ParamExp, param parameter, q quoting) (replaced bool) {
	op, emptyIsMissing := strings.CutPrefix(p.Exp.Op.String(), ":")
	if op != "-" && op != "=" && op != "+" {
		return false
	}
	usedIfPresent := op == "+" // the other two use the word if x is missing

	v := joinValues(param.items, " ")
	isMissing := !param.isSet
	if emptyIsMissing && v.text == "" {
		isMissing = true
	}
	mayBePresent := param.isSet || usedIfPresent
	if v.text == hole && mayBePresent {
		isMissing = b.chooseBool()
	}

	usesWord := isMissing != usedIfPresent
	switch {
	case !usesWord:
		// Bash may have another environment, so the commands in the word still count.
		b.subshell(func() { b.buildUnsplit(p.Exp.Word, q) })
		if !usedIfPresent {
			return false
		}
	case op == "=" && p.Param != nil:
		v = b.expandStringIn(p.Exp.Word, q)
		b.assign(p.Param.Value, bind(v))
		if b.zsh {
			b.addQuoted(v)
		} else {
			b.addSplit(v, q)
		}
	case p.Exp.Word == nil:
		// The word is empty, as in ${x:-}.
	case q.isQuoted():
		b.addParts(p.Exp.Word.Parts, q)
	default:
		b.addParts(p.Exp.Word.Parts, inDefault)
	}
	if !usedIfPresent {
		b.current.from = b.current.from.and(v.from)
	}
	if q.isQuoted() && p.Index == nil {
		b.current.started = true // "${x:+a}" is a word even if empty, but "${x[@]:+a}" may be none
	}
	return true
}

// slice returns ${x:offset:length}: some items of a list, or some bytes of a string.
func (a *analyzer) slice(p *syntax.ParamExp, param parameter) []value {
	if !param.isList {
		whole := joinValues(param.items, " ")
		start, end, known := a.sliceBounds(p.Slice, len(whole.text))
		if !known || !whole.known() {
			return []value{whole.withText(hole)}
		}
		return []value{whole.withText(whole.text[start:end])}
	}
	items := param.items
	if p.Param != nil && p.Param.Value == keyParams {
		items = append([]value{unknown()}, items...) // ${@:0} starts with $0
	}
	start, end, known := a.sliceBounds(p.Slice, len(items))
	if !known {
		return items
	}
	return items[start:end]
}

// sliceBounds returns the range that s selects of size things. A negative number
// counts from the end.
func (a *analyzer) sliceBounds(s *syntax.Slice, size int) (start, end int, known bool) {
	start, known = a.arithmetic(s.Offset)
	if start < 0 {
		start += size
	}
	start = min(max(start, 0), size)
	if s.Length == nil {
		return start, size, known
	}
	length, lengthKnown := a.arithmetic(s.Length)
	if length < 0 {
		end = max(size+length, start)
	} else {
		end = start + min(length, size-start)
	}
	return start, end, known && lengthKnown
}

func editEach(items []value, edit func(string) string) []value {
	items = slices.Clone(items)
	for i, v := range items {
		if edited := edit(v.text); edited != v.text {
			items[i] = value{text: edited, from: v.from}
		}
		if v.text == hole && items[i].text == hole {
			items[i].surplus = v.surplus.edited(edit)
		}
	}
	return items
}

// editor returns what ${x#pattern}, ${x/pattern/text} or ${x^^} does to a value.
// The text is quoted as q says: to zsh, the quotes around ${…} hold for it too.
func (a *analyzer) editor(p *syntax.ParamExp, q quoting) func(string) string {
	if p.Repl != nil {
		pattern := a.expandPattern(p.Repl.Orig)
		replacement := a.expandStringIn(p.Repl.With, q).text
		return func(s string) string { return a.replace(s, pattern, replacement, p.Repl.All) }
	}
	pattern := a.expandPattern(p.Exp.Word)
	switch op := p.Exp.Op.String(); op {
	case "?", ":?", "-", ":-", "=", ":=":
		return func(s string) string { return s }
	case ":#", ":|", ":*": // zsh's, which drop some items
		a.reordered = true
		return func(s string) string { return s }
	case "#", "##", "%", "%%":
		return func(s string) string { return a.trim(s, pattern, op) }
	case "^^":
		return strings.ToUpper
	case ",,":
		return strings.ToLower
	case "@":
		if pattern == "P" {
			a.unreadable("${…@P} runs commands that a variable holds")
		}
	}
	return func(string) string { return hole }
}

// canEdit reports whether ${s%pattern} and the like are worked out. If not, they are unknown.
func canEdit(s, pattern string) bool {
	const maxEditedBytes = 512
	return len(s) <= maxEditedBytes && !strings.Contains(pattern, hole)
}

// trim returns s without the start (op is # or ##) or the end (% or %%) that
// matches pattern. A doubled op takes the longest match.
func (a *analyzer) trim(s, pattern, op string) string {
	if !canEdit(s, pattern) {
		return hole
	}
	longestFirst := op == "##" || op == "%%"
	fromEnd := op == "%" || op == "%%"
	for length := range len(s) + 1 {
		if longestFirst {
			length = len(s) - length
		}
		trimmed, rest := s[:length], s[length:]
		if fromEnd {
			rest, trimmed = s[:len(s)-length], s[len(s)-length:]
		}
		if a.matches(pattern, trimmed) {
			return rest
		}
	}
	return s
}

// replace returns ${s/pattern/replacement}, or with all, ${s//pattern/replacement}.
func (a *analyzer) replace(s, pattern, replacement string, all bool) string {
	if !canEdit(s, pattern) {
		return hole
	}
	if !a.spend(len(s) * len(replacement) / bytesPerStep) {
		return hole
	}
	// A leading # or % ties the pattern to the start or the end of s.
	if prefix, ok := strings.CutPrefix(pattern, "#"); ok && !all {
		if rest := a.trim(s, prefix, "##"); rest != s || prefix == "" {
			return replacement + rest
		}
		return s
	}
	if suffix, ok := strings.CutPrefix(pattern, "%"); ok && !all {
		if rest := a.trim(s, suffix, "%%"); rest != s || suffix == "" {
			return rest + replacement
		}
		return s
	}

	re := compileGlob(pattern, matchAnyPart)
	if re == nil {
		return hole
	}
	if !a.spend(compileSteps) {
		return hole
	}
	re.Longest()
	if all {
		return re.ReplaceAllLiteralString(s, replacement)
	}
	if at := re.FindStringIndex(s); at != nil {
		return s[:at[0]] + replacement + s[at[1]:]
	}
	return s
}
