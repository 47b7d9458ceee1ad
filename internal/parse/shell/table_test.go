package shell

import (
	"os"
	"strings"
	"testing"
)

// TestTable catches the slips that would make a line silently do nothing.
func TestTable(t *testing.T) {
	valid := wordChecker(t)
	var walk func(block string)
	walk = func(block string) {
		seen := map[string]bool{}
		for e := range entries(block) {
			for name := range strings.FieldsSeq(e.names) {
				if found, _ := findProgram(name); seen[name] || block == table && found != e {
					t.Errorf("%s is listed twice, or cannot be found", name)
				}
				seen[name] = true
			}
			for word := range strings.FieldsSeq(e.body) {
				if !valid(word) {
					t.Errorf("%s: %q means nothing", e.names, word)
				}
			}
			walk(e.below)
		}
	}
	walk(table)
	for line := range strings.Lines(table) {
		if line != "\n" && line[0] != '#' && !strings.Contains(line, ": ") {
			t.Errorf("no colon and space in %q", line)
		}
	}
}

// wordChecker returns a test for one word of the table. A role or trait exists
// if the manual lists it.
func wordChecker(t *testing.T) func(word string) bool {
	t.Helper()
	manual, err := os.ReadFile("../../../docs/shell.md")
	if err != nil {
		t.Fatal(err)
	}
	_, reference, _ := strings.Cut(string(manual), "| Role |")
	roles, traits, _ := strings.Cut(reference, "| Trait |")
	output, err := os.ReadFile("output.go")
	if err != nil {
		t.Fatal(err)
	}
	return func(word string) bool {
		switch word[0] {
		case '@':
			_, ok := findProgram(word)
			return ok
		case '+', '!':
			return parseTrait(word[1:]) != 0 && strings.Contains(traits, "`"+word[1:]+"`")
		case '=':
			_, ok := findProgram(word[1:])
			return ok
		case '>':
			return word == ">shell" || strings.Contains(string(output), `"`+word[1:]+`"`)
		case '-':
			_, word, _ = strings.Cut(word, "=")
			word, _, _ = strings.Cut(word, ":")
		}
		for role := range strings.SplitSeq(strings.Trim(word, "?."), ",") {
			if role != "" && !strings.Contains(roles, "`"+role+"`") {
				return false
			}
		}
		return true
	}
}
