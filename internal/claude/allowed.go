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
	namesRelay := func(entry gjson.Result) bool { return namesCommand(entry, server.Launch, expanded) }
	for _, f := range s.Files {
		if slices.ContainsFunc(f.Get("deniedMcpServers").Array(), namesRelay) {
			return f.Path
		}
	}
	allowed, file := s.allowedServers()
	if slices.ContainsFunc(allowed, namesRelay) {
		return ""
	}
	// A name admits a stdio server only if the list names no command at all.
	hasCommand := func(entry gjson.Result) bool { return field(entry, "serverCommand").Exists() }
	namesServer := func(entry gjson.Result) bool { return field(entry, "serverName").Str == server.Name }
	if slices.ContainsFunc(allowed, namesServer) && !slices.ContainsFunc(allowed, hasCommand) {
		return ""
	}
	return file
}

// allowedServers joins the allowedMcpServers that count. It also returns the last file that has such a list, or "".
func (s Settings) allowedServers() (entries []gjson.Result, file string) {
	only, setIn := s.Get("allowManagedMcpServersOnly")
	managedOnly := only.Bool() && setIn.Source == Managed
	for _, f := range s.Files {
		if managedOnly && f.Source != Managed {
			continue
		}
		if list := f.Get("allowedMcpServers"); list.IsArray() {
			entries = append(entries, list.Array()...)
			file = f.Path
		}
	}
	return entries, file
}

// Denies returns the settings file whose deniedMcpServers names the server's
// own command or URL, or "". The relay would hide both from that list.
func (s Settings) Denies(m *machine.Machine, server Server) (file string) {
	expanded, _ := server.Expand(m)
	for _, f := range s.Files {
		for _, entry := range f.Get("deniedMcpServers").Array() {
			if namesCommand(entry, server.Launch, expanded) || namesURL(entry, expanded.URL) {
				return f.Path
			}
		}
	}
	return ""
}

// namesCommand reports whether an entry of an allow or deny list names a command, as it is written or expanded.
func namesCommand(entry gjson.Result, written, expanded Launch) bool {
	command := stringsOf(field(entry, "serverCommand"))
	if command == nil {
		return false
	}
	return slices.Equal(command, written.Words()) || slices.Equal(command, expanded.Words())
}

// namesURL reports whether an entry of an allow or deny list covers a URL. A pattern with no path covers every path.
func namesURL(entry gjson.Result, url string) bool {
	pattern, err := glob.Compile(strings.ToLower(field(entry, "serverUrl").Str) + "{,/*}")
	return url != "" && err == nil && pattern.Match(strings.ToLower(url))
}
