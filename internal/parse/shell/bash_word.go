package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The parser's library can expand words too, but it has no unknown values: it
// turns "$unknown/" into "/".

// quoting is the context of a part of a word.
type quoting uint8

const (
	unquoted  quoting = iota
	inDefault         // in an unquoted ${x:-…}, where literal text is split too
	inQuotes
	inHeredoc
)

func (q quoting) isQuoted() bool { return q == inQuotes || q == inHeredoc }

// wordBuilder builds the words that the words of the script expand to.
type wordBuilder struct {
	*analyzer
	splits  bool // whether substitutions are split into words
	current partialWord
	words   []value // those that are finished
}

// partialWord is the word that is being built.
type partialWord struct {
	text        strings.Builder
	glob        strings.Builder // the same text, with its quoted wildcards escaped
	from        *origin
	found       []File
	surplus     *surplus
	started     bool // it is a word even if it has no text, as "" is
	hasWildcard bool // outside quotes
}

// expandWords expands the words of a command, each of which may give any number.
func (a *analyzer) expandWords(words ...*syntax.Word) []value {
	b := wordBuilder{analyzer: a, splits: true, words: make([]value, 0, len(words))}
	for _, w := range words {
		start := len(b.words)
		for _, parts := range a.expandBraces(w) {
			b.addParts(parts, unquoted)
			b.endWord()
		}
		for i := start; i < len(b.words); i++ {
			b.words[i].spelling = a.spell(w)
			if b.words[i].text == hole && isUnquotedSubstitution(w) {
				b.words[i].isList = true
			}
		}
	}
	return b.words
}

func isUnquotedSubstitution(w *syntax.Word) bool {
	if len(w.Parts) != 1 {
		return false
	}
	if p, ok := w.Parts[0].(*syntax.ParamExp); ok {
		return p.NestedParam != nil // zsh's ${(f)"$(…)"}
	}
	_, ok := w.Parts[0].(*syntax.CmdSubst)
	return ok
}

// expandString expands w as one string, as in an assignment.
func (a *analyzer) expandString(w *syntax.Word) value { return a.expandStringIn(w, unquoted) }

func (a *analyzer) expandStringIn(w *syntax.Word, q quoting) value {
	if w == nil {
		return value{}
	}
	v := a.buildUnsplit(w, q).currentValue()
	v.spelling = a.spell(w)
	return v
}

// expandPattern expands w as a glob, as in a branch of case.
func (a *analyzer) expandPattern(w *syntax.Word) string {
	glob := a.buildUnsplit(w, unquoted).current.glob.String()
	if a.zsh {
		return bashGlob(glob)
	}
	return glob
}

// expandTableWord expands a shell word from the table, such as ${X:-~/.x}.
func (a *analyzer) expandTableWord(word string) value {
	for w, err := range syntax.NewParser().WordsSeq(strings.NewReader(word)) {
		if err == nil {
			return literal(a.expandString(w).text)
		}
	}
	return unknown()
}

// buildUnsplit returns a builder whose current word is all of w, which may be nil.
func (a *analyzer) buildUnsplit(w *syntax.Word, q quoting) *wordBuilder {
	b := &wordBuilder{analyzer: a}
	if w != nil {
		b.addParts(w.Parts, q)
	}
	return b
}

func (b *wordBuilder) currentValue() value {
	text := b.current.text.String()
	if hasSubscriptCommand(text) {
		b.holdsSubscriptCommand = true
	}
	return value{from: b.current.from, found: b.current.found, surplus: b.current.surplus}.withText(text)
}

// endWord finishes the current word, if there is one, and expands its wildcards.
func (b *wordBuilder) endWord() {
	switch {
	case b.current.hasWildcard && b.zsh:
		b.words = append(b.words, b.expandZshGlob(b.currentValue(), b.current.glob.String())...)
	case b.current.hasWildcard:
		b.words = append(b.words, b.expandGlob(b.currentValue(), b.current.glob.String(), false)...)
	case b.current.started:
		b.words = append(b.words, b.currentValue())
	}
	b.current = partialWord{}
}

// add appends v to the current word. Its wildcards count unless q is quoted.
func (b *wordBuilder) add(v value, q quoting) {
	if !b.spendOn(v.text) {
		return
	}
	word := &b.current
	word.started = true
	word.from = word.from.and(v.from)
	if v.found != nil {
		word.found = v.found
	}
	if v.surplus != nil {
		word.surplus = v.surplus
	}
	word.text.WriteString(v.text)
	if q.isQuoted() {
		word.glob.WriteString(quoteGlob(v.text))
	} else {
		word.glob.WriteString(v.text)
		word.hasWildcard = word.hasWildcard || hasWildcard(v.text)
	}
}

// addQuoted appends v to the current word as plain text.
func (b *wordBuilder) addQuoted(v value) { b.add(v, inQuotes) }

// addSplit appends the result of a substitution. Unless it is quoted, each
// separator in it ends a word.
func (b *wordBuilder) addSplit(v value, q quoting) {
	if q.isQuoted() || !b.splits {
		b.add(v, q)
		return
	}
	if b.zsh {
		q = inQuotes // its wildcards are plain text
	}
	separators := b.separators()
	for text := v.text; text != ""; {
		i := strings.IndexAny(text, separators)
		if i < 0 {
			b.add(v.withText(text), q)
			break
		}
		if i > 0 {
			b.add(v.withText(text[:i]), q)
		}
		b.endWord()
		text = text[i+1:]
	}
}

