package shell

import (
	"os"
	"strings"
	"testing"
)

// TestTable catches the slips that would make a line silently do nothing.
func TestTable(t *testing.T) {
	checkEntries(t, table, readVocabulary(t))
	for e := range entries(table) {
		for name := range strings.FieldsSeq(e.heading) {
			if found, _ := findProgram(name); found != e {
				t.Errorf("%s cannot be found", name)
			}
			if found, _ := findInIndex(name); found != e {
				t.Errorf("%s is not in the index", name)
			}
		}
	}
	for line := range strings.Lines(table) {
		isBlankOrComment := line == "\n" || line[0] == '#'
		if !isBlankOrComment && !strings.Contains(line, ": ") {
			t.Errorf("no colon and space in %q", line)
		}
	}
}

// checkEntries checks the names and words of block, and of the lines under it.
func checkEntries(t *testing.T, block string, known vocabulary) {
	t.Helper()
	seen := map[string]bool{}
	for e := range entries(block) {
		for name := range strings.FieldsSeq(e.heading) {
			if seen[name] {
				t.Errorf("%s is listed twice", name)
			}
			seen[name] = true
		}
		for word := range strings.FieldsSeq(e.body) {
			if names, areSynonyms := strings.CutPrefix(word, "~"); areSynonyms {
				checkSynonyms(t, e, names)
			} else if !known.hasWord(word) {
				t.Errorf("%s: %q means nothing", e.heading, word)
			}
		}
		checkEntries(t, e.below, known)
	}
}

// checkSynonyms checks that all names of a subcommand lead to one line under e.
func checkSynonyms(t *testing.T, e entry, names string) {
	t.Helper()
	all := strings.Split(names, "|")
	first, _ := findEntry(e.below, all[0])
	for _, name := range all {
		if line, found := findEntry(e.below, name); !found || line != first {
			t.Errorf("%s: %s does not share a line with %s", e.heading, name, all[0])
		}
	}
}

// vocabulary is the texts that list the words which the table may use.
type vocabulary struct {
	roles   string // the manual's table of them
	traits  string // likewise
	outputs string // the source that declares them
}

func readVocabulary(t *testing.T) vocabulary {
	t.Helper()
	manual, err := os.ReadFile("../../../docs/programs.md")
	if err != nil {
		t.Fatal(err)
	}
	_, reference, _ := strings.Cut(string(manual), "| Role |")
	roles, traits, _ := strings.Cut(reference, "| Trait |")
	outputs, err := os.ReadFile("program_output.go")
	if err != nil {
		t.Fatal(err)
	}
	return vocabulary{roles: roles, traits: traits, outputs: string(outputs)}
}

func (v vocabulary) hasWord(word string) bool {
	name := word[1:]
	switch word[0] {
	case '@':
		_, ok := findProgram(word)
		return ok
	case '+', '!':
		return parseTrait(name) != 0 && strings.Contains(v.traits, "`"+name+"`")
	case '=':
		_, ok := findProgram(name)
		return ok
	case '$':
		return name != "" && name == strings.ToUpper(name)
	case '>':
		return strings.Contains(v.outputs, `output = "`+name+`"`)
	case '-':
		_, roles, _ := strings.Cut(word, "=")
		roles, _, _ = strings.Cut(roles, ":")
		return v.hasRoles(roles)
	}
	return v.hasRoles(word)
}

// hasRoles checks a list such as "?text", "read..." or "text,read".
func (v vocabulary) hasRoles(list string) bool {
	for role := range strings.SplitSeq(strings.Trim(list, "?."), ",") {
		if role != "" && !strings.Contains(v.roles, "`"+role+"`") {
			return false
		}
	}
	return true
}
