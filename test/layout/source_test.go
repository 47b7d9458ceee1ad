package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"testing"
)

// eachFile calls check with every source file of the binary, and a way to report a fault in it.
func eachFile(t *testing.T, check func(file *ast.File, report func(at ast.Node, fault string))) {
	t.Helper()
	positions := token.NewFileSet()
	report := func(at ast.Node, fault string) { t.Errorf("%s: %s", positions.Position(at.Pos()), fault) }
	for _, p := range ourPackages(t) {
		for _, name := range p.GoFiles {
			file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			check(file, report)
		}
	}
}

func TestNothingRunsAtStartUp(t *testing.T) {
	onlyWrap := []string{"sync.OnceValue", "errors.New"}
	eachFile(t, func(file *ast.File, report func(ast.Node, string)) {
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if n.Name.Name == "init" {
					report(n, "an init function")
				}
				return false
			case *ast.GenDecl:
				return n.Tok == token.VAR
			case *ast.FuncLit:
				return false
			case *ast.CompositeLit:
				if _, isMap := n.Type.(*ast.MapType); isMap {
					report(n, "a map literal at package level")
				}
			case *ast.CallExpr:
				if !slices.Contains(onlyWrap, types.ExprString(n.Fun)) {
					report(n, "a call at package level")
				}
			}
			return true
		})
	})
}

func TestConditionsArePlain(t *testing.T) {
	eachFile(t, func(file *ast.File, report func(ast.Node, string)) {
		for n := range ast.Preorder(file) {
			var header ast.Stmt
			switch n := n.(type) {
			case *ast.IfStmt:
				header = n.Init
			case *ast.SwitchStmt:
				header = n.Init
			case *ast.BinaryExpr:
				if mixes(n, n.X) || mixes(n, n.Y) {
					report(n, "&& and || are mixed; give one part a name")
				}
			}
			if header != nil && !onlyDeclares(header) {
				report(header, "a side effect in a condition; give it a line of its own")
			}
		}
	})
}

// mixes reports whether one of an expression and its operand is an && and the other an ||.
func mixes(outer *ast.BinaryExpr, operand ast.Expr) bool {
	inner, ok := ast.Unparen(operand).(*ast.BinaryExpr)
	logical := []token.Token{token.LAND, token.LOR}
	return ok && inner.Op != outer.Op && slices.Contains(logical, inner.Op) && slices.Contains(logical, outer.Op)
}

// onlyDeclares reports whether a statement changes no variable that outlives it, other than err.
func onlyDeclares(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok {
		return false
	}
	isKept := func(e ast.Expr) bool { return !slices.Contains([]string{"err", "_"}, types.ExprString(e)) }
	return assignment.Tok == token.DEFINE || !slices.ContainsFunc(assignment.Lhs, isKept)
}
