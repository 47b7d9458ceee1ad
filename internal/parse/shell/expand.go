package shell

import (
	"fmt"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// quoting is where in a word a part stands.
type quoting uint8

const (
	bare      quoting = iota
	inDefault         // in an unquoted ${x:-…}, where literal text is split too
	inQuotes
	inHeredoc
)

// fields builds the words that one word of the script expands to. The library's
// own expansion has no unknown values, and does work at start-up.
type fields struct {
	*analyzer
	split bool // whether words are split and globs expanded
	done  []value

	value      // the word being built, but for its text
	text, glob strings.Builder
	open, wild bool
}

// words expands a command's words.
func (a *analyzer) words(words []*syntax.Word) []value {
	f := fields{analyzer: a, split: true, done: make([]value, 0, len(words))}
	for _, w := range words {
		start := len(f.done)
		for _, parts := range a.braces(w) {
			f.parts(parts, bare)
			f.end()
		}
		for i := start; i < len(f.done); i++ {
			f.done[i].spelling = a.spell(w)
		}
	}
	return f.done
}

// text expands w as one string, as in an assignment.
func (a *analyzer) text(w *syntax.Word) value { return a.joined(w, bare).result() }

// expand is text for a word of the table.
func (a *analyzer) expand(word string) value {
	for w, err := range syntax.NewParser().WordsSeq(strings.NewReader(word)) {
		if err == nil {
			return literal(a.text(w).text)
		}
	}
	return unknown()
}

func (a *analyzer) joined(w *syntax.Word, q quoting) *fields {
	f := &fields{analyzer: a}
	if w != nil {
		f.parts(w.Parts, q)
		f.spelling = a.spell(w)
	}
	return f
}

func (f *fields) result() value {
	v := f.with(f.text.String())
	f.subscript = f.subscript || hasSubscriptCommand(v.text)
	return v
}

// hasSubscriptCommand reports whether text holds something like a[$(cmd)].
func hasSubscriptCommand(text string) bool {
	for {
		i := strings.IndexByte(text, '[')
		if i < 0 {
			return false
		}
		named := i > 0 && syntax.ValidName("_"+text[i-1:i])
		text = text[i+1:]
		if end := strings.IndexAny(text, "[]"); named && end >= 0 && hasSubstitution(text[:end]) {
			return true
		}
	}
}

func (f *fields) end() {
	if f.open {
		v := f.result()
		if f.wild {
			f.done = append(f.done, f.expandGlob(v, f.glob.String())...)
		} else {
			f.done = append(f.done, v)
		}
	}
	*f = fields{analyzer: f.analyzer, split: f.split, done: f.done}
}

// add appends v to the word. Unless it is quoted, its wildcards are live.
func (f *fields) add(v value, quoted bool) {
	if !f.spendOn(v.text) {
		return
	}
	f.open, f.from = true, f.from.and(v.from)
	if v.found != nil {
		f.found = v.found
	}
	f.text.WriteString(v.text)
	if quoted {
		f.glob.WriteString(quoteGlob(v.text))
	} else {
		f.glob.WriteString(v.text)
		f.wild = f.wild || hasWildcard(v.text)
	}
}

// expansion appends the result of a substitution, split unless it is quoted.
func (f *fields) expansion(v value, q quoting) {
	if q >= inQuotes || !f.split {
		f.add(v, q >= inQuotes)
		return
	}
	separators := f.separators()
	for text := v.text; text != ""; {
		i := strings.IndexAny(text, separators)
		if i < 0 {
			f.add(v.with(text), false)
			break
		}
		if i > 0 {
			f.add(v.with(text[:i]), false)
		}
		f.end()
		text = text[i+1:]
	}
}

func (a *analyzer) separators() string {
	if b := a.get("IFS")[0]; b != nil && len(b.items) > 0 && b.shell == a.shell && b.first().known() {
		return b.first().text
	}
	return " \t\n"
}

func (f *fields) parts(parts []syntax.WordPart, q quoting) {
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if i == 0 && q < inQuotes {
				text = f.tilde(text, len(parts) == 1)
			}
			f.literal(text, q)
		case *syntax.SglQuoted:
			f.singleQuoted(p, q)
		case *syntax.DblQuoted:
			f.open = f.open || len(p.Parts) == 0
			f.parts(p.Parts, inQuotes)
		case *syntax.ParamExp:
			if p.Param != nil && p.Exp == nil {
				f.assumeSet(p.Param.Value, startsPath(parts[i+1:]))
			}
			f.nested(func() { f.parameter(p, q) })
		case *syntax.CmdSubst:
			f.expansion(f.substitute(p.Stmts), q)
		case *syntax.ProcSubst:
			f.add(f.processFile(p), true)
		case *syntax.ArithmExp:
			f.nested(func() { f.arithmetic(p.X) })
			f.add(unknown(), true)
		case *syntax.ExtGlob:
			if hasSubstitution(p.Pattern.Value) || hasProcess(p.Pattern.Value) {
				f.unreadable("a pattern holds a command")
			}
			f.add(literal(p.Op.String()+p.Pattern.Value+")"), false)
		default:
			f.unreadable(fmt.Sprintf("the script uses syntax that is not followed (%T)", p))
		}
	}
}

