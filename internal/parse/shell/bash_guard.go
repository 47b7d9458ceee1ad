package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// Every branch is followed, whatever its condition. But a condition may tell something
// about its branch: in `[ -f .env ] || cp a .env`, the copy runs only if there is no .env.

// facts are what holds on a branch.
type facts struct {
	absent     []string // files that do not exist, or are empty
	impossible bool     // the branch is never taken
}

func (f facts) with(other facts) facts {
	const maxAbsent = 16 // so that a long list of tests does not take quadratic time
	absent := slices.Concat(other.absent, f.absent)
	return facts{absent: absent[:min(len(absent), maxAbsent)], impossible: f.impossible || other.impossible}
}

// orElse returns what holds on a branch that is reached with either f or other.
func (f facts) orElse(other facts) facts {
	switch {
	case f.impossible:
		return other
	case other.impossible:
		return f
	}
	return facts{}
}

// proof is what the exit status of a command tells. The zero proof tells nothing.
type proof struct{ ifTrue, ifFalse facts }

// always returns the proof of a command whose result is known.
func always(result bool) proof {
	return proof{ifTrue: facts{impossible: !result}, ifFalse: facts{impossible: result}}
}

func (p proof) not() proof { return proof{ifTrue: p.ifFalse, ifFalse: p.ifTrue} }

func (p proof) and(next proof) proof {
	return proof{ifTrue: p.ifTrue.with(next.ifTrue), ifFalse: p.ifFalse.orElse(p.ifTrue.with(next.ifFalse))}
}

func (p proof) or(next proof) proof { return p.not().and(next.not()).not() }

// learn records facts for the rest of the present branch.
func (a *analyzer) learn(f facts) {
	for _, name := range f.absent {
		a.set(keyAbsent+name, bind())
	}
	if f.impossible && a.unsetIsEmpty { // nothing else asks
		a.set(keyImpossible, bind())
	}
}

// assuming runs code with facts that do not outlast it.
func (a *analyzer) assuming(f facts, code func()) {
	start := a.mark()
	a.learn(f)
	learned := slices.Clone(a.trail[start:])
	code()
	for _, c := range slices.Backward(learned) {
		a.set(c.key, c.old...)
	}
}

// concludeStatement settles what the status of s tells, once it has run.
func (a *analyzer) concludeStatement(s *syntax.Stmt, endedBranch bool) {
	switch {
	case endedBranch: // as exit does, which has neither result
		a.proof = proof{ifTrue: facts{impossible: true}, ifFalse: facts{impossible: true}}
	case s.Background || !passesOnProof(s.Cmd):
		a.proof = proof{}
	case s.Negated:
		a.proof = a.proof.not()
	case a.exitsOnFailure(s):
		a.learn(a.proof.ifTrue)
	}
}

// passesOnProof reports whether the status of cmd is that of the last test in it.
func passesOnProof(cmd syntax.Command) bool {
	switch c := cmd.(type) {
	case *syntax.CallExpr, *syntax.TestClause, *syntax.Block:
		return true
	case *syntax.BinaryCmd:
		return !isPipe(c.Op)
	}
	return false
}

// exitsOnFailure reports whether set -e ends the script if s fails. It spares most failures in a list.
func (a *analyzer) exitsOnFailure(s *syntax.Stmt) bool {
	_, isList := s.Cmd.(*syntax.BinaryCmd)
	_, isBlock := s.Cmd.(*syntax.Block)
	return !isList && !isBlock && !a.failureChecked && a.holds(keyOption+"errexit")
}

// commandProof returns what the status of a simple command tells.
func (a *analyzer) commandProof(argv []value) proof {
	args := argv[1:]
	switch argv[0].text {
	case "echo", "printf", "true", ":":
		return always(true)
	case "test":
		return a.testProof(args)
	case "[":
		return a.testProof(args[:max(len(args)-1, 0)])
	case "ls", "stat":
		if _, names := splitFlags(args); len(names) == 1 {
			return a.unaryProof("-e", names[0])
		}
	}
	return proof{}
}

// testProof returns what the builtin test tells with these arguments.
func (a *analyzer) testProof(args []value) proof {
	const maxArgs = 32
	indexOf := func(op string) int { return slices.IndexFunc(args, func(v value) bool { return v.text == op }) }
	switch {
	case len(args) > maxArgs:
		return proof{}
	case len(args) == 0:
		return always(false)
	case len(args) == 1:
		return a.unaryProof("-n", args[0])
	case indexOf("-o") > 0:
		return a.testProof(args[:indexOf("-o")]).or(a.testProof(args[indexOf("-o")+1:]))
	case indexOf("-a") > 1:
		return a.testProof(args[:indexOf("-a")]).and(a.testProof(args[indexOf("-a")+1:]))
	case args[0].text == "!":
		return a.testProof(args[1:]).not()
	case len(args) == 2:
		return a.unaryProof(args[0].text, args[1])
	case len(args) == 3:
		return comparisonProof(args[0], args[1].text, args[2])
	}
	return proof{}
}

// unaryProof returns what a test such as -f or -z tells.
func (a *analyzer) unaryProof(op string, operand value) proof {
	isEmpty := operand.text == ""
	switch {
	case !operand.known():
		return proof{}
	case op == "-z":
		return always(isEmpty)
	case op == "-n":
		return always(!isEmpty)
	case isEmpty && slices.Contains(fileTests, op):
		return always(false)
	case op == "-e" || op == "-f" || op == "-s" || op == "-r":
		return proof{ifFalse: facts{absent: []string{a.cleanPath(operand)}}}
	}
	return proof{}
}

// comparisonProof returns what = and != tell. In [[ ]], the right side may be a glob.
func comparisonProof(left value, op string, right value) proof {
	if !left.known() || !right.known() || hasWildcard(right.text) {
		return proof{}
	}
	switch op {
	case "=", "==":
		return always(left.text == right.text)
	case "!=":
		return always(left.text != right.text)
	}
	return proof{}
}
