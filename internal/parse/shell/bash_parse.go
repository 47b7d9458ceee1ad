package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parse returns the statements of source. Where the parser refuses something that
// shells accept, it rewrites that and tries again, so it also returns the text
// that the statements' positions refer to.
func (a *analyzer) parse(source string) (statements []*syntax.Stmt, parsed string) {
	var firstErr error
	for a.spend(len(source) / parsedBytesPerStep) {
		file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
		if err == nil {
			return file.Stmts, source
		}
		if firstErr == nil {
			firstErr = err
		}
		at := min(errorOffset(err), len(source))
		if rewritten, ok := quoteArrayKey(source, at); ok {
			source = rewritten
		} else if rewritten, ok := rewriteZshGlob(source, at); ok {
			source = rewritten
		} else {
			a.unreadable("the script does not parse: " + firstErr.Error())
			break
		}
	}
	return nil, ""
}

func errorOffset(err error) int {
	if e, ok := errors.AsType[syntax.ParseError](err); ok {
		return int(e.Pos.Offset())
	}
	if e, ok := errors.AsType[syntax.LangError](err); ok {
		return int(e.Pos.Offset())
	}
	return 0
}

// syntaxCharacters end a run of plain text. Only plain text is rewritten, so a
// rewrite cannot hide a command.
const syntaxCharacters = " \t\n'\"`$\\;&|<>()[]"

// plainTextStart returns where the plain text that ends at offset at begins.
func plainTextStart(source string, at int) int {
	return strings.LastIndexAny(source[:at], syntaxCharacters) + 1
}

// quoteArrayKey rewrites m[a.b] at offset at as m["a.b"]. The parser takes an
// unquoted key for arithmetic.
func quoteArrayKey(source string, at int) (string, bool) {
	if strings.HasPrefix(source[at:], "[") {
		at++
	}
	start := plainTextStart(source, at)
	end := at + strings.IndexAny(source[at:]+" ", syntaxCharacters)
	before, key, after := source[:start], source[start:end], source[end:]
	if key == "" || !strings.HasSuffix(before, "[") || !strings.HasPrefix(after, "]") {
		return "", false
	}
	return before + `"` + key + `"` + after, true
}

// harmlessQualifiers spell the qualifiers of a zsh glob that only narrow or sort its matches.
const harmlessQualifiers = "./@*^-,[]0123456789NoOmacnLkhdwM"

// rewriteZshGlob rewrites the parentheses of a zsh glob at offset at for bash.
// Claude Code runs zsh where that is the person's shell.
func rewriteZshGlob(source string, at int) (string, bool) {
	before, after := source[:at], source[at:]
	followsGlob := strings.ContainsAny(before[plainTextStart(source, at):], "*?")
	if !followsGlob || !strings.HasPrefix(after, "(") {
		return "", false
	}
	inner, rest, closed := strings.Cut(after[1:], ")")
	if !closed {
		return "", false
	}
	isPlain := !strings.ContainsAny(strings.ReplaceAll(inner, "|", ""), syntaxCharacters)
	if isPlain && strings.Contains(inner, "|") {
		return before + "@" + after, true // *.(ts|js) is bash's *.@(ts|js)
	}
	if strings.Trim(inner, harmlessQualifiers) == "" {
		return before + rest, true // *.go(.om) matches no more than *.go
	}
	return "", false
}
