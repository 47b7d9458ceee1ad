package explain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/parse/glob"
	"hookpin/internal/store/files"
	"hookpin/policy"
)

// An entryKind says what a list's entries stand for.
type entryKind int

const (
	nameEntry entryKind = iota // a tool, an argument, a server, a host or an address
	commandEntry
	pathEntry
	textEntry // any text, in which typography may be meant
)

// An entryList is one of a table's lists.
type entryList struct {
	key     string
	entries []string
	kind    entryKind
}

// listsOf returns every list of a rule whose entries the person makes up.
func listsOf(r *policy.Rule) []entryList {
	own := nameEntry
	switch r.Kind {
	case "command":
		own = commandEntry
	case "path":
		own = pathEntry
	case "value", "secret":
		own = textEntry
	}
	return []entryList{
		{"tools", r.Tools, nameEntry},
		{"args", r.Args, nameEntry},
		{"allow", r.Allow, own},
		{"approve", r.Approve, own},
		{"ask", r.Ask, own},
		{"deny", r.Deny, own},
		{"keep", r.Keep, pathEntry},
		{"patterns", r.Patterns, textEntry},
		{"private", r.Private, nameEntry},
		{"private_paths", r.PrivatePaths, pathEntry},
		{"untrusted", r.Untrusted, nameEntry},
		{"outbound", r.Outbound, nameEntry},
		{"redact", r.Redact, textEntry},
	}
}

// checkEntries finds the entries of a layer that look right and match nothing.
func (l *linter) checkEntries(layer policy.Layer) {
	p := layer.Policy
	for _, r := range p.Rules() {
		if r.Disabled() {
			continue
		}
		for _, list := range listsOf(r) {
			l.checkList(r.ID, list, func(entry string) policy.Place { return r.Where(list.key, entry) })
		}
		for _, file := range layer.Included {
			if r.Kind == "tools" && file.Key == policy.KeyAllowFile {
				l.checkAllowFile(file, r)
			}
		}
	}
	if p.Pins != nil {
		l.checkTableList(p, "pins", entryList{"skip", p.Pins.Skip, nameEntry})
	}
	if p.Servers != nil {
		l.checkTableList(p, "servers", entryList{"apart", slices.Concat(p.Servers.Apart...), nameEntry})
		l.checkServerEntries(p, "allow", p.Servers.Allow)
		l.checkServerEntries(p, "deny", p.Servers.Deny)
	}
}

func (l *linter) checkServerEntries(p *policy.Policy, key string, entries []policy.ServerEntry) {
	for _, e := range entries {
		l.checkTableList(p, "servers", entryList{key, []string{e.Name, e.URL}, nameEntry})
		l.checkTableList(p, "servers", entryList{key, e.Command, commandEntry})
	}
}

// checkTableList checks a list of a table that is no rule. Its warnings have the line of the list's key.
func (l *linter) checkTableList(p *policy.Policy, id string, list entryList) {
	l.checkList(id, list, func(string) policy.Place { return p.Where(id, list.key) })
}

func (l *linter) checkList(id string, list entryList, where func(entry string) policy.Place) {
	for _, entry := range list.entries {
		pattern, isException := strings.CutPrefix(entry, "!")
		problem, corrected := l.slipIn(strings.TrimSpace(pattern), list.kind)
		if problem == "" {
			continue
		}
		if isException {
			corrected = "!" + corrected
		}
		l.warn(id, where(entry), fmt.Sprintf("%q in %s %s", entry, list.key, problem), didYouMean(corrected))
	}
}

// slipIn returns what is wrong with a pattern, and the pattern as it was meant. The problem is "" if there is none.
func (l *linter) slipIn(pattern string, kind entryKind) (problem, corrected string) {
	corrected, found := retype(pattern, kind)
	if kind == pathEntry && found != "" && l.existsAsWritten(pattern) {
		corrected, found = pattern, ""
	}
	if found != "" {
		problem = "has " + found + ", so it does not match what it seems to"
	}
	if kind == pathEntry && l.isProject && l.isMeantFromProject(corrected) {
		return "starts at the root of the file system, and only the project has such a path", "." + corrected
	}
	return problem, corrected
}

// existsAsWritten reports whether the disk has the names in a pattern that hold typography, as "Pat’s notes" may.
func (l *linter) existsAsWritten(pattern string) bool {
	names := strings.Split(pattern, "/")
	for len(names) > 1 && !hasTypography(names[len(names)-1], pathEntry) {
		names = names[:len(names)-1]
	}
	base := l.machine.Root
	switch names[0] {
	case "":
		base = "/"
	case "~":
		base, names = l.machine.Home, names[1:]
	}
	path := filepath.Join(base, filepath.Join(names...))
	matches, _ := filepath.Glob(path) // a pattern that Glob refuses shows nothing
	return files.Exists(path) || len(matches) > 0
}

// isMeantFromProject reports whether a pattern is written as in .gitignore, where "/customers" is the project's.
func (l *linter) isMeantFromProject(pattern string) bool {
	rest, isAbsolute := strings.CutPrefix(pattern, "/")
	first, _, _ := strings.Cut(rest, "/")
	literal, _ := glob.Ends(first)
	if !isAbsolute || first == "" || literal != first {
		return false
	}
	return files.Exists(filepath.Join(l.machine.Root, first)) && !files.Exists("/"+first)
}

// checkAllowFile finds the lines of an allow_file that the policy skips, since no tool can have such a name.
func (l *linter) checkAllowFile(file policy.Document, tools *policy.Rule) {
	for i, line := range strings.Split(file.Text, "\n") {
		at := policy.Place{File: file.Name, Line: i + 1}
		name, _, _ := strings.Cut(line, "#")
		name = strings.TrimSpace(name)
		if name == "" || slices.Contains(tools.Allow, name) {
			continue
		}
		corrected, _ := retype(strings.Trim(name, ",;"), nameEntry)
		if strings.HasPrefix(corrected, "mcp__") && strings.Count(corrected, "__") == 1 {
			corrected += "__*"
		}
		// Only a tool's name is shown, since the file may be any file.
		hint := "write one tool name a line, with no comma"
		looksLikeTool := strings.HasPrefix(corrected, "mcp__") || slices.Contains(builtinTools, corrected)
		if looksLikeTool && !strings.ContainsAny(corrected, ",(|.:") {
			hint = didYouMean(corrected)
		}
		l.warn(tools.ID, at, "no tool can have the name on this line, so it allows nothing", hint)
	}
}