func startsPath(parts []syntax.WordPart) bool {
	if len(parts) == 0 {
		return false
	}
	lit, ok := parts[0].(*syntax.Lit)
	return ok && strings.HasPrefix(lit.Value, "/")
}

// written returns text of the script as a value. A hole in it is one that the
// enclosing script put there.
func (a *analyzer) written(text string) value {
	if strings.Contains(text, hole) {
		return a.embedded.with(text)
	}
	return literal(text)
}

func (f *fields) literal(text string, q quoting) {
	escapable := "$`\\\""
	if q == inHeredoc {
		escapable = "$`\\"
	}
	for text != "" {
		plain, rest, escaped := strings.Cut(text, `\`)
		if q == inDefault {
			f.expansion(f.written(plain), q)
		} else {
			f.add(f.written(plain), q >= inQuotes)
		}
		if escaped && rest != "" && (q < inQuotes || strings.Contains(escapable, rest[:1])) {
			f.add(literal(rest[:1]), true)
			rest = rest[1:]
		} else if escaped {
			f.add(literal(`\`), true)
		}
		text = rest
	}
}

func (f *fields) singleQuoted(p *syntax.SglQuoted, q quoting) {
	text := p.Value
	if p.Dollar {
		text, _, _ = strings.Cut(unescape(text), "\x00")
	}
	// In "${x:-'…'}" the parser sees quotes where bash sees plain characters.
	if q >= inQuotes && hasSubstitution(text) {
		f.unreadable("a command stands between single quotes that do not quote it")
	}
	f.add(f.written(text), true)
}

// tilde expands a leading ~ or ~user, and returns the rest of text.
func (f *fields) tilde(text string, whole bool) string {
	user, _, slash := strings.Cut(text, "/")
	if !strings.HasPrefix(user, "~") || !slash && !whole || strings.Contains(user, `\`) {
		return text
	}
	var dir string
	switch name := user[1:]; name {
	case "":
		dir = f.valueOf("HOME").text
	case "+":
		dir = f.cwd()
	case "-":
		dir = f.valueOf("OLDPWD").text
	case path.Base(f.env.Home):
		dir = f.env.Home
	case "root":
		dir = "/root"
	default:
		dir = path.Join(path.Dir(f.env.Home), name)
		if user, _ := f.environment("USER"); user == name {
			dir = f.env.Home
		}
	}
	f.add(literal(dir), true)
	return text[len(user):]
}

// substitute returns what $(stmts) gives.
func (a *analyzer) substitute(stmts []*syntax.Stmt) value {
	merged := a.merged
	a.merged = false
	v := a.capture(func() {
		a.subshell(func() { a.stmts(stmts) })
		if len(stmts) == 1 && stmts[0].Cmd == nil && len(stmts[0].Redirs) == 1 { // $(<file)
			a.redirected(stmts[0].Redirs, func() { a.print(a.input()) })
		}
	})
	a.merged = merged
	return v.with(strings.TrimRight(v.text, "\n"))
}

// processFile returns the name of the pipe that <(…) or >(…) makes.
func (a *analyzer) processFile(p *syntax.ProcSubst) value {
	content := unknown()
	if p.Op == syntax.CmdOut {
		a.withStdin(value{text: hole, from: a.input().trace()}, func() { a.substitute(p.Stmts) })
	} else {
		content = a.substitute(p.Stmts)
	}
	name := fmt.Sprintf("/dev/fd/%d", 63+p.OpPos.Offset())
	a.disk.store(name, content)
	return value{text: name, from: content.trace()}
}
