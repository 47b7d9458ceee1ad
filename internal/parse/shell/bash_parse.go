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
	language, rewrite := syntax.LangBash, quoteArrayKey
	if a.zsh {
		language, rewrite = syntax.LangZsh, dropBashOperator
	}
	for a.spend(len(source) / parsedBytesPerStep) {
		file, err := syntax.NewParser(syntax.Variant(language)).Parse(strings.NewReader(source), "")
		if err == nil {
			a.parsed = true
			return file.Stmts, source
		}
		if firstErr == nil {
			firstErr = err
		}
		rewritten, ok := rewrite(source, min(errorOffset(err), len(source)))
		if !ok {
			a.unreadable("the script does not parse: " + firstErr.Error())
			break
		}
		source = rewritten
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

// dropBashOperator rewrites ${!x}, ${x^^}, ${x,,} or ${x@Q} at offset at as ${x}. Agents write these
// for zsh too, which runs the script up to there and then fails. That is no reason to ask.
func dropBashOperator(source string, at int) (string, bool) {
	before, after := source[:at], source[at:]
	if rest, ok := strings.CutPrefix(after, "${!"); ok {
		return before + "${" + rest, true
	}
	for _, operator := range []string{"^^}", "^}", ",,}", ",}", "@Q}", "@U}", "@L}", "@}", "*}"} {
		if rest, ok := strings.CutPrefix(after, operator); ok {
			return before + "}" + rest, true
		}
	}
	return "", false
}