const defaultSeparators = " \t\n"

// separators returns $IFS, the characters at which words are split.
func (a *analyzer) separators() string {
	b := a.get("IFS")[0]
	setInThisShell := b != nil && len(b.items) > 0 && b.shellDepth == a.shellDepth
	if setInThisShell && b.first().known() {
		return b.first().text
	}
	return defaultSeparators
}

func (b *wordBuilder) addParts(parts []syntax.WordPart, q quoting) {
	if b.zsh && len(parts) > 1 {
		parts = attachModifiers(parts)
	}
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if i == 0 && !q.isQuoted() {
				text = b.addTilde(text, len(parts) == 1)
			}
			if i == 0 && !q.isQuoted() && b.zsh {
				text = b.addEquals(text, len(parts) == 1)
			}
			b.addLiteral(text, q)
		case *syntax.SglQuoted:
			b.addSingleQuoted(p, q)
		case *syntax.DblQuoted:
			if len(p.Parts) == 0 {
				b.current.started = true
			}
			b.addParts(p.Parts, inQuotes)
		case *syntax.ParamExp:
			if p.Param != nil && p.Exp == nil {
				b.assumeSet(p.Param.Value, startsWithSlash(parts[i+1:]))
			}
			b.nested(func() { b.addParameter(p, q) })
		case *syntax.CmdSubst:
			b.addSplit(b.substitute(p.Stmts), q)
		case *syntax.ProcSubst:
			b.addQuoted(b.substituteProcess(p))
		case *syntax.ArithmExp:
			b.nested(func() { b.arithmetic(p.X) })
			b.addQuoted(unknown())
		case *syntax.ExtGlob:
			// The parser takes all of @(…) for text, but bash runs the commands in it.
			if hasSubstitution(p.Pattern.Value) || hasProcessSubstitution(p.Pattern.Value) {
				b.unreadable("a pattern holds a command")
			}
			b.add(literal(p.Op.String()+p.Pattern.Value+")"), unquoted)
		default:
			b.unknownSyntax(p)
		}
	}
}

func startsWithSlash(parts []syntax.WordPart) bool {
	if len(parts) == 0 {
		return false
	}
	lit, ok := parts[0].(*syntax.Lit)
	return ok && strings.HasPrefix(lit.Value, "/")
}

// addLiteral appends text of the script, without the backslashes that escape something.
func (b *wordBuilder) addLiteral(text string, q quoting) {
	for text != "" {
		plain, rest, hasBackslash := strings.Cut(text, `\`)
		switch {
		case b.zsh && !q.isQuoted():
			b.addZshText(plain, q)
		case q == inDefault:
			b.addSplit(b.fromSource(plain), q)
		default:
			b.add(b.fromSource(plain), q)
		}
		switch {
		case !hasBackslash:
			return
		case rest != "" && q.canEscape(rest[0]):
			b.addQuoted(literal(rest[:1]))
			text = rest[1:]
		default:
			b.addQuoted(literal(`\`))
			text = rest
		}
	}
}

// canEscape reports whether a backslash before c is an escape, and not a plain backslash.
func (q quoting) canEscape(c byte) bool {
	switch q {
	case inQuotes:
		return strings.IndexByte("$`\\\"", c) >= 0
	case inHeredoc:
		return strings.IndexByte("$`\\", c) >= 0
	}
	return true
}

func (b *wordBuilder) addSingleQuoted(p *syntax.SglQuoted, q quoting) {
	text := p.Value
	if p.Dollar {
		text, _, _ = strings.Cut(unescape(text), "\x00") // bash ends $'…' at a NUL
	}
	// In "${x:-'…'}" the parser sees quotes where bash sees plain characters.
	if q.isQuoted() && hasSubstitution(text) {
		b.unreadable("a command stands between single quotes that do not quote it")
	}
	b.addQuoted(b.fromSource(text))
}

// addTilde appends the folder that a leading ~ or ~user stands for, and returns
// the rest of text.
func (b *wordBuilder) addTilde(text string, isWholeWord bool) string {
	prefix, _, hasSlash := strings.Cut(text, "/")
	user, hasTilde := strings.CutPrefix(prefix, "~")
	// Bash leaves the tilde alone if any of the name is quoted, as in ~"x" or ~\x.
	nameEndsHere := hasSlash || isWholeWord
	if !hasTilde || !nameEndsHere || strings.Contains(user, `\`) {
		return text
	}
	b.addQuoted(literal(b.tildeFolder(user)))
	return text[len(prefix):]
}

// tildeFolder returns the folder ~user. Other people's home folders are taken
// to be beside this one's.
func (a *analyzer) tildeFolder(user string) string {
	switch user {
	case "":
		return a.valueOf("HOME").text
	case "+":
		return a.cwd()
	case "-":
		return a.valueOf("OLDPWD").text
	case path.Base(a.env.Home):
		return a.env.Home
	case "root":
		return "/root"
	}
	if a.zsh && a.isSet(user) { // to zsh, ~name is $name
		return a.valueOf(user).text
	}
	if self, _ := a.inherited("USER"); user == self {
		return a.env.Home
	}
	return path.Join(path.Dir(a.env.Home), user)
}
