package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hookpin/internal/parse/spelling"
)

// substitute returns what $(statements) gives.
func (a *analyzer) substitute(statements []*syntax.Stmt) value {
	printed, reads := a.substituteHolding(statements)
	a.reportShown(reads)
	return printed
}

// substituteHolding is substitute, but leaves it to the caller to report the files whose content is in the result.
func (a *analyzer) substituteHolding(statements []*syntax.Stmt) (printed value, reads []File) {
	run := func() { a.statements(statements) }
	if isLoneRedirection(statements) { // $(<file) gives the file's content
		run = func() {
			a.redirected(statements[0].Redirs, func() {
				a.print(a.input())
				a.printContent(a.takeInput())
			})
		}
	}
	outerStderr := a.stderrToStdout
	a.stderrToStdout = false
	p := a.intoPipe(func() {
		printed = a.capture(func() { a.subshell(run) })
	})
	a.stderrToStdout = outerStderr
	return printed.withText(strings.TrimRight(printed.text, "\n")), p.reads
}

func isLoneRedirection(statements []*syntax.Stmt) bool {
	return len(statements) == 1 && statements[0].Cmd == nil && len(statements[0].Redirs) == 1
}

// substituteProcess returns the name of the pipe that <(…) or >(…) makes.
func (a *analyzer) substituteProcess(p *syntax.ProcSubst) value {
	content := unknown()
	if p.Op == syntax.CmdOut {
		// What the command writes to the pipe may come from its own input, as with tee.
		written := unknownFrom(a.input().asOrigin())
		a.withStdin(written, func() { a.substitute(p.Stmts) })
	} else {
		content = asLine(a.substitute(p.Stmts))
	}
	// Bash's first pipe is /dev/fd/63. Adding the position gives each its own name.
	const firstDescriptor = 63
	name := fmt.Sprintf("/dev/fd/%d", firstDescriptor+p.OpPos.Offset())
	a.disk.contents[name] = content
	return value{text: name, from: content.asOrigin()}
}

// The tests below are for text that the parser did not take for code, but bash may.

func hasSubstitution(text string) bool { return spelling.Contains(text, "$(", "`") }

func hasProcessSubstitution(text string) bool { return spelling.Contains(text, "<(", ">(") }

// hasSubscriptCommand reports whether text holds something like a[$(cmd)].
func hasSubscriptCommand(text string) bool {
	for {
		before, after, found := strings.Cut(text, "[")
		if !found {
			return false
		}
		followsName := before != "" && syntax.ValidName("_"+before[len(before)-1:])
		end := strings.IndexAny(after, "[]")
		if followsName && end >= 0 && hasSubstitution(after[:end]) {
			return true
		}
		text = after
	}
}
