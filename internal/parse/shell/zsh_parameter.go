package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hookpin/internal/show"
)

// In zsh, $x is neither split into words nor taken for a glob, an array's name
// stands for all of its items, and those are counted from 1.

// addZshParameter is addParameter for zsh.
func (b *wordBuilder) addZshParameter(p *syntax.ParamExp, q quoting) {
	flags := b.parseFlags(p)
	param := b.lookUpZshParameter(p, q, flags)
	if !b.spendOnAll(param.items) {
		return
	}
	if p.Exp != nil {
		b.followRequirement(p, param)
		target := b
		if p.Flags != nil || p.Split == syntax.OptOn { // they apply to the fallback too
			target = &wordBuilder{analyzer: b.analyzer}
		}
		replaced := target.addFallback(p, param, q)
		if replaced && target == b {
			return
		}
		if replaced {
			param = parameter{items: []value{target.currentValue()}}
		}
	}
	items := b.applyFlags(flags, b.applyZshOperator(p, param, q))

	splits := p.Split == syntax.OptOn || b.isSet(keyOption+"shwordsplit")
	staysList := flags.has('@') || flags.splits() || p.Split == syntax.OptOn || selectsEach(p)
	isJoined := q.isQuoted() && !staysList
	if splits && !isJoined {
		items = splitEach(items, func(v value) []value { return v.split(b.separators()) })
	}
	switch {
	case !b.splits || isJoined:
		items = []value{joinValues(items, " ")}
	case p.RcExpand == syntax.OptOn && len(items) > 0: // ${^a}/x has /x after every item
		items = []value{items[b.choose(len(items))]}
	}
	for i, v := range items {
		if i > 0 {
			b.endWord()
		}
		if p.GlobSubst == syntax.OptOn {
			b.add(b.expandHome(v), q)
		} else if v.text != "" || q.isQuoted() {
			b.addQuoted(v)
		}
	}
}

func (a *analyzer) spendOnAll(values []value) bool {
	return !slices.ContainsFunc(values, func(v value) bool { return !a.spendOn(v.text) })
}

// selectsEach reports whether p is $@ or ${x[@]}, whose items stay apart in quotes.
func selectsEach(p *syntax.ParamExp) bool {
	if w, ok := p.Index.(*syntax.Word); ok && w.Lit() == "@" {
		return true
	}
	return p.Param != nil && p.Param.Value == keyParams
}

func splitEach(items []value, split func(value) []value) (parts []value) {
	for _, v := range items {
		parts = append(parts, split(v)...)
	}
	return parts
}

// lookUpZshParameter returns what p names, after its subscripts. A list is an array here.
func (b *wordBuilder) lookUpZshParameter(p *syntax.ParamExp, q quoting, flags expansionFlags) parameter {
	held, isSet := bind(value{}), false // ${:-x} names nothing
	switch {
	case p.NestedParam != nil:
		held, isSet = b.expandNested(p, q), true
	case p.Param != nil:
		held, isSet = b.lookUpInZsh(p.Param.Value)
	}
	if flags.has('P') { // the value is the name of another variable
		name := held.first().text
		held = bind(unknownFrom(&origin{wholeEnv: true}))
		if syntax.ValidName(name) {
			held, isSet = b.lookUpInZsh(name)
		}
	}
	if p.Index != nil {
		for _, index := range slices.Concat([]syntax.ArithmExpr{p.Index}, p.Subscripts) {
			held = b.subscript(held, index)
		}
	}
	if len(held.items) == 0 && !held.isArray {
		return parameter{items: []value{unknown()}}
	}
	return parameter{items: held.items, isSet: isSet, isList: held.isArray}
}

func (a *analyzer) lookUpInZsh(name string) (b *binding, isSet bool) {
	switch name {
	case "@", "*", "argv":
		b, isSet = a.lookup(keyParams)
		return &binding{items: b.items, isArray: true}, isSet
	case "mapfile":
		a.unreadable("zsh's $mapfile reads files")
	}
	return a.lookup(name)
}

// expandNested returns what the inner part of ${${x}…} or ${$(x)…} gives.
func (b *wordBuilder) expandNested(p *syntax.ParamExp, q quoting) *binding {
	if _, isParameter := p.NestedParam.(*syntax.ParamExp); isParameter {
		q = unquoted // so that an array stays one
	}
	inner := wordBuilder{analyzer: b.analyzer, splits: true}
	inner.addParts(wordParts{p.NestedParam}, q)
	inner.endWord()
	nested := &binding{items: inner.words, isArray: len(inner.words) != 1}
	if !nested.isArray && p.Index != nil { // one word may be a string or an array
		nested.isArray = b.chooseBool()
	}
	return nested
}

