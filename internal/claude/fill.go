package claude

import (
	"slices"
	"strings"

	"hookpin/internal/mcp"
	"hookpin/internal/store/machine"
)

// Servers and hooks get the variables of every settings file. In a terminal the client fills in ${NAME} from the
// same ones. A headless client does so only for a plugin: it reads the other entries before the project's settings.

// applyVariables tells each server which variables it gets, and which the client fills in.
func (l *loader) applyVariables() {
	m, settings := l.machine, l.config.Settings
	env := settings.Env(m)
	var fromProject []string
	for _, file := range settings.Files {
		if OfProject(file.Source) {
			for name := range members(file.Get("env")) {
				fromProject = append(fromProject, name.Str)
			}
		}
	}
	var early machine.Env
	if fromProject != nil && isHeadless(m.Env) {
		early = settings.envBeforeProject(m, fromProject)
	}
	for i := range l.found {
		s := &l.found[i]
		s.settingsEnv = env
		s.fromProject = fromProject
		relayFillsIn := s.Relayed && s.Launch.Transport != mcp.Stdio
		if s.Source != Plugin && !relayFillsIn {
			s.fillEnv = early
		}
	}
}

// envBeforeProject returns the client's environment before the project's settings set these names, or nil if
// that cannot be known. The hook's own has the project's values in place of those that the client started with.
func (s Settings) envBeforeProject(m *machine.Machine, names []string) machine.Env {
	client := m.Client()
	if !client.Announced {
		return nil
	}
	atStart := client.StartEnv()
	if atStart == nil {
		return nil
	}
	env := slices.DeleteFunc(slices.Clone(m.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
	for _, name := range names {
		if value, isSet := atStart.Lookup(name); isSet {
			env = append(env, name+"="+value)
		}
	}
	return append(env, s.From(User, Managed).Env(m)...)
}

// SetsAnew reports whether the server's own environment may hold another
// value for a variable than the one with which the client filled in its entry.
func (s Server) SetsAnew(name string) bool {
	_, inEntry := s.Launch.Env[name]
	return inEntry || slices.Contains(s.fromProject, name)
}

// StartedAs returns the server with the command line that the client has made of its entry, which Expand then gives.
func (s Server) StartedAs(words []string) Server {
	s.started = words
	return s
}
