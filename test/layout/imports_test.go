// Package layout holds the code to what ARCHITECTURE.md says of it.
package layout

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A linked package is one that the binary is built from, as "go list" describes it.
type linked struct {
	ImportPath, Dir        string
	Imports, Deps, GoFiles []string
}

func linkedPackages(t *testing.T) (all []linked) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-json", "hookpin/cmd/hookpin").Output()
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p linked
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

func isOurs(importPath string) bool { return strings.HasPrefix(importPath, "hookpin/") }

func ourPackages(t *testing.T) []linked {
	t.Helper()
	return slices.DeleteFunc(linkedPackages(t), func(p linked) bool { return !isOurs(p.ImportPath) })
}

// shortName returns a package's name as ARCHITECTURE.md gives it.
func shortName(importPath string) string {
	return strings.TrimPrefix(strings.TrimPrefix(importPath, "hookpin/"), "internal/")
}

// tiers returns the row of each package in the table of ARCHITECTURE.md.
func tiers(t *testing.T) map[string]int {
	t.Helper()
	page, err := os.ReadFile("../../ARCHITECTURE.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Tier |")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := map[string]int{}
	for i, row := range strings.Split(table, "\n")[2:] {
		packages := strings.Split(row, "|")[2]
		for _, name := range regexp.MustCompile("`([a-z/]+)`").FindAllStringSubmatch(packages, -1) {
			rows[name[1]] = i
		}
	}
	return rows
}

func TestImportsPointDownTheArchitecture(t *testing.T) {
	rows := tiers(t)
	ours := ourPackages(t)
	if len(rows) != len(ours) {
		t.Errorf("ARCHITECTURE.md lists %d packages, and there are %d", len(rows), len(ours))
	}
	for _, p := range ours {
		row, listed := rows[shortName(p.ImportPath)]
		if !listed {
			t.Errorf("ARCHITECTURE.md does not list %s", p.ImportPath)
		}
		for _, imported := range p.Imports {
			if isOurs(imported) && rows[shortName(imported)] < row {
				t.Errorf("%s imports %s, which is above it", p.ImportPath, imported)
			}
		}
	}
}

// All that a decision knows must come in as an argument, in policy and in every package of ours under it.
func TestTheDecisionReachesNoMachine(t *testing.T) {
	ours := ourPackages(t)
	policy := ours[slices.IndexFunc(ours, func(p linked) bool { return p.ImportPath == "hookpin/policy" })]
	for _, p := range ours {
		if p.ImportPath != policy.ImportPath && !slices.Contains(policy.Deps, p.ImportPath) {
			continue
		}
		for _, forbidden := range []string{"os", "os/exec", "net", "net/http", "syscall"} {
			if slices.Contains(p.Imports, forbidden) {
				t.Errorf("%s imports %s", p.ImportPath, forbidden)
			}
		}
	}
}

func TestSomeImportsHaveOneOwner(t *testing.T) {
	for _, rule := range []struct{ imported, owner, reason string }{
		{"github.com/gobwas/glob", "parse/glob", "there is one dialect of globs"},
		{"unsafe", "", "people must be able to trust the code by reading it"},
	} {
		for _, p := range ourPackages(t) {
			isOwner := slices.Contains(strings.Fields(rule.owner), shortName(p.ImportPath))
			if slices.Contains(p.Imports, rule.imported) && !isOwner {
				t.Errorf("%s imports %s, but %s", p.ImportPath, rule.imported, rule.reason)
			}
		}
	}
}

// Every linked package is paid for on every tool call.
func TestCostlyPackagesStayOut(t *testing.T) {
	reasons := map[string]string{
		"github.com/modelcontextprotocol/go-sdk/mcp": "its start-up is slow, and it drops what a pin must keep",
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
			if p.ImportPath == prefix || strings.HasPrefix(p.ImportPath, prefix+"/") {
				t.Errorf("%s is linked: %s", p.ImportPath, reason)
			}
		}
	}
}
