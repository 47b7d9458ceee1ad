package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// parse returns the statements of source, and source as they spell it.
func (a *analyzer) parse(source string) ([]*syntax.Stmt, string) {
	var first error
	for a.spend(len(source) / 4) {
		file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
		if err == nil {
			return file.Stmts, source
		}
		if first == nil {
			first = err
		}
		var at syntax.Pos
		if e, ok := errors.AsType[syntax.ParseError](err); ok {
			at = e.Pos
		} else if e, ok := errors.AsType[syntax.LangError](err); ok {
			at = e.Pos
		}
		if source = respell(source, min(int(at.Offset()), len(source))); source == "" {
			a.unreadable("the script does not parse: " + first.Error())
			break
		}
	}
	return nil, ""
}

// respell rewrites the plain text at an offset that shells accept and the parser
// does not. It returns nothing if the error there is of another kind.
func respell(source string, at int) string {
	const special = " \t\n'\"`$\\;&|<>()[]"
	start := strings.LastIndexAny(source[:at], special) + 1
	before, after := source[:at], source[at:]

	// The parser takes the key in m[a.b] for arithmetic.
	if strings.HasPrefix(after, "[") {
		start, at = at+1, at+1
	}
	if end := at + strings.IndexAny(source[at:]+" ", special); strings.HasSuffix(source[:start], "[") && strings.HasPrefix(source[end:], "]") && start < end {
		return source[:start] + `"` + source[start:end] + `"` + source[end:]
	}

	// Claude Code runs zsh where that is the person's shell.
	inner, rest, closed := strings.Cut(strings.TrimPrefix(after, "("), ")")
	switch {
	case !closed || !strings.HasPrefix(after, "(") || !strings.ContainsAny(source[start:at], "*?"):
	case strings.Contains(inner, "|") && !strings.ContainsAny(strings.ReplaceAll(inner, "|", ""), special): // *.(ts|js)
		return before + "@" + after
	case strings.Trim(inner, "./@*^-,[]0123456789NoOmacnLkhdwM") == "": // qualifiers that only narrow or sort: *.go(.om)
		return before + rest
	}
	return ""
}
