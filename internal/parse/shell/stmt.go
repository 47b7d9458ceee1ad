package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxPasses      = 2000 // of nested for loops together; further items count as one unknown item
	maxWhilePasses = 3
)

// scope is a function call or a loop, which the script may leave early.
type scope struct {
	mark   int
	exits  []outcome
	locals outcome // what a function's local variables hide
	outer  *scope
}

// within runs code as the scope *s, and goes on from every way out of it.
func (a *analyzer) within(s **scope, code func()) {
	inner := &scope{mark: a.mark(), locals: outcome{}, outer: *s}
	*s = inner
	ends := a.try(nil, code)
	*s = inner.outer
	a.merge(append(ends, inner.exits...))
	for name, hidden := range inner.locals {
		a.set(name, hidden...)
	}
}

func (a *analyzer) leave(s *scope) {
	if s != nil && s.mark <= a.mark() {
		s.exits = append(s.exits, a.since(s.mark))
		a.left = true
	}
}

func (a *analyzer) stmts(list []*syntax.Stmt) {
	guarded := a.guarded
	a.nested(func() {
		for i, s := range list {
			a.guarded = guarded && i == len(list)-1
			a.stmt(s)
		}
	})
	a.guarded = guarded
}

func (a *analyzer) stmt(s *syntax.Stmt) {
	if s == nil || !a.spend(2) {
		return
	}
	a.tested = false
	run := func() { a.each(func() { a.redirected(s.Redirs, func() { a.command(s.Cmd) }) }) }
	if s.Background {
		a.subshell(run)
	} else {
		run()
	}
	a.tested = a.tested || s.Negated
}

// checked runs code whose failure the script handles.
func (a *analyzer) checked(code func()) {
	guarded := a.guarded
	a.guarded = true
	code()
	a.guarded = guarded
}

func (a *analyzer) command(cmd syntax.Command) {
	switch c := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		a.simple(c)
	case *syntax.DeclClause:
		a.declare(c)
	case *syntax.Block:
		a.stmts(c.Stmts)
	case *syntax.Subshell:
		a.subshell(func() { a.stmts(c.Stmts) })
	case *syntax.BinaryCmd:
		a.binary(c)
	case *syntax.IfClause:
		a.ifClause(c)
	case *syntax.CaseClause:
		a.caseClause(c)
	case *syntax.ForClause:
		a.within(&a.loop, func() { a.forClause(c) })
	case *syntax.WhileClause:
		condition := func() { a.checked(func() { a.stmts(c.Cond) }) }
		a.within(&a.loop, func() { a.repeat(condition, c.Do) })
	case *syntax.FuncDecl:
		a.define(c)
	case *syntax.TestClause:
		a.test(c.X)
		a.tested = true
	case *syntax.ArithmCmd:
		a.arithmetic(c.X)
		a.tested = true
	case *syntax.LetClause:
		for _, x := range c.Exprs {
			a.arithmetic(x)
		}
	case *syntax.TimeClause:
		a.nested(func() { a.stmt(c.Stmt) })
	case *syntax.CoprocClause:
		a.subshell(func() { a.withStdin(unknown(), func() { a.stmts([]*syntax.Stmt{c.Stmt}) }) })
	default:
		a.unreadable(fmt.Sprintf("the script uses syntax that is not followed (%T)", c))
	}
}

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// binary flattens a chain, which the parser nests however long it is.
func (a *analyzer) binary(c *syntax.BinaryCmd) {
	links := []*syntax.BinaryCmd{c}
	for {
		x := links[len(links)-1].X
		inner, ok := x.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(inner.Op) != isPipe(c.Op) || len(x.Redirs) > 0 {
			break
		}
		links = append(links, inner)
	}
	slices.Reverse(links)
	if isPipe(c.Op) {
		a.pipeline(links)
	} else {
		a.andOr(links)
	}
}

func (a *analyzer) pipeline(links []*syntax.BinaryCmd) {
	stdin, merged, stage := a.stdin, a.merged, links[0].X
	run := func() { a.subshell(func() { a.stmt(stage) }) }
	for _, link := range links {
		a.merged = link.Op == syntax.PipeAll
		piped := a.capture(run)
		a.stdin, stage = &piped, link.Y
	}
	a.merged = merged
	run()
	a.stdin = stdin
}

// andOr follows a chain of && and || along the way on which everything
// succeeds, then adds what variables held wherever it may have stopped.
func (a *analyzer) andOr(links []*syntax.BinaryCmd) {
	cwd, output, left := a.get(keyCwd), a.get(keyOutput), a.left
	a.checked(func() { a.stmt(links[0].X) })
	mark, doubtful := a.mark(), false
	for i, link := range links {
		run := func() { a.checked(func() { a.stmt(link.Y) }) }
		if i == len(links)-1 {
			run = func() { a.stmt(link.Y) }
		}
		doubtful = doubtful || a.tested
		if link.Op == syntax.AndStmt && !leaves(link.Y) {
			run()
			continue
		}
		a.maybe(func() {
			if link.Op == syntax.OrStmt {
				a.set(keyOutput, output...)
				if i == 0 && isCall(link.X, "cd", "pushd") {
					a.set(keyCwd, cwd...)
				}
			}
			run()
		})
		if link.Op == syntax.OrStmt && leaves(link.Y) { // only success comes this far
			mark, doubtful, a.tested = a.mark(), false, false
		}
	}
	a.left = left
	// Only a test is expected to fail. Otherwise `mkdir b && cd b && make; cd ..`
	// would seem to leave the project.
	for _, c := range a.trail[mark:] {
		if c.key != keyOutput && (doubtful || c.key[0] != keyCwd[0]) && a.spend(1) {
			a.vars[c.key] = a.vars[c.key].union(c.old)
		}
	}
}

