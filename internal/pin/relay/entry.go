package relay

import (
	"errors"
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
		if s.Name == name && s.Problem == nil && gives(m, s, given) {
			return s, config, nil
		}
	}
	if given.URL == "-" {
		return claude.Server{}, config, show.Hint(errors.New("its entry, which holds its URL, was not found"), `give the URL in place of "-"`)
	}
	return claude.Server{Name: name, Source: claude.Dynamic, Launch: given}, config, nil
}

func gives(m *machine.Machine, s claude.Server, given claude.Launch) bool {
	expanded, _ := s.Expand(m)
	if given.Transport != s.Launch.Transport {
		return false
	}
	if given.Transport != mcp.Stdio {
		words := s.RelayWords(nil)
		return given.URL == words[len(words)-1] || given.URL == expanded.URL
	}
	got, want, written := given.Words(), expanded.Words(), s.Launch.Words()
	if len(got) != len(want) {
		return false
	}
	for i := range got {
		if got[i] != want[i] && !overridden(written[i], s.Launch.Env) {
			return false
		}
	}
	return true
}

// overridden reports whether word uses a variable that its entry also sets. The
// client filled in its own value, which the relay's environment no longer has.
func overridden(word string, env map[string]string) bool {
	for name := range env {
		if strings.Contains(word, "${"+name+"}") || strings.Contains(word, "${"+name+":-") {
			return true
		}
	}
	return false
}
