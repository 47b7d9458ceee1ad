package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hookpin/internal/parse/spelling"
)

// `export $(cat .env | xargs)` and `env $(cat .env) make` load a file into the
// environment, as `source .env` does, and show nothing of it.

// unknownAssignments stands for the NAME=value words of such a file.
const unknownAssignments = "_=" + hole

// expandCommand expands the words of a simple command.
func (a *analyzer) expandCommand(words []*syntax.Word) []value {
	if len(words) == 0 || words[0].Lit() != "env" {
		return a.expandWords(words...)
	}
	// Without a command, env prints the variables.
	command := 1 + slices.IndexFunc(words[1:], func(w *syntax.Word) bool {
		return loneSubstitution(w) == nil && !isDashed(w.Lit()) && !strings.Contains(a.spell(w), "=")
	})
	var argv []value
	for _, w := range words[:command] {
		argv = append(argv, a.expandAssignments(w)...)
	}
	return append(argv, a.expandWords(words[command:]...)...)
}

// expandAssignments expands an argument of export or env.
func (a *analyzer) expandAssignments(w *syntax.Word) []value {
	substitution := loneSubstitution(w)
	if substitution == nil {
		return a.expandWords(w)
	}
	printed, reads := a.substituteHolding(substitution.Stmts)
	printed.spelling = a.spell(w)
	loadsFiles := len(reads) > 0 && printed.text == hole && !slices.ContainsFunc(reads, a.mayHoldOtherText)
	if loadsFiles {
		a.reportUsed(reads)
		a.setUnseen = true
		return []value{printed.withText(unknownAssignments)}
	}
	a.reportShown(reads)
	return a.splitSubstitution(printed, w)
}

// mayHoldOtherText reports whether f may be more than a list of variables. Bash
// repeats every line of ~/.ssh/id_rsa in an error, since it is no assignment.
func (a *analyzer) mayHoldOtherText(f File) bool {
	_, isWrittenHere := a.disk.contents[path.Clean(f.Path)]
	return f.Tree || isWrittenHere || !spelling.Contains(strings.ToLower(path.Base(f.Path)), "env", ".vars")
}

// loneSubstitution returns the $(…) that is all of w, in quotes or not, or else nil.
func loneSubstitution(w *syntax.Word) *syntax.CmdSubst {
	if w == nil || len(w.Parts) != 1 {
		return nil
	}
	part := w.Parts[0]
	if quoted, ok := part.(*syntax.DblQuoted); ok && len(quoted.Parts) == 1 {
		part = quoted.Parts[0]
	}
	substitution, _ := part.(*syntax.CmdSubst)
	return substitution
}

// splitSubstitution returns the words that w, a lone substitution, makes of what it printed.
func (a *analyzer) splitSubstitution(printed value, w *syntax.Word) []value {
	q := unquoted
	if _, isQuoted := w.Parts[0].(*syntax.DblQuoted); isQuoted {
		q = inQuotes
	}
	b := wordBuilder{analyzer: a, splits: true}
	b.addSplit(printed, q)
	b.endWord()
	for i := range b.words {
		b.words[i].spelling = printed.spelling
	}
	return b.words
}
