package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// statements follows a list of statements in order.
func (a *analyzer) statements(list []*syntax.Stmt) {
	listChecked := a.failureChecked
	a.nested(func() {
		for i, s := range list {
			// The status of a list is that of its last statement.
			a.failureChecked = listChecked && i == len(list)-1
			a.statement(s)
		}
	})
	a.failureChecked = listChecked
}

func (a *analyzer) statement(s *syntax.Stmt) {
	if s == nil {
		return
	}
	if !a.spend(statementSteps) {
		return
	}
	a.lastWasTest = false
	hadEnded := a.branchEnded
	run := func() {
		a.forEachChoice(func() {
			a.redirected(s.Redirs, func() { a.command(s.Cmd) })
		})
	}
	if s.Background || s.Disown {
		a.subshell(run)
	} else {
		run()
	}
	if s.Negated {
		a.lastWasTest = true
	}
	a.concludeStatement(s, a.branchEnded && !hadEnded)
}

// checked runs code whose failure the script handles.
func (a *analyzer) checked(code func()) {
	wasChecked := a.failureChecked
	a.failureChecked = true
	code()
	a.failureChecked = wasChecked
}

// condition follows the condition of an if or a while.
func (a *analyzer) condition(list []*syntax.Stmt) {
	a.checked(func() { a.statements(list) })
}

func (a *analyzer) command(cmd syntax.Command) {
	switch c := cmd.(type) {
	case nil:
		// The statement has only redirections.
	case *syntax.CallExpr:
		a.simpleCommand(c)
	case *syntax.DeclClause:
		a.declareClause(c)
	case *syntax.Block:
		a.statements(c.Stmts)
	case *syntax.Subshell:
		a.subshell(func() { a.statements(c.Stmts) })
	case *syntax.BinaryCmd:
		a.chain(c)
	case *syntax.IfClause:
		a.ifClause(c)
	case *syntax.CaseClause:
		a.caseClause(c)
	case *syntax.ForClause:
		a.inScope(&a.loop, func() { a.forClause(c) })
	case *syntax.WhileClause:
		a.inScope(&a.loop, func() { a.whileClause(c) })
	case *syntax.RepeatClause:
		a.arithmetic(c.Count)
		body := func() { a.statements(c.Do) }
		a.inScope(&a.loop, func() { a.repeat(func() {}, body) })
	case *syntax.TryClause:
		a.maybe(func() { a.statements(c.Try.Stmts) }) // it may be left at any point
		a.statements(c.Always.Stmts)
	case *syntax.FuncDecl:
		a.defineFunction(c)
	case *syntax.TestClause:
		a.proof = a.testExpression(c.X)
		a.lastWasTest = true
	case *syntax.ArithmCmd:
		a.arithmetic(c.X)
		a.lastWasTest = true
	case *syntax.LetClause:
		for _, x := range c.Exprs {
			a.arithmetic(x)
		}
	case *syntax.TimeClause:
		a.nested(func() { a.statement(c.Stmt) })
	case *syntax.CoprocClause:
		a.subshell(func() {
			a.withStdin(unknown(), func() { a.statements([]*syntax.Stmt{c.Stmt}) })
		})
	default:
		a.unknownSyntax(c)
	}
}

func (a *analyzer) unknownSyntax(n syntax.Node) {
	a.unreadable(fmt.Sprintf("the script uses syntax that is not followed (%T)", n))
}

// isCallOf reports whether s is a plain call of one of the names.
func isCallOf(s *syntax.Stmt, names ...string) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && slices.Contains(names, call.Args[0].Lit())
}

func changesFolder(s *syntax.Stmt) bool { return isCallOf(s, "cd", "pushd") }

func (a *analyzer) ifClause(c *syntax.IfClause) {
	var outcomes []outcome
	var untaken facts // what holds since none of the branches so far was taken
	hasElse := false
	for ; c != nil; c = c.Else {
		cwdBefore := a.get(keyCwd)
		hasElse = len(c.Cond) == 0
		a.proof = proof{}
		a.condition(c.Cond)
		condition := a.proof
		earlier := len(outcomes)
		outcomes = a.tryBranch(outcomes, func() {
			a.learn(untaken.with(condition.ifTrue))
			a.statements(c.Then)
		})
		untaken = untaken.with(condition.ifFalse)

		// After `if cd x`, this branch ends in x, and the others start where the shell was.
		if len(c.Cond) == 1 && changesFolder(c.Cond[0]) && !c.Cond[0].Negated {
			if len(outcomes) > earlier {
				outcomes[earlier].endIn(a.get(keyCwd))
			}
			a.set(keyCwd, cwdBefore...)
		}
	}
	if !hasElse { // no branch may be taken
		outcomes = append(a.tryBranch(nil, func() { a.learn(untaken) }), outcomes...)
	}
	a.merge(outcomes)
}

// endIn makes cwd the folder that a branch ends in, unless it went on to another.
func (o outcome) endIn(cwd variable) {
	if o[keyCwd] == nil {
		o[keyCwd] = cwd
	}
}

func (a *analyzer) caseClause(c *syntax.CaseClause) {
	// The word's values are gathered first, so that the branches are not followed once for each.
	var subjects []value
	a.forEachChoice(func() { subjects = append(subjects, a.expandString(c.Word)) })

	// A script file often has subcommands that this call does not ask for, so
	// there a known word takes only the branches that match it.
	someUnknown := slices.ContainsFunc(subjects, func(v value) bool { return !v.known() })
	takeAll := !a.glimpsing || someUnknown

	outcomes := []outcome{nil} // no branch may be taken
	for _, item := range c.Items {
		taken := takeAll
		for _, pattern := range item.Patterns {
			a.forEachChoice(func() {
				glob := a.expandPattern(pattern) // even if the branch is taken anyway: it may hold a command
				taken = taken || a.mayMatchAny(glob, subjects)
			})
		}
		if !taken {
			continue
		}
		body := func() { a.statements(item.Stmts) }
		if item.Op == syntax.Break {
			outcomes = a.tryBranch(outcomes, body)
		} else {
			takeAll = true // ;& and ;;& go on to the later branches
			a.maybe(body)
		}
	}
	a.merge(outcomes)
}

func (a *analyzer) mayMatchAny(glob string, values []value) bool {
	if strings.Contains(glob, hole) {
		return true
	}
	return slices.ContainsFunc(values, func(v value) bool { return a.matches(glob, v.text) })
}
