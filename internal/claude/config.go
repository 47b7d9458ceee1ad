// Package claude reads Claude Code's configuration as the client does: which
// MCP servers it starts and how, and which settings and hooks are in force. It
// also spells the hook's registration and the relayed form of a server entry.
//
// One bad file or entry never hides the others. The package cannot see what
// leaves no file: the client's flags, claude.ai connectors, servers declared in
// a subagent, and managed settings that come from a server or the registry.
package claude

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/machine"
)

// Config is the MCP servers of one session.
type Config struct {
	Servers  []Server  // one for each name, sorted; disabled and broken ones too
	Shadowed []Server  // entries that another of the same name, or managed-mcp.json, displaces
	Problems []Problem // of files and of Servers alike
	Settings Settings
}

// Options are the flags of Claude Code that choose servers.
type Options struct {
	MCPConfig []string // --mcp-config: files, or JSON text
	Strict    bool     // --strict-mcp-config
}

// Load returns the servers of a session that starts in h.Start with no flags.
func Load(m *machine.Machine) Config { return LoadWith(m, Options{}) }

// LoadWith is Load for a session with flags.
func LoadWith(m *machine.Machine, options Options) Config {
	personal := readDocument(m.ClaudeJSON)
	l := loader{machine: m, config: Config{Settings: LoadSettings(m)}}
	l.findProjectEntries(personal)

	for _, value := range slices.Backward(options.MCPConfig) {
		l.addFile(openFlag(m, value), Dynamic)
	}
	if !options.Strict {
		for _, p := range l.entries {
			l.found = append(l.found, personal.readServers(field(p.value, "mcpServers"), Local, "projects", p.key, "mcpServers")...)
		}
		for _, dir := range ancestors(m.Start) {
			l.addFile(readDocument(filepath.Join(dir, ".mcp.json")), Project)
		}
		l.found = append(l.found, personal.readServers(field(personal.root, "mcpServers"), User, "mcpServers")...)
		l.config.Problems = append(l.config.Problems, personal.problems...)
		l.addPlugins()
	}
	if managed := readDocument(filepath.Join(m.ManagedDir, "managed-mcp.json")); managed.root.Exists() || managed.problems != nil {
		l.config.Shadowed, l.found = l.found, nil
		l.addFile(managed, Managed)
	}
	l.warnOfMisplaced()
	return l.finish()
}

func (l *loader) warnOfMisplaced() {
	for _, file := range l.config.Settings.All() {
		if file.Get("mcpServers").Exists() {
			l.config.Problems = append(l.config.Problems, Problem{
				File: file.Path, Message: "Claude Code does not read mcpServers from a settings file", Hint: "move them to .mcp.json",
			})
		}
	}
}

// Parse returns the servers in the content of one .mcp.json, none of them approved.
func Parse(file string, data []byte) Config {
	var l loader
	l.addFile(parseDocument(file, data), Project)
	return l.finish()
}

// LoadPersonal returns the user's servers, and the local servers of every project.
func LoadPersonal(m *machine.Machine) ([]Server, []Problem) {
	d := readDocument(m.ClaudeJSON)
	servers := d.readServers(field(d.root, "mcpServers"), User, "mcpServers")
	for key, project := range members(field(d.root, "projects")) {
		servers = append(servers, d.readServers(field(project, "mcpServers"), Local, "projects", key.Str, "mcpServers")...)
	}
	return servers, d.problems
}

// Find returns the server that a session knows by name.
func (c Config) Find(name string) (Server, bool) {
	i, ok := slices.BinarySearchFunc(c.Servers, name, func(s Server, name string) int { return strings.Compare(s.Name, name) })
	if !ok {
		return Server{}, false
	}
	return c.Servers[i], true
}

type loader struct {
	machine *machine.Machine // nil in Parse
	config  Config
	found   []Server       // the highest precedence first
	entries []projectEntry // the nearest first
}

// ancestors returns dir and the folders above it.
func ancestors(dir string) []string {
	all := []string{dir}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		all = append(all, dir)
	}
	return all
}

func openFlag(m *machine.Machine, value string) *document {
	if strings.HasPrefix(strings.TrimSpace(value), "{") {
		return parseDocument("--mcp-config", []byte(value))
	}
	if !filepath.IsAbs(value) {
		value = filepath.Join(m.Start, value)
	}
	d := readDocument(value)
	if !d.root.Exists() && d.problems == nil {
		d.fail(0, "it is missing or empty", "check the value of --mcp-config")
	}
	return d
}

// addFile adds the servers of a file in the form of .mcp.json, or in a form that is mistaken for it.
func (l *loader) addFile(d *document, source string) {
	var servers []Server
	wrapped, editor := field(d.root, "mcpServers"), field(d.root, "servers")
	switch {
	case wrapped.Exists():
		servers = d.readServers(wrapped, source, "mcpServers")
	case editor.IsObject() && !isEntry(editor):
		servers = d.readServers(editor, source, "servers")
		for i := range servers {
			servers[i].Problem, servers[i].Disabled = nil, true
			servers[i].fail(`"servers" is the form of VS Code and Visual Studio, which Claude Code rejects`, `rename it "mcpServers"`)
		}
	default:
		servers = slices.DeleteFunc(d.readServers(d.root, source), func(s Server) bool { return !isEntry(s.entry) })
		if len(servers) > 0 && source != Plugin {
			d.warn(1, `servers without "mcpServers" around them are a plugin's form, which Claude Code may not load here`, `enclose them in {"mcpServers": …}`)
		}
	}
	l.found = append(l.found, servers...)
	l.config.Problems = append(l.config.Problems, d.problems...)
}

func isEntry(value gjson.Result) bool {
	return field(value, "command").Type == gjson.String || field(value, "url").Type == gjson.String
}

// finish applies approval and precedence.
func (l *loader) finish() Config {
	if l.machine != nil {
		l.approve()
	}
	// A project server that was turned down, or that the client rejects, gives way to the next of its name.
	givesWay := func(s Server) bool { return s.Problem != nil || s.Disabled }
	c := l.config
	winner := map[string]int{}
	for _, s := range l.found {
		i, taken := winner[s.Name]
		switch {
		case !taken:
			winner[s.Name] = len(c.Servers)
			c.Servers = append(c.Servers, s)
		case givesWay(c.Servers[i]) && !givesWay(s):
			c.Shadowed = append(c.Shadowed, c.Servers[i])
			c.Servers[i] = s
		default:
			c.Shadowed = append(c.Shadowed, s)
		}
		if problem, ok := errors.AsType[Problem](s.Problem); ok {
			c.Problems = append(c.Problems, problem)
		}
	}
	slices.SortFunc(c.Servers, func(a, b Server) int { return strings.Compare(a.Name, b.Name) })
	return c
}
