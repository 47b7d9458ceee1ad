package claude

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/glob"
	"hookpin/internal/store/machine"
)

// RefusesRelay returns the settings file whose allowedMcpServers or
// deniedMcpServers would stop the client from starting the server wrapped, or "".
func (s Settings) RefusesRelay(m *machine.Machine, server Server, via []string) (file string) {
	words := server.RelayWords(via)
	server.Launch = Launch{Command: words[0], Args: words[1:]}
	expanded, _ := server.Expand(m)
	isCommand := func(entry gjson.Result) bool {
		command := stringsOf(field(entry, "serverCommand"))
		return slices.Equal(command, words) || slices.Equal(command, expanded.Words())
	}
	only, by := s.Get("allowManagedMcpServersOnly")
	var allowed []gjson.Result
	for _, f := range s.Files {
		if slices.ContainsFunc(f.Get("deniedMcpServers").Array(), isCommand) {
			return f.Path
		}
		if list := f.Get("allowedMcpServers"); list.IsArray() && (f.Source == Managed || !only.Bool() || by.Source != Managed) {
			allowed, file = append(allowed, list.Array()...), f.Path
		}
	}
	// Once the list names any command, a name no longer admits a stdio server.
	byCommand := slices.ContainsFunc(allowed, func(entry gjson.Result) bool { return field(entry, "serverCommand").Exists() })
	if slices.ContainsFunc(allowed, func(entry gjson.Result) bool {
		return isCommand(entry) || !byCommand && field(entry, "serverName").Str == server.Name
	}) {
		return ""
	}
	return file
}

// Denies returns the settings file whose deniedMcpServers names the server's
// own command or URL, or "". The relay would hide both from that list.
func (s Settings) Denies(m *machine.Machine, server Server) (file string) {
	launch, _ := server.Expand(m)
	for _, f := range s.Files {
		for _, entry := range f.Get("deniedMcpServers").Array() {
			command := stringsOf(field(entry, "serverCommand"))
			if command != nil && (slices.Equal(command, launch.Words()) || slices.Equal(command, server.Launch.Words())) {
				return f.Path
			}
			// A pattern with no path covers every path.
			pattern, err := glob.Compile(strings.ToLower(field(entry, "serverUrl").Str) + "{,/*}")
			if launch.URL != "" && err == nil && pattern.Match(strings.ToLower(launch.URL)) {
				return f.Path
			}
		}
	}
	return ""
}
