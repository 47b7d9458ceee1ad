package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// arithmetic follows the substitutions and assignments in x, and returns its
// value if it is a plain number.
func (a *analyzer) arithmetic(x syntax.ArithmExpr) (n int, known bool) {
	a.evaluates = true
	switch x := x.(type) {
	case *syntax.Word:
		text := a.text(x).text
		a.subscript = a.subscript || hasSubstitution(text)
		if syntax.ValidName(text) {
			text = a.valueOf(text).text
		}
		n, err := strconv.Atoi(text)
		return n, err == nil
	case *syntax.ParenArithm:
		a.nested(func() { n, known = a.arithmetic(x.X) })
	case *syntax.UnaryArithm:
		a.nested(func() { n, known = a.arithmetic(x.X) })
		if x.Op == syntax.Inc || x.Op == syntax.Dec {
			a.forget(x.X)
		}
		return -n, known && x.Op == syntax.Minus
	case *syntax.BinaryArithm:
		a.arithmetic(x.X)
		a.arithmetic(x.Y)
		if op := x.Op.String(); strings.HasSuffix(op, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, op) {
			a.forget(x.X)
		}
	}
	return n, known
}

func (a *analyzer) forget(x syntax.ArithmExpr) {
	if w, ok := x.(*syntax.Word); ok && syntax.ValidName(w.Lit()) {
		a.assign(w.Lit(), bind(unknown()))
	}
}
