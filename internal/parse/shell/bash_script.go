package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hookpin/internal/parse/spelling"
)

// runScript runs text in the present shell. A hole in it is taken for part of a
// word, as in bash -c "cd $dir && make".
func (a *analyzer) runScript(text value) {
	if strings.TrimSpace(text.text) == hole {
		a.load(text)
		isSetup := text.from != nil && text.from.setup
		if !isSetup {
			a.unreadable("a shell runs text that cannot be seen")
		}
		return
	}
	if !text.known() {
		a.altered = true // the hole may hold more commands
	}
	if strings.Contains(text.text, "\r") {
		a.runWithCarriageReturns(text)
	}
	if strings.Contains(text.text, "\x00") {
		a.unreadable("the script has a NUL byte")
	}

	statements, source := a.parse(text.text)
	outerSource, outerValue := a.source, a.sourceValue
	a.source, a.sourceValue = source, text
	a.statements(statements)
	a.source, a.sourceValue = outerSource, outerValue
}

// runWithCarriageReturns follows text as bash reads it. The parser takes a carriage
// return for a space and bash takes it for a letter, so the two disagree on where
// comments, lines and heredocs end.
func (a *analyzer) runWithCarriageReturns(text value) {
	if spelling.Contains(text.text, "\r#", "\\\r\n") {
		a.unreadable("the script has a carriage return where it changes the meaning")
	}
	const symbolForReturn = "\u240d" // a letter to the parser too
	a.subshell(func() {
		a.runScript(text.withText(strings.ReplaceAll(text.text, "\r", symbolForReturn)))
	})
}

// runInNewShell runs text as sh -c does.
func (a *analyzer) runInNewShell(text value) { a.runInShell(startup{}, text, nil) }

// startup is how a new shell starts.
type startup struct {
	zsh     bool
	options []string // by their names for set -o
}

// runInShell is runInNewShell for a shell that may be zsh, or have options. The first of params is its $0.
func (a *analyzer) runInShell(how startup, text value, params []value) {
	outerZsh := a.zsh
	a.zsh = how.zsh
	defer func() { a.zsh = outerZsh }()
	a.subshell(func() {
		a.shellDepth++
		for _, name := range []string{"errexit", "nounset", "xtrace"} {
			a.switchOption(name, false)
		}
		for _, name := range how.options {
			a.setOption(name, true)
		}
		if len(params) > 0 {
			a.set("0", &binding{items: params[:1], shellDepth: a.shellDepth})
			params = params[1:]
		}
		a.set(keyParams, bind(params...))
		outerTraps := len(a.traps)
		a.runScript(text)
		a.runTraps(outerTraps)
		a.shellDepth--
	})
}

// spell returns n as the running code spells it.
func (a *analyzer) spell(n syntax.Node) string { return a.sourceBetween(n.Pos(), n.End()) }

func (a *analyzer) sourceBetween(from, to syntax.Pos) string {
	start, end := int(from.Offset()), int(to.Offset())
	if start > end || end > len(a.source) {
		return ""
	}
	return a.source[start:end]
}

// fromSource returns a piece of the running code as a value. A hole in it is one
// that the enclosing script put there, and keeps the origin that it had there.
func (a *analyzer) fromSource(text string) value {
	if strings.Contains(text, hole) {
		return a.sourceValue.withText(text)
	}
	return literal(text)
}
