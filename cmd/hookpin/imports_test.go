package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A linked package is one that the binary is built from.
type linked struct {
	path           string
	imports, files []string
}

func linkedPackages(t *testing.T) (all []linked) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}}|{{join .Imports ","}}|{{$d := .Dir}}{{range .GoFiles}}{{$d}}/{{.}},{{end}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSuffix(line, ",\n"), "|")
		all = append(all, linked{fields[0], strings.Split(fields[1], ","), strings.Split(fields[2], ",")})
	}
	return all
}

func isOurs(importPath string) bool { return strings.HasPrefix(importPath, "hookpin/") }

func TestImportsPointDownTheArchitecture(t *testing.T) {
	page, err := os.ReadFile("../../ARCHITECTURE.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "| Tier |")
	section, _, _ = strings.Cut(section, "\n\n")
	tiers := map[string]int{}
	for tier, row := range strings.Split(section, "\n") {
		for _, name := range regexp.MustCompile("`([a-z/]+)`").FindAllStringSubmatch(row, -1) {
			tiers[path.Base(name[1])] = tier
		}
	}
	for _, p := range linkedPackages(t) {
		if !isOurs(p.path) {
			continue
		}
		tier, listed := tiers[path.Base(p.path)]
		if !listed {
			t.Errorf("ARCHITECTURE.md does not list %s", p.path)
		}
		pure := tier >= tiers["policy"] && tier < tiers["files"]
		for _, imported := range p.imports {
			if isOurs(imported) && tiers[path.Base(imported)] < tier {
				t.Errorf("%s imports %s, which is above it", p.path, imported)
			}
			if pure && slices.Contains([]string{"os", "os/exec", "net", "net/http", "syscall", "hookpin/internal/store/files"}, imported) {
				t.Errorf("%s imports %s, but all that a decision knows must come in as an argument", p.path, imported)
			}
		}
	}
}

// Every linked package is paid for on every tool call.
func TestDearPackagesStayOut(t *testing.T) {
	reasons := map[string]string{
		"github.com/modelcontextprotocol/go-sdk/mcp": "its start-up is slow, and its typed client drops what a pin must keep",
		"github.com/google/jsonschema-go":            "it builds tables at start-up",
		"github.com/spf13/cobra":                     "its start-up is slow",
		"mvdan.cc/sh/v3/interp":                      "scripts are read, never run",
		"go.opentelemetry.io":                        "the log is shipped by a collector",
		"html/template":                              "it makes the linker keep every method",
		"text/template":                              "it makes the linker keep every method",
		"testing":                                    "it is for tests",
		"hookpin/internal/mcp/mcptest":               "it is for tests",
	}
	for _, p := range linkedPackages(t) {
		for prefix, reason := range reasons {
			if p.path == prefix || strings.HasPrefix(p.path, prefix+"/") {
				t.Errorf("%s is linked: %s", p.path, reason)
			}
		}
	}
}

func TestNothingRunsAtStartUp(t *testing.T) {
	for _, p := range linkedPackages(t) {
		if !isOurs(p.path) {
			continue
		}
		for _, name := range p.files {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for _, decl := range file.Decls {
				if work := startUpWork(decl); work != "" {
					t.Errorf("%s/%s has %s at package level", p.path, filepath.Base(name), work)
				}
			}
		}
	}
}

func startUpWork(decl ast.Decl) (work string) {
	if f, ok := decl.(*ast.FuncDecl); ok && f.Name.Name == "init" {
		return "an init function"
	}
	if d, ok := decl.(*ast.GenDecl); !ok || d.Tok != token.VAR {
		return ""
	}
	ast.Inspect(decl, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CompositeLit:
			if _, isMap := n.Type.(*ast.MapType); isMap {
				work = "a map literal"
			}
		case *ast.CallExpr:
			// These two only wrap their argument.
			if f, ok := n.Fun.(*ast.SelectorExpr); !ok || f.Sel.Name != "OnceValue" && (f.Sel.Name != "New" || f.X.(*ast.Ident).Name != "errors") {
				work = "a call"
			}
		}
		return true
	})
	return work
}
