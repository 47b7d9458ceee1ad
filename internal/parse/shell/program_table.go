package shell

import (
	_ "embed"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"
)

// table says what programs do with their arguments; its head describes the
// format. It stays text, and a call parses only the lines that it needs.
//
//go:embed programs.txt
var table string

// entry is a line of the table, "heading: body", with the lines indented under it.
type entry struct {
	heading string // the names of programs, subcommands or options
	body    string
	below   string
}

func (e entry) isCalled(name string) bool {
	if strings.Contains(e.heading, "*") {
		return e.fits(name)
	}
	// Not splitting the headings that lack name saves 2% of an analysis's instructions.
	return strings.Contains(e.heading, name) && slices.Contains(strings.Fields(e.heading), name)
}

// fits is isCalled for a heading with globs, which match in any letter case.
func (e entry) fits(name string) bool {
	if e.isMode() != isDashed(name) {
		return false
	}
	name = strings.ReplaceAll(strings.ToLower(name), "/", "|") // so that a * goes past a slash
	return slices.ContainsFunc(strings.Fields(e.heading), func(glob string) bool {
		fits, _ := path.Match(strings.ReplaceAll(glob, "/", "|"), name)
		return fits
	})
}

// isMode reports whether e is for an option that changes the line above, and not
// for a program or a subcommand.
func (e entry) isMode() bool { return strings.HasPrefix(e.heading, "-") }

// entries returns the least indented lines of block.
func entries(block string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		indent := len(block) - len(strings.TrimLeft(block, " "))
		deeper := block[:indent] + " "
		for block != "" {
			line, rest, _ := strings.Cut(block, "\n")
			block = rest
			for strings.HasPrefix(block, deeper) {
				_, block, _ = strings.Cut(block, "\n")
			}
			heading, body, ok := strings.Cut(line, ": ")
			if !ok || strings.HasPrefix(line, "#") {
				continue
			}
			below := rest[:len(rest)-len(block)]
			if !yield(entry{heading: heading[indent:], body: body, below: below}) {
				return
			}
		}
	}
}

// findEntry returns the least indented line of block that has name.
func findEntry(block, name string) (entry, bool) {
	for e := range entries(block) {
		if e.isCalled(name) {
			return e, true
		}
	}
	return entry{}, false
}

// findProgram is findEntry on the whole table, by a search for the name instead
// of a walk over every line. That cuts the analysis of `git status` from 140,000
// instructions to 79,000.
func findProgram(name string) (entry, bool) {
	if name == "" {
		return entry{}, false
	}
	for _, needle := range []string{name + ": ", name + " "} {
		for at := 0; ; at++ {
			i := strings.Index(table[at:], needle)
			if i < 0 {
				break
			}
			at += i
			if e, ok := programWithHeadingAt(at); ok && e.isCalled(name) {
				return e, true
			}
		}
	}
	return entry{}, false
}

// maxSearches is how many programs of one script are searched for in the table's text.
// For the rare script that names more, an index is worth its making.
const maxSearches = 32

var programIndex = sync.OnceValue(func() map[string]entry {
	index := map[string]entry{}
	for e := range entries(table) {
		for name := range strings.FieldsSeq(e.heading) {
			index[name] = e
		}
	}
	return index
})

func findInIndex(name string) (entry, bool) {
	e, found := programIndex()[name]
	return e, found
}

// programWithHeadingAt returns the unindented line whose heading holds table[at].
func programWithHeadingAt(at int) (entry, bool) {
	start := strings.LastIndexByte(table[:at], '\n') + 1
	isIndentedOrComment := table[start] == ' ' || table[start] == '#'
	isInBody := strings.Contains(table[start:at], ": ")
	if isIndentedOrComment || isInBody {
		return entry{}, false
	}
	for e := range entries(table[start:]) {
		return e, true
	}
	return entry{}, false
}
