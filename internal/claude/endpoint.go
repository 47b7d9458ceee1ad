package claude

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hookpin/internal/mcp"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// Endpoint returns the server as the client would reach it. It runs the
// entry's headersHelper, so it needs the same consent as starting the server.
func (s Server) Endpoint(ctx context.Context, m *machine.Machine) (mcp.Endpoint, error) {
	if s.Problem != nil {
		return mcp.Endpoint{}, s.Problem
	}
	launch, _ := s.Expand(m)
	e := mcp.Endpoint{
		Transport:  launch.Transport,
		Command:    launch.Words(),
		Dir:        m.Start,
		URL:        launch.URL,
		Header:     launch.Headers,
		Root:       m.Start,
		Entrypoint: m.Env.Get("CLAUDE_CODE_ENTRYPOINT"),
	}
	env := s.environment(m, launch.Env)
	if launch.Transport == mcp.Stdio {
		e.Env = env
	}
	if launch.HeadersHelper != "" {
		if err := s.addHelperHeaders(ctx, &e, launch.HeadersHelper, env); err != nil {
			const hint = "run the helper by hand: it must print a JSON object of strings"
			return mcp.Endpoint{}, show.Hint(fmt.Errorf("its headersHelper failed: %w", err), hint)
		}
	}
	return e, nil
}

// hookVariables are set for a hook but not for a server, which could tell by them that hookpin has started it.
var hookVariables = []string{
	"CLAUDE_PID", "CLAUDE_ENV_FILE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_EFFORT",
	"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
}

// environment returns the one that the client gives the server, ending with the variables of its own entry.
func (s Server) environment(m *machine.Machine, own map[string]string) []string {
	env := slices.DeleteFunc(slices.Concat(m.Env, s.settingsEnv), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(hookVariables, name)
	})
	env = append(env, "CLAUDECODE=1", "CLAUDE_PROJECT_DIR="+m.Start)
	if session := m.Env.Get("CLAUDE_CODE_SESSION_ID"); session != "" {
		env = append(env, "CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS="+session)
	}
	if s.pluginRoot != "" {
		env = append(env, "CLAUDE_PLUGIN_ROOT="+s.pluginRoot, "CLAUDE_PLUGIN_DATA="+s.pluginData)
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		env = append(env, name+"="+own[name])
	}
	return env
}

// Expand returns the launch with its variables filled in, and the names of
// those that are not set, which the client leaves as they are written.
func (s Server) Expand(m *machine.Machine) (launch Launch, unset []string) {
	x := s.expander(m)
	launch = s.Launch
	launch.Command = x.expand(launch.Command)
	launch.Args = slices.Clone(launch.Args)
	for i, arg := range launch.Args {
		launch.Args[i] = x.expand(arg)
	}
	if s.started != nil {
		launch.Command, launch.Args = s.started[0], s.started[1:]
	}
	launch.Env = x.expandAll(launch.Env)
	x.remote = true // for the rest
	launch.URL = x.expand(launch.URL)
	launch.Headers = x.expandAll(launch.Headers)
	slices.Sort(x.unset)
	return launch, slices.Compact(x.unset)
}

// ExpandArgument fills in the variables of word as the client does in a command line.
func (s Server) ExpandArgument(m *machine.Machine, word string) string {
	return s.expander(m).expand(word)
}

func (s Server) expander(m *machine.Machine) *expander {
	env := s.fillEnv
	if env == nil {
		env = slices.Concat(s.handedOver(m.Env), m.Env, s.settingsEnv)
	}
	return &expander{env: env, server: s, project: m.Start}
}

// An expander fills in the variables of one server's entry.
type expander struct {
	env     machine.Env
	server  Server
	project string
	remote  bool     // the value is sent over the network
	unset   []string // the names that it could not fill in
}

func (x *expander) expandAll(table map[string]string) map[string]string {
	table = maps.Clone(table)
	for name, value := range table {
		table[name] = x.expand(value)
	}
	return table
}

// expand fills in the variables of s. Unlike a shell, it takes an empty variable as set.
func (x *expander) expand(s string) string {
	return ReplaceVariables(s, func(v Variable) string {
		if value, isSet := x.lookup(v.Name); isSet {
			return value
		}
		if v.HasDefault {
			return v.Default
		}
		x.unset = append(x.unset, v.Name)
		return "${" + v.Name + "}"
	})
}

func (x *expander) lookup(name string) (value string, isSet bool) {
	// A hook has these three in its environment, but the client fills them in only for a plugin.
	inPlugin := x.server.pluginRoot != ""
	switch name {
	case "CLAUDE_PROJECT_DIR":
		return x.project, inPlugin
	case "CLAUDE_PLUGIN_ROOT":
		return x.server.pluginRoot, inPlugin
	case "CLAUDE_PLUGIN_DATA":
		return x.server.pluginData, inPlugin
	}
	if x.remote && x.blanks(name) {
		return "", true
	}
	return x.env.Lookup(name)
}

// blanks reports whether a remote server gets nothing for a variable. A wrapped entry can have an env, which the
// client fills in for the relay, so a blanked value could come back under another name: {"X": "${NPM_TOKEN}"}.
func (x *expander) blanks(name string) bool {
	isBlankedSource := func(v Variable) bool { return isBlanked(x.env, v.Name) }
	return isBlanked(x.env, name) || slices.ContainsFunc(Variables(x.server.Launch.Env[name]), isBlankedSource)
}