// subscript returns b[i] or b[i,j]: items of an array, or characters of a string.
func (a *analyzer) subscript(b *binding, index syntax.ArithmExpr) *binding {
	bounds := hole
	if w, ok := index.(*syntax.Word); ok {
		bounds = a.arithmeticText(w)
	} else {
		a.arithmetic(index)
	}
	if bounds == "@" || bounds == "*" || len(b.items) == 0 {
		return b
	}
	first, last, isRange := strings.Cut(bounds, ",")
	if !isRange {
		last = first
	}
	if !b.isArray && a.spendOnAll(b.items) {
		characters := []rune(b.first().text)
		start, end, known := a.zshRange(first, last, len(characters))
		if !known || !b.first().known() {
			return bind(b.first().withText(hole))
		}
		return bind(b.first().withText(string(characters[start:end])))
	}

	start, end, known := a.zshRange(first, last, len(b.items))
	mayBeLonger := start == len(b.items) && !b.items[start-1].known() // an unknown word may be several
	if !known || b.sparse || a.reordered || mayBeLonger {
		if isRange {
			return b
		}
		return bind(b.items[a.choose(len(b.items))])
	}
	if isRange {
		return &binding{items: b.items[start:end], isArray: true}
	}
	return bind(joinValues(b.items[start:end], ""))
}

// zshRange returns the positions that [first,last] selects of size things. A negative number counts from the end.
func (a *analyzer) zshRange(first, last string, size int) (start, end int, known bool) {
	start, startKnown := a.number(first)
	end, endKnown := a.number(last)
	if start < 0 {
		start += size + 1
	}
	if end < 0 {
		end += size + 1
	}
	start = min(max(start, 1)-1, size)
	return start, min(max(end, start), size), startKnown && endKnown
}

// applyZshOperator returns the items of param after what stands behind the name in p.
func (a *analyzer) applyZshOperator(p *syntax.ParamExp, param parameter, q quoting) []value {
	switch {
	case p.Length || p.IsSet:
		return []value{unknown()}
	case p.Slice != nil:
		return a.slice(p, param)
	case p.Repl != nil || p.Exp != nil:
		return editEach(param.items, a.editor(p, q))
	}
	items := param.items
	for _, modifier := range p.Modifiers {
		items = a.modify(items, modifier.Value)
	}
	return items
}

// modify returns items after one modifier, such as the h of ${f:h}.
func (a *analyzer) modify(items []value, modifier string) []value {
	edit := a.modifier(modifier)
	if edit == nil {
		a.notFollowedInZsh("modifier", ":"+modifier)
		return items
	}
	if !a.spendOnAll(items) {
		return nil
	}
	return editEach(items, edit)
}

// modifierLetters are the modifiers that take no argument.
const modifierLetters = "htreaAPluqQc"

// modifier returns what a modifier does to a value, or nil if that is not followed.
func (a *analyzer) modifier(modifier string) func(string) string {
	switch modifier {
	case "h":
		return dirname
	case "t":
		return path.Base
	case "r":
		return func(s string) string { return strings.TrimSuffix(s, path.Ext(s)) }
	case "e":
		return extension
	case "a", "A", "P":
		return func(s string) string { return a.cleanPath(literal(s)) }
	case "l":
		return strings.ToLower
	case "u":
		return strings.ToUpper
	case "q":
		return func(s string) string { return show.ShellWords(s) }
	case "Q", "c":
		return func(s string) string { return s }
	}
	substitution, everywhere := strings.CutPrefix(modifier, "g")
	parts := strings.Split(substitution, "/") // s/from/to/
	if parts[0] != "s" || len(parts) < 3 || strings.ContainsAny(modifier, "$`&\\'\"") {
		return nil
	}
	return func(s string) string { return a.replace(s, quoteGlob(parts[1]), parts[2], everywhere) }
}

func extension(name string) string {
	if path.Ext(name) == "" && strings.Contains(name, hole) {
		return hole
	}
	return strings.TrimPrefix(path.Ext(name), ".")
}

// attachModifiers rewrites $f:h among parts as ${f:h}. The parser takes the :h for text.
func attachModifiers(parts wordParts) wordParts {
	attached := slices.Clone(parts)
	for i := 1; i < len(parts); i++ {
		p, isParameter := parts[i-1].(*syntax.ParamExp)
		next, isText := parts[i].(*syntax.Lit)
		if !isParameter || !isText || !p.Short {
			continue
		}
		modified, rest := *p, next.Value
		for length := modifierLength(rest); length > 0; length = modifierLength(rest) {
			modified.Modifiers = append(modified.Modifiers, &syntax.Lit{Value: rest[1:length]})
			rest = rest[length:]
		}
		attached[i-1], attached[i] = &modified, &syntax.Lit{Value: rest}
	}
	return attached
}

// modifierLength returns the length of the modifier that text starts with, with its colon, or 0.
func modifierLength(text string) int {
	if strings.HasPrefix(text, ":s/") || strings.HasPrefix(text, ":gs/") {
		const pieces = 4 // s, from, to and what follows
		if parts := strings.SplitN(text, "/", pieces); len(parts) == pieces {
			return len(text) - len(parts[pieces-1])
		}
		return len(text)
	}
	if len(text) > 1 && text[0] == ':' && strings.Contains(modifierLetters, text[1:2]) {
		return len(":h")
	}
	return 0
}
