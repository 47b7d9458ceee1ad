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
	Apart       [][]string

	apart []list[glob.Pattern]
}

// A ServerEntry names servers by exactly one of its fields.
type ServerEntry struct {
	Launch

	name    glob.Pattern
	command []glob.Pattern
	url     urlPattern
}

func readServers(t table) *Servers {
	t.only("allow deny apart")
	s := &Servers{Deny: readServerEntries(t, "deny")}
	if t.has("allow") {
		s.Allow = readServerEntries(t, "allow")
	}
	const example = `[["prod-db"], ["community-*"]]`
	groups, _ := typed[[]any](t, "apart", example)
	for _, group := range groups {
		values, ok := group.([]any)
		if !ok || len(groups) < 2 {
			t.fail("apart", "write apart = "+example, "apart must be two or more lists of names")
		}
		names := t.entries("apart", values)
		l, err := compileList("apart", names, glob.Compile)
		t.report(err)
		s.Apart, s.apart = append(s.Apart, names), append(s.apart, l)
	}
	return s
}

func readServerEntries(t table, key string) []ServerEntry {
	entries := []ServerEntry{}
	for _, fields := range t.inline(key) {
		fields.only("name command url")
		e := ServerEntry{Launch: Launch{fields.text("name"), fields.list("command"), fields.text("url")}}
		var err error
		switch {
		case len(fields.values) != 1 || e.Name == "" && e.URL == "" && len(e.Command) == 0:
			t.fail(key, `write { url = "…" }, { command = ["…"] } or { name = "…" }`, "an entry of %s needs exactly one of url, command and name", key)
		case e.Name != "" && key == "allow":
			t.fail(key, "give its url or command", "a server cannot be allowed by name, since any server can take that name")
		case e.Name != "":
			e.name, err = glob.Compile(e.Name)
		case e.URL != "":
			e.url, err = parseURLPattern(e.URL)
		}
		for _, word := range e.Command {
			pattern, wordErr := glob.Compile(word)
			if wordErr != nil {
				// An argument such as {"a":1} or C:\x is meant as it stands.
				pattern = glob.Exactly(word)
			}
			e.command = append(e.command, pattern)
		}
		if err != nil {
			t.report(badEntry(key, e.Name+e.URL, err))
		}
		entries = append(entries, e)
	}
	return entries
}

func (e *ServerEntry) matches(l Launch, permits bool) bool {
	switch {
	case e.Name != "":
		return e.name.Match(l.Name)
	case e.URL == "":
		return slices.EqualFunc(e.command, l.Command, func(p glob.Pattern, word string) bool { return p.Match(word) })
	case l.URL == "":
		return false
	}
	u, err := weburl.Parse(l.URL)
	return err != nil && !permits || err == nil && e.url.matches(u, permits)
}

// problem says why s refuses a launch, and by which key.
func (s *Servers) problem(l Launch, others []string) (key, problem string) {
	if slices.ContainsFunc(s.Deny, func(e ServerEntry) bool { return e.matches(l, false) }) {
		return "deny", "is on the deny list"
	}
	if s.Allow != nil && !slices.ContainsFunc(s.Allow, func(e ServerEntry) bool { return e.matches(l, true) }) {
		return "allow", "has a command or URL that is not on the allow list"
	}
	for i, own := range s.apart {
		for j, group := range s.apart {
			if i == j || !hasName(own, l.Name) {
				continue
			}
			if k := slices.IndexFunc(others, func(other string) bool { return other != l.Name && hasName(group, other) }); k >= 0 {
				return "apart", fmt.Sprintf("may not be in one session with %q", others[k])
			}
		}
	}
	return "", ""
}
