package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fileTests are the operators of [[ ]] that look at a file.
var fileTests = []string{"-e", "-f", "-d", "-r", "-s", "-w", "-x", "-L"}

// testExpression follows the inside of [[ ]], and returns what its result tells.
func (a *analyzer) testExpression(x syntax.TestExpr) (p proof) {
	switch x := x.(type) {
	case *syntax.Word:
		return a.unaryProof("-n", a.expandString(x))
	case *syntax.ParenTest:
		a.nested(func() { p = a.testExpression(x.X) })
	case *syntax.UnaryTest:
		a.nested(func() { p = a.unaryTest(x) })
	case *syntax.BinaryTest:
		return a.binaryTest(x)
	}
	return p
}

func (a *analyzer) unaryTest(x *syntax.UnaryTest) proof {
	if x.Op == syntax.TsVarSet {
		a.evaluatesText = true
	}
	if joined := joinsTests(x.X); joined != nil { // the parser takes `! a && b` for ! (a && b)
		first := &syntax.UnaryTest{Op: x.Op, X: joined.X}
		return a.binaryTest(&syntax.BinaryTest{Op: joined.Op, X: first, Y: joined.Y})
	}
	word, isWord := x.X.(*syntax.Word)
	if x.Op == syntax.TsNot || !isWord {
		return a.testExpression(x.X).not()
	}
	operand := a.expandString(word)
	if slices.Contains(fileTests, x.Op.String()) {
		a.touch(operand, File{Access: List})
	}
	return a.unaryProof(x.Op.String(), operand)
}

func (a *analyzer) binaryTest(x *syntax.BinaryTest) proof {
	if strings.HasPrefix(x.Op.String(), "-") { // -eq and its kin
		a.evaluatesText = true
	}
	leftWord, leftIsWord := x.X.(*syntax.Word)
	rightWord, rightIsWord := x.Y.(*syntax.Word)
	if leftIsWord && rightIsWord && joinsTests(x) == nil {
		return comparisonProof(a.expandString(leftWord), x.Op.String(), a.expandString(rightWord))
	}
	left, right := a.testExpression(x.X), a.testExpression(x.Y)
	if x.Op == syntax.OrTest {
		return left.or(right)
	}
	if x.Op != syntax.AndTest || leadsToOr(x.Y) {
		return proof{}
	}
	return left.and(right)
}

// leadsToOr reports whether x has an || outside parentheses. The parser takes `a && b || c` for a && (b || c).
func leadsToOr(x syntax.TestExpr) bool {
	for {
		if negation, ok := x.(*syntax.UnaryTest); ok {
			x = negation.X
			continue
		}
		joined := joinsTests(x)
		if joined == nil || joined.Op == syntax.OrTest {
			return joined != nil
		}
		x = joined.Y
	}
}

// joinsTests returns x if it is an && or an ||, and else nil.
func joinsTests(x syntax.TestExpr) *syntax.BinaryTest {
	joined, ok := x.(*syntax.BinaryTest)
	if !ok {
		return nil
	}
	if joined.Op != syntax.AndTest && joined.Op != syntax.OrTest {
		return nil
	}
	return joined
}