func isCall(s *syntax.Stmt, names ...string) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && slices.Contains(names, call.Args[0].Lit())
}

func leaves(s *syntax.Stmt) bool {
	if block, ok := s.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		s = block.Stmts[len(block.Stmts)-1]
	}
	return isCall(s, "exit", "return", "break", "continue")
}

func (a *analyzer) ifClause(c *syntax.IfClause) {
	ends := []outcome{nil}
	for ; c != nil; c = c.Else {
		cwd := a.get(keyCwd)
		if len(c.Cond) == 0 {
			ends = ends[1:] // with an else, one branch is always taken
		}
		a.checked(func() { a.stmts(c.Cond) })
		ends = a.try(ends, func() { a.stmts(c.Then) })
		if len(c.Cond) == 1 && isCall(c.Cond[0], "cd", "pushd") && !c.Cond[0].Negated {
			entered := a.get(keyCwd)
			if n := len(ends) - 1; n >= 0 && ends[n] != nil && ends[n][keyCwd] == nil {
				ends[n][keyCwd] = entered
			}
			a.set(keyCwd, cwd...)
		}
	}
	a.merge(ends)
}

func (a *analyzer) caseClause(c *syntax.CaseClause) {
	// The words are gathered first, so that the branches are not followed once for each.
	var words []value
	a.each(func() { words = append(words, a.text(c.Word)) })
	// A script file often has subcommands that this call does not ask for.
	all := !a.inner || slices.ContainsFunc(words, func(v value) bool { return !v.known() })
	ends := []outcome{nil}
	for _, item := range c.Items {
		taken := all
		for _, pattern := range item.Patterns {
			a.each(func() {
				glob := a.joined(pattern, bare).glob.String()
				taken = taken || strings.Contains(glob, hole) || slices.ContainsFunc(words, func(v value) bool { return a.matches(glob, v.text) })
			})
		}
		if taken && item.Op == syntax.Break {
			ends = a.try(ends, func() { a.stmts(item.Stmts) })
		} else if taken {
			all = true // it falls through
			a.maybe(func() { a.stmts(item.Stmts) })
		}
	}
	a.merge(ends)
}

func (a *analyzer) forClause(c *syntax.ForClause) {
	switch loop := c.Loop.(type) {
	case *syntax.CStyleLoop:
		a.arithmetic(loop.Init)
		a.repeat(func() { a.arithmetic(loop.Cond); a.arithmetic(loop.Post) }, c.Do)
	case *syntax.WordIter:
		items := a.words(loop.Items)
		if !loop.InPos.IsValid() {
			items = a.pick(keyParams).items
		}
		a.forEach(loop.Name.Value, items, c.Do)
	}
}

func (a *analyzer) forEach(name string, items []value, body []*syntax.Stmt) {
	passes := a.passes
	if room := max(maxPasses/passes, 1); len(items) > room {
		items = append(slices.Clip(items[:room-1]), commonFolder(items[room-1:]))
	}
	a.passes *= max(len(items), 1)
	for _, item := range items {
		a.within(&a.loop, func() {
			a.assign(name, bind(item))
			a.stmts(body)
		})
		a.left = false // the list may have been shorter than it seems
	}
	a.passes = passes
}

// repeat follows a loop of unknown length, until a pass changes nothing.
func (a *analyzer) repeat(head func(), body []*syntax.Stmt) {
	for range maxWhilePasses {
		head()
		mark := a.mark()
		a.maybe(func() { a.within(&a.loop, func() { a.stmts(body) }) })
		if !slices.ContainsFunc(a.trail[mark:], func(c change) bool {
			return c.key != keyOutput && len(a.vars[c.key]) != len(c.old)
		}) {
			return
		}
	}
}

// test follows the inside of [[ ]].
func (a *analyzer) test(x syntax.TestExpr) {
	switch x := x.(type) {
	case *syntax.Word:
		a.text(x)
	case *syntax.ParenTest:
		a.nested(func() { a.test(x.X) })
	case *syntax.UnaryTest:
		a.evaluates = a.evaluates || x.Op == syntax.TsVarSet
		if w, ok := x.X.(*syntax.Word); ok && hasName("-e -f -d -r -s -w -x -L", x.Op.String(), " ") {
			a.touch(a.text(w), File{Access: List})
			break
		}
		a.nested(func() { a.test(x.X) })
	case *syntax.BinaryTest:
		a.evaluates = a.evaluates || strings.HasPrefix(x.Op.String(), "-") // -eq and its kin
		a.test(x.X)
		a.test(x.Y)
	}
}
