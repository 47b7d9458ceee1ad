package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// arithmetic follows the substitutions and assignments in x. It computes nothing,
// so the result is known only for a plain number or a variable that holds one.
func (a *analyzer) arithmetic(x syntax.ArithmExpr) (n int, known bool) {
	a.evaluatesText = true
	switch x := x.(type) {
	case *syntax.Word:
		return a.number(a.arithmeticText(x))
	case *syntax.FlagsArithm:
		a.arithmetic(x.X)
	case *syntax.CallArithm:
		for _, argument := range x.Args {
			a.nested(func() { a.arithmetic(argument) })
		}
	case *syntax.ParenArithm:
		a.nested(func() { n, known = a.arithmetic(x.X) })
		return n, known
	case *syntax.UnaryArithm:
		a.nested(func() { n, known = a.arithmetic(x.X) })
		if x.Op == syntax.Inc || x.Op == syntax.Dec {
			a.assignUnknown(x.X)
		}
		return -n, known && x.Op == syntax.Minus
	case *syntax.BinaryArithm:
		a.arithmetic(x.X)
		a.arithmetic(x.Y)
		if isAssignmentOperator(x.Op.String()) {
			a.assignUnknown(x.X)
		}
	}
	return 0, false
}

// arithmeticText expands a word that the shell goes on to evaluate.
func (a *analyzer) arithmeticText(w *syntax.Word) string {
	a.evaluatesText = true
	text := a.expandString(w).text
	if hasSubstitution(text) {
		a.holdsSubscriptCommand = true
	}
	return text
}

// number returns the number that text spells, or that the variable of that name holds.
func (a *analyzer) number(text string) (n int, known bool) {
	if syntax.ValidName(text) {
		text = a.valueOf(text).text
	}
	n, err := strconv.Atoi(text)
	return n, err == nil
}

// arrayIndex returns the position that name[index] stands for, which is 0 if there is no index.
func (a *analyzer) arrayIndex(index syntax.ArithmExpr) (n int, known bool) {
	if index == nil {
		return 0, true
	}
	n, known = a.arithmetic(index)
	if a.zsh && n > 0 {
		n--
	}
	return n, known
}

// isAssignmentOperator reports whether op is =, += or the like.
func isAssignmentOperator(op string) bool {
	isComparison := slices.Contains([]string{"==", "!=", "<=", ">="}, op)
	return strings.HasSuffix(op, "=") && !isComparison
}

// assignUnknown gives the variable that x names a value that cannot be known.
func (a *analyzer) assignUnknown(x syntax.ArithmExpr) {
	if w, ok := x.(*syntax.Word); ok && syntax.ValidName(w.Lit()) {
		a.assign(w.Lit(), bind(unknown()))
	}
}
