package policy

import (
	"fmt"
	"slices"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/weburl"
)

// A Launch is how a server is started or reached, with variables expanded.
type Launch struct {
	Name    string
	Command []string
	URL     string
}

// Servers is the table [servers].
type Servers struct {
	Allow, Deny []ServerEntry // Allow is nil only if there is no such list
	Apart       [][]string    // groups of globs on names
}

// A ServerEntry names servers by exactly one of its fields, each of which holds globs.
type ServerEntry struct{ Launch }

func readServers(t table) *Servers {
	t.only("allow", "deny", "apart")
	s := &Servers{Deny: readServerEntries(t, "deny")}
	if t.has("allow") {
		s.Allow = readServerEntries(t, "allow")
	}
	const example = `[["prod-db"], ["community-*"]]`
	groups, _ := typed[[]any](t, "apart", example)
	for _, group := range groups {
		values, isList := group.([]any)
		if !isList || len(groups) < 2 {
			t.fail("apart", "write apart = "+example, "apart must be two or more lists of names")
		}
		names := t.entries("apart", values)
		_, err := compileList("apart", names, glob.Compile)
		t.report(err)
		s.Apart = append(s.Apart, names)
	}
	return s
}

// plus returns s, which may be nil, with a later table added.
func (s *Servers) plus(later *Servers) *Servers {
	if s == nil {
		return later
	}
	return &Servers{
		Allow: joinLists(s.Allow, later.Allow),
		Deny:  joinLists(s.Deny, later.Deny),
		Apart: joinLists(s.Apart, later.Apart),
	}
}

func readServerEntries(t table, key string) []ServerEntry {
	entries := []ServerEntry{}
	for _, fields := range t.inlineTables(key) {
		fields.only("name", "command", "url")
		e := ServerEntry{Launch{Name: fields.text("name"), Command: fields.list("command"), URL: fields.text("url")}}
		isEmpty := e.Name == "" && e.URL == "" && len(e.Command) == 0
		switch {
		case isEmpty || len(fields.values) != 1:
			const hint = `write { url = "…" }, { command = ["…"] } or { name = "…" }`
			t.fail(key, hint, "an entry of %s needs exactly one of url, command and name", key)
		case e.Name != "" && key == "allow":
			const hint = "give its url or command"
			t.fail(key, hint, "a server cannot be allowed by name, since any server can take that name")
		}
		if err := e.check(); err != nil {
			t.report(badEntry(key, e.Name+e.URL, err))
		}
		entries = append(entries, e)
	}
	return entries
}

// check returns the fault in an entry's pattern, if it has one.
func (e ServerEntry) check() (err error) {
	switch {
	case e.Name != "":
		_, err = glob.Compile(e.Name)
	case e.URL != "":
		_, err = parseURLPattern(e.URL)
	}
	return err
}

// matches reports whether an entry names a launch. What cannot be read is stopped, and never passed.
func (e ServerEntry) matches(l Launch, aim aim) bool {
	switch {
	case e.Name != "":
		pattern, err := glob.Compile(e.Name)
		if err != nil {
			return aim == toStop
		}
		return pattern.Match(l.Name)
	case e.URL == "":
		return slices.EqualFunc(e.Command, l.Command, matchesWord)
	case l.URL == "":
		return false
	}
	pattern, patternErr := parseURLPattern(e.URL)
	u, urlErr := weburl.Parse(l.URL)
	if patternErr != nil || urlErr != nil {
		return aim == toStop
	}
	return pattern.matches(u, aim)
}

func matchesWord(written, word string) bool {
	pattern, err := glob.Compile(written)
	if err != nil {
		return written == word // an argument such as {"a":1} is meant as it stands
	}
	return pattern.Match(word)
}

// problem says why s refuses a launch in a session with others, and by which key.
func (s *Servers) problem(l Launch, others []string) (key, problem string) {
	if slices.ContainsFunc(s.Deny, func(e ServerEntry) bool { return e.matches(l, toStop) }) {
		return "deny", "is on the deny list"
	}
	isAllowed := slices.ContainsFunc(s.Allow, func(e ServerEntry) bool { return e.matches(l, toPass) })
	if s.Allow != nil && !isAllowed {
		return "allow", "has a command or URL that is not on the allow list"
	}
	if other, ok := s.keptApartFrom(l.Name, others); ok {
		return "apart", fmt.Sprintf("may not be in one session with %q", other)
	}
	return "", ""
}

// keptApartFrom returns one of others that is in another group than the server of this name.
func (s *Servers) keptApartFrom(name string, others []string) (string, bool) {
	for i, own := range s.Apart {
		if !inGroup(own, name) {
			continue
		}
		for j, group := range s.Apart {
			conflicts := func(other string) bool { return i != j && other != name && inGroup(group, other) }
			if k := slices.IndexFunc(others, conflicts); k >= 0 {
				return others[k], true
			}
		}
	}
	return "", false
}

// inGroup reports whether a group of apart names a server. A group that cannot be read names all.
func inGroup(group []string, name string) bool {
	patterns, err := compileList("apart", group, glob.Compile)
	return err != nil || hasName(patterns, name)
}
