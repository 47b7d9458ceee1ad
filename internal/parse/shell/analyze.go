package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Past any of these limits a script is unreadable.
const (
	maxScript  = 4 << 20
	maxLines   = 200_000 // a semicolon ends one too
	maxNesting = 200

	// The budget of work, in steps of about one word each.
	baseSteps    = 500_000
	stepsPerByte = 8
	maxSteps     = 4_000_000
	bytesPerStep = 64
)

// analyzer is an interpreter that runs nothing and takes every branch.
type analyzer struct {
	Analysis
	state
	env Env

	steps    int // left in the budget
	depth    int
	shell    int    // how many shells deep the running code is
	source   string // the text of the running code
	embedded value  // what the holes in source stand for

	stdin   *value   // nil if nothing is piped or redirected
	merged  bool     // standard error goes where standard output does
	wrapper *Command // the command that runs the present one
	loop    *scope
	call    *scope
	last    value // $_
	traps   []value
	passes  int  // how often the enclosing for loops repeat the running code
	inner   bool // the running code is only glimpsed
	left    bool // this way through the script has ended
	tested  bool // the last command was a test, which may well fail
	guarded bool // the script looks at whether the running command fails
	altered bool // the script changed how programs are found or loaded
	busy    bool // a program has run, and may have made any folder

	// Bash runs the substitution in the text a[$(cmd)] wherever it takes that
	// text for a number or a name. A script that does both is unreadable.
	subscript, evaluates bool

	disk     disk
	socket   *Target // the last /dev/tcp that was opened
	programs map[string]*spec
	matchers map[string]func(string) bool
	reported map[string]bool
}

// Analyze reports what script may do when bash runs it in env.
func Analyze(script string, env Env) Analysis {
	if len(script) > maxScript || strings.Count(script, "\n")+strings.Count(script, ";") > maxLines {
		return Analysis{Unreadable: []string{fmt.Sprintf("the script is longer than %d MiB or %d lines", maxScript>>20, maxLines)}}
	}
	a := &analyzer{
		state:    state{vars: map[string]variable{}, picks: &picks{}},
		env:      env,
		steps:    min(baseSteps+stepsPerByte*len(script), maxSteps),
		passes:   1,
		last:     unknown(),
		programs: map[string]*spec{},
		reported: map[string]bool{},
	}
	a.set(keyCwd, bind(literal(env.Cwd)))
	a.set(keyParams, bind())
	a.script(literal(script))
	a.runTraps(0)
	if a.subscript && a.evaluates {
		a.unreadable("an array subscript holds a command, which bash may run")
	}
	if a.steps < 0 {
		a.unreadable("the script repeats or expands too much to follow")
	}
	return a.Analysis
}

func (a *analyzer) unreadable(why string) {
	const maxReasons = 5
	if len(a.Unreadable) < maxReasons && !slices.Contains(a.Unreadable, why) {
		a.Unreadable = append(a.Unreadable, why)
	}
}

// spend takes steps from the budget and reports whether work may go on.
func (a *analyzer) spend(steps int) bool {
	a.steps -= steps
	return a.steps >= 0
}

func (a *analyzer) spendOn(text string) bool { return a.spend(1 + len(text)/bytesPerStep) }

// nested runs code one level deeper, if the limits allow it.
func (a *analyzer) nested(code func()) {
	if a.depth > maxNesting {
		a.unreadable(fmt.Sprintf("the script is nested more than %d deep", maxNesting))
	} else if a.spend(1) {
		a.depth++
		code()
		a.depth--
	}
}

// isNew reports whether key has not been reported before.
func (a *analyzer) isNew(key string) bool {
	if !a.spendOn(key) || a.reported[key] {
		return false
	}
	a.reported[key] = true
	return true
}

// script runs text in the present shell. A hole in it is taken for part of a
// word, as in bash -c "cd $dir && make".
func (a *analyzer) script(text value) {
	if strings.TrimSpace(text.text) == hole {
		if text.from == nil || !text.from.setup {
			a.unreadable("a shell runs text that cannot be seen")
		}
		return
	}
	a.altered = a.altered || !text.known() // the hole may hold more commands
	// The parser takes a carriage return for a space and bash for a letter, so
	// the two disagree on where comments, lines and heredocs end.
	if strings.Contains(text.text, "\r") {
		if strings.Contains(text.text, "\r#") || strings.Contains(text.text, "\\\r\n") {
			a.unreadable("the script has a carriage return where it changes the meaning")
		}
		a.subshell(func() { a.script(text.with(strings.ReplaceAll(text.text, "\r", "\u240d"))) })
	}
	if strings.Contains(text.text, "\x00") {
		a.unreadable("the script has a NUL byte")
	}
	stmts, parsed := a.parse(text.text)
	source, embedded := a.source, a.embedded
	a.source, a.embedded = parsed, text
	a.stmts(stmts)
	a.source, a.embedded = source, embedded
}

// glimpse follows code that is inside a program or a script file, as far as it
// can. Such code passes unseen as a rule, so nothing in it makes the call
// unreadable, and it leaves half of the budget to what comes after it.
func (a *analyzer) glimpse(code func()) {
	if !a.spend(1) {
		return
	}
	reasons, subscript, inner, kept := a.Unreadable, a.subscript, a.inner, a.steps/2
	a.steps, a.inner = a.steps-kept, true
	code()
	a.Unreadable, a.subscript, a.inner, a.steps = reasons, subscript, inner, max(a.steps, 0)+kept
}

// child runs text in a new shell. The first of params is its $0.
func (a *analyzer) child(text value, params []value) {
	a.subshell(func() {
		a.shell++
		a.set(keyOption+"errexit", nil)
		if len(params) > 0 {
			a.set("0", &binding{items: params[:1], shell: a.shell})
			params = params[1:]
		}
		a.set(keyParams, bind(params...))
		traps := len(a.traps)
		a.script(text)
		a.runTraps(traps)
		a.shell--
	})
}

func (a *analyzer) spell(n syntax.Node) string { return a.between(n.Pos(), n.End()) }

func (a *analyzer) between(from, to syntax.Pos) string {
	start, end := int(from.Offset()), int(to.Offset())
	if start > end || end > len(a.source) {
		return ""
	}
	return a.source[start:end]
}
