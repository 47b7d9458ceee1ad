package relay

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// findEntry returns the entry that the client started the relay from, and the
// session's configuration. The pin holds a launch as it is written, but the
// relay is handed it with its variables filled in. If no entry gives what it
// was handed, that itself is the launch.
func findEntry(m *machine.Machine, name string, given claude.Launch) (claude.Server, claude.Config, error) {
	config := standing.Config(m)
	for _, s := range slices.Concat(config.Servers, config.Shadowed) {
		if s.Name == name && s.Problem == nil && expandsTo(m, s, given) {
			return s.StartedAs(given.Words()), config, nil // [servers] must judge what runs
		}
	}
	if given.URL == "-" {
		err := errors.New("its entry, which holds its URL, was not found")
		return claude.Server{}, config, show.Hint(err, `give the URL in place of "-"`)
	}
	given.URL = claude.WithoutBlankedSecrets(m.Env, given.URL)
	return claude.Server{Name: name, Source: claude.Dynamic, Launch: given}, config, nil
}

// expandsTo reports whether the client would pass on the entry s as the launch given.
func expandsTo(m *machine.Machine, s claude.Server, given claude.Launch) bool {
	expanded, _ := s.Expand(m)
	if given.Transport != s.Launch.Transport {
		return false
	}
	if given.Transport != mcp.Stdio {
		words := s.RelayWords(nil)
		// An entry that was wrapped by hand may have its whole URL there, variables and all.
		spellings := []string{words[len(words)-1], expanded.URL, s.ExpandArgument(m, s.Launch.URL)}
		return slices.Contains(spellings, given.URL)
	}
	got := given.Words()
	want := expanded.Words()
	written := s.Launch.Words()
	if len(got) != len(want) {
		return false
	}
	for i := range got {
		if got[i] != want[i] && !mayFill(m, s, written[i], got[i]) {
			return false
		}
	}
	return true
}

// mayFill reports whether the client may have filled in word to give got. The relay does not know the value that the
// client has for a variable which the entry or the project sets anew, or which the client has kept from it.
func mayFill(m *machine.Machine, s claude.Server, word, got string) bool {
	const unknown = "\x00"
	marked := claude.ReplaceVariables(word, func(v claude.Variable) string {
		if value, isSet := m.Env.Lookup(v.Name); isSet && !s.SetsAnew(v.Name) {
			return value
		}
		return unknown
	})
	pattern := strings.ReplaceAll(regexp.QuoteMeta(marked), unknown, ".*")
	fits, _ := regexp.MatchString("(?s)^"+pattern+"$", got) // a word that is not UTF-8 fits nothing
	return fits
}
