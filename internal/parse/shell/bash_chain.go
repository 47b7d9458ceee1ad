package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// chain follows a pipeline, or a list of && and ||.
//
// The parser nests a | b | c as (a | b) | c, however long it is. That is flattened
// here, so that length does not count as nesting. The first statement is then
// links[0].X, and each link has an operator and the statement after it, Y.
func (a *analyzer) chain(c *syntax.BinaryCmd) {
	links := []*syntax.BinaryCmd{c}
	for {
		left := links[len(links)-1].X
		inner, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(inner.Op) != isPipe(c.Op) || len(left.Redirs) > 0 {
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
	outerStdin := a.stdin
	outerStderr := a.stderrToStdout
	stage := links[0].X
	input := &pipe{reads: a.takeInput()}
	follow := func() { a.statement(stage) }
	runStage := func() { a.fromPipe(input, func() { a.subshell(follow) }) }
	for _, link := range links {
		if a.zsh {
			stage = alsoIntoPipe(stage)
		}
		a.stderrToStdout = link.Op == syntax.PipeAll
		var piped value
		input = a.intoPipe(func() { piped = a.capture(runStage) })
		a.stdin = &piped
		stage = link.Y
	}
	a.stderrToStdout = outerStderr
	if a.zsh { // it runs the last stage in the shell itself
		a.fromPipe(input, follow)
	} else {
		runStage()
	}
	a.stdin = outerStdin
}

// alsoIntoPipe rewrites `a >f` as `a >&1 >f`, since zsh sends the output of `a >f | b` to both.
func alsoIntoPipe(stage *syntax.Stmt) *syntax.Stmt {
	if !slices.ContainsFunc(stage.Redirs, isForStdout) {
		return stage
	}
	toPipe := &syntax.Redirect{Op: syntax.DplOut, Word: &syntax.Word{Parts: wordParts{&syntax.Lit{Value: "1"}}}}
	both := *stage
	both.Redirs = append([]*syntax.Redirect{toPipe}, stage.Redirs...)
	return &both
}

// andOr follows a list of && and || as if everything in it succeeds. Then it adds
// what the variables held at each point where the list may have stopped.
func (a *analyzer) andOr(links []*syntax.BinaryCmd) {
	cwdBefore := a.get(keyCwd)
	outputBefore := a.get(keyOutput)
	hadEnded := a.branchEnded

	a.checked(func() { a.statement(links[0].X) })
	mayStopFrom := a.mark()
	hasTest := false
	soFar := a.proof
	for i, link := range links {
		run := func() { soFar = a.link(link, soFar, i == len(links)-1) }
		hasTest = hasTest || a.lastWasTest
		switch {
		case link.Op == syntax.OrStmt:
			a.maybe(func() {
				// What came before has failed: it printed nothing, and a cd went nowhere.
				a.set(keyOutput, outputBefore...)
				if i == 0 && changesFolder(link.X) {
					a.set(keyCwd, cwdBefore...)
				}
				run()
			})
			if leavesBranch(link.Y) {
				// After `x || exit`, the script goes on only if everything so far succeeded.
				mayStopFrom = a.mark()
				hasTest = false
				a.lastWasTest = false
			}
		case leavesBranch(link.Y):
			a.maybe(run)
		default:
			run()
		}
	}
	a.branchEnded = hadEnded
	a.addEarlierValues(mayStopFrom, hasTest)
	a.proof = soFar
	a.learn(soFar.ifTrue.orElse(soFar.ifFalse)) // after `[ -f a ] && exit`, there is no a
}

// link follows the statement after an && or ||. It is given what the list
// before it tells, and returns what both tell.
func (a *analyzer) link(link *syntax.BinaryCmd, before proof, isLast bool) proof {
	run := func() { a.statement(link.Y) }
	if !isLast {
		run = func() {
			a.checked(func() { a.statement(link.Y) })
		}
	}
	if link.Op == syntax.OrStmt {
		a.assuming(before.ifFalse, run)
		return before.or(a.proof)
	}
	a.assuming(before.ifTrue, run)
	return before.and(a.proof)
}

// addEarlierValues lets each variable also have the values that it had since mark.
//
// The working folder is among them only after a test, since only a test is expected
// to fail. Otherwise `mkdir b && cd b && make; cd ..` would seem to leave the project.
func (a *analyzer) addEarlierValues(mark int, afterTest bool) {
	for _, c := range a.trail[mark:] {
		if c.key == keyOutput {
			continue
		}
		if isFolderKey(c.key) && !afterTest {
			continue
		}
		if a.spend(1) {
			a.vars[c.key] = a.vars[c.key].union(c.old)
		}
	}
}

// leavesBranch reports whether s is exit or the like, or a block that ends in one.
func leavesBranch(s *syntax.Stmt) bool {
	if block, ok := s.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		s = block.Stmts[len(block.Stmts)-1]
	}
	return isCallOf(s, "exit", "return", "break", "continue")
}
