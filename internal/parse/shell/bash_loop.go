package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxForPasses   = 2000 // of nested for loops together; further items share one pass
	maxWhilePasses = 3
)

// scope is code that the script may leave early: a function call, a loop, or one
// pass of a loop. So each loop is two scopes. continue leaves the pass, and break
// leaves the scope around it.
type scope struct {
	mark   int       // the state at its start
	exits  []outcome // of the branches that left it early
	hidden outcome   // the variables that a function's local ones hide
	outer  *scope
}

// inScope runs code in a new scope, and goes on from every way out of it. The
// scope is pushed on stack, which is &a.loop or &a.call.
func (a *analyzer) inScope(stack **scope, code func()) {
	s := &scope{mark: a.mark(), hidden: outcome{}, outer: *stack}
	*stack = s
	outcomes := a.tryBranch(nil, code)
	*stack = s.outer
	a.merge(append(outcomes, s.exits...))
	for name, v := range s.hidden {
		a.set(name, v...)
	}
}

// leave ends the present branch, which goes on after the scope s.
func (a *analyzer) leave(s *scope) {
	if s != nil && s.mark <= a.mark() {
		s.exits = append(s.exits, a.changesSince(s.mark))
		a.branchEnded = true
	}
}

// leaveLoop follows break and continue, whose argument is a number of loops.
func (a *analyzer) leaveLoop(builtin string, args []value) {
	pass := a.loop
	if pass == nil {
		return
	}
	for loops := countArgument(args); loops > 1; loops-- {
		loop := pass.outer
		if loop == nil || loop.outer == nil {
			break
		}
		pass = loop.outer
	}
	if builtin == "break" {
		a.leave(pass.outer)
	} else {
		a.leave(pass)
	}
}

func (a *analyzer) whileClause(c *syntax.WhileClause) {
	head := func() { a.condition(c.Cond) }
	a.repeat(head, func() { a.statements(c.Do) })
	if len(c.Cond) == 1 && isCallOf(c.Cond[0], "read") { // the read that ends the loop finds no line
		a.maybe(func() { a.withStdin(value{}, head) })
	}
}

func (a *analyzer) forClause(c *syntax.ForClause) {
	switch loop := c.Loop.(type) {
	case *syntax.CStyleLoop:
		a.arithmetic(loop.Init)
		head := func() {
			a.arithmetic(loop.Cond)
			a.arithmetic(loop.Post)
		}
		a.repeat(head, func() { a.statements(c.Do) })
	case *syntax.WordIter:
		items := a.expandWords(loop.Items...)
		if !loop.InPos.IsValid() && !loop.Lparen.IsValid() { // for x; do
			items = a.pick(keyParams).items
		}
		a.forEachItem(namesOf(loop.Name, loop.Names), items, c.Do)
	}
}

// forEachItem follows body for each of items. With several names, each pass takes as many items.
func (a *analyzer) forEachItem(names []string, items []value, body []*syntax.Stmt) {
	outerPasses := a.passes
	items = a.withinPasses(items)
	a.passes *= max(len(items), 1)
	for taken := range slices.Chunk(items, max(len(names), 1)) {
		a.inScope(&a.loop, func() {
			for i, name := range names {
				a.assign(name, bind(taken[min(i, len(taken)-1)]))
			}
			a.statements(body)
		})
		a.branchEnded = false // the real list may lack the item on which the body left
	}
	a.passes = outerPasses
}

// withinPasses returns a loop's items, with one value for all those that there is no room to follow.
func (a *analyzer) withinPasses(items []value) []value {
	room := max(maxForPasses/a.passes, 1)
	if len(items) <= room {
		return items
	}
	followed, others := items[:room-1], items[room-1:]
	return append(slices.Clip(followed), anyOf(others))
}

// repeat follows a loop of unknown length, until a pass gives no variable a new value.
func (a *analyzer) repeat(head, body func()) {
	gainedValue := func(c change) bool {
		return c.key != keyOutput && len(a.vars[c.key]) != len(c.old)
	}
	for range maxWhilePasses {
		head()
		mark := a.mark()
		a.maybe(func() { a.inScope(&a.loop, body) })
		if !slices.ContainsFunc(a.trail[mark:], gainedValue) {
			return
		}
	}
}
