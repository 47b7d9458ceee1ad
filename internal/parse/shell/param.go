package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxEdited is the longest value on which ${x%pattern} and the like are worked out.
const maxEdited = 512

// parameter expands $x and every form of ${x…}.
func (f *fields) parameter(p *syntax.ParamExp, q quoting) {
	if p.Param == nil || p.Names != 0 {
		f.expansion(unknown(), q)
		return
	}
	if q < inQuotes && hasProcess(f.spell(p)) {
		f.unreadable("${…} holds a process substitution") // which the parser takes for text
	}
	items, set, separate := f.selected(p)
	if p.Exp != nil && f.fallback(p, joinValues(items, " "), set, q) {
		return
	}
	switch {
	case p.Length:
		items, separate = []value{unknown()}, false
	case p.Slice != nil:
		items = f.slice(p, items, separate)
	case p.Repl != nil || p.Exp != nil:
		edit := f.editor(p)
		items = append([]value(nil), items...)
		for i, v := range items {
			if edited := edit(v.text); edited != v.text {
				items[i] = value{text: edited, from: v.from}
			}
		}
	}
	if !separate || !f.split {
		f.expansion(joinValues(items, " "), q)
		return
	}
	for i, v := range items {
		if i > 0 {
			f.end()
		}
		f.expansion(v, q)
	}
}

// assumeSet drops the ways through the script on which it never set name, or
// left it empty though it is a folder. A script that sets a variable in some branches and
// then uses it relies on those.
func (a *analyzer) assumeSet(name string, isFolder bool) {
	v := a.vars[name]
	if len(v) < 2 {
		return
	}
	var set variable
	_, inherited := a.environment(name)
	for _, b := range v {
		if b == nil && inherited || b != nil && (len(b.items) > 0 || name == keyParams) && (!isFolder || b.first().text != "") {
			set = append(set, b)
		}
	}
	if len(set) > 0 && len(set) < len(v) {
		a.set(name, set...)
	}
}

// selected returns the items that p names, and whether each is a word of its own.
func (a *analyzer) selected(p *syntax.ParamExp) (items []value, set, separate bool) {
	b, set := a.lookup(p.Param.Value)
	index := p.Param.Value
	if w, ok := p.Index.(*syntax.Word); ok {
		index = w.Lit()
	}
	all := index == "@" || index == "*"
	switch {
	case p.Excl && !all && syntax.ValidName(b.first().text):
		b, set = a.lookup(b.first().text)
	case p.Excl:
		a.evaluates = true
		return []value{{text: hole, from: &origin{wholeEnv: !all}}}, true, false
	case all:
		return b.items, set, index == "@"
	}
	i, known := 0, true
	if p.Index != nil {
		i, known = a.arithmetic(p.Index)
	}
	if i < 0 {
		i += len(b.items)
	}
	switch {
	case len(b.items) == 0:
		return []value{unknown()}, false, false
	case !known || b.sparse || i < 0 || i >= len(b.items):
		i = a.choose(len(b.items))
	}
	return b.items[i : i+1], set, false
}

// fallback expands ${x:-word}, ${x:=word} and ${x:+word}, and reports whether it
// stood in for the value v.
func (f *fields) fallback(p *syntax.ParamExp, v value, set bool, q quoting) bool {
	op := p.Exp.Op.String()
	colon := strings.HasPrefix(op, ":")
	if op = strings.TrimPrefix(op, ":"); op != "-" && op != "=" && op != "+" {
		return false
	}
	missing := !set || colon && v.text == ""
	if v.text == hole && (set || op == "+") {
		missing = f.choose(2) == 1
	}
	switch {
	case missing == (op == "+"):
		// The word is not used here, but bash may have another environment.
		f.subshell(func() { f.joined(p.Exp.Word, q) })
		if op != "+" {
			return false
		}
	case op == "=":
		v = f.joined(p.Exp.Word, q).result()
		f.assign(p.Param.Value, bind(v))
		f.expansion(v, q)
	case p.Exp.Word != nil:
		f.parts(p.Exp.Word.Parts, max(q, inDefault))
	}
	if op != "+" {
		f.from = f.from.and(v.from)
	}
	f.open = f.open || q >= inQuotes && p.Index == nil
	return true
}

func (a *analyzer) slice(p *syntax.ParamExp, items []value, isList bool) []value {
	whole := joinValues(items, " ")
	size := len(whole.text)
	if isList {
		if p.Param.Value == keyParams {
			items = append([]value{unknown()}, items...) // $0 counts
		}
		size = len(items)
	}
	start, known := a.arithmetic(p.Slice.Offset)
	if start < 0 {
		start += size
	}
	start, end := min(max(start, 0), size), size
	if p.Slice.Length != nil {
		n, ok := a.arithmetic(p.Slice.Length)
		if known = known && ok; n < 0 {
			end = max(size+n, start)
		} else {
			end = start + min(n, size-start)
		}
	}
	switch {
	case isList && known:
		return items[start:end]
	case isList:
		return items
	case known && whole.known():
		return []value{whole.with(whole.text[start:end])}
	}
	return []value{whole.with(hole)}
}

// editor returns what ${x#pattern}, ${x/pattern/text} or ${x^^} does to a value.
func (a *analyzer) editor(p *syntax.ParamExp) func(string) string {
	if p.Repl != nil {
		pattern, with := a.joined(p.Repl.Orig, bare).glob.String(), a.text(p.Repl.With).text
		return func(s string) string { return a.replace(s, pattern, with, p.Repl.All) }
	}
	pattern := a.joined(p.Exp.Word, bare).glob.String()
	switch op := p.Exp.Op.String(); op {
	case "?", ":?", "-", ":-", "=", ":=":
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

func (a *analyzer) trim(s, pattern, op string) string {
	if len(s) > maxEdited || strings.Contains(pattern, hole) {
		return hole
	}
	for n := range len(s) + 1 {
		if len(op) == 2 {
			n = len(s) - n
		}
		if op[0] == '#' && a.matches(pattern, s[:n]) {
			return s[n:]
		}
		if op[0] == '%' && a.matches(pattern, s[len(s)-n:]) {
			return s[:len(s)-n]
		}
	}
	return s
}

func (a *analyzer) replace(s, pattern, with string, all bool) string {
	if len(s) > maxEdited || strings.Contains(pattern, hole) || !a.spend(len(s)*len(with)/bytesPerStep) {
		return hole
	}
	if rest, ok := strings.CutPrefix(pattern, "#"); ok && !all {
		if trimmed := a.trim(s, rest, "##"); trimmed != s || rest == "" {
			return with + trimmed
		}
		return s
	}
	if rest, ok := strings.CutPrefix(pattern, "%"); ok && !all {
		if trimmed := a.trim(s, rest, "%%"); trimmed != s || rest == "" {
			return trimmed + with
		}
		return s
	}
	re := compileGlob(pattern, false)
	if re == nil || !a.spend(compileSteps) {
		return hole
	}
	re.Longest()
	if all {
		return re.ReplaceAllLiteralString(s, with)
	}
	if at := re.FindStringIndex(s); at != nil {
		return s[:at[0]] + with + s[at[1]:]
	}
	return s
}
