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

// managedServersKey holds servers in managed settings.
const managedServersKey = "managedMcpServers"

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

// Load returns the servers of a session that starts in m.Start with no flags.
func Load(m *machine.Machine) Config { return LoadWith(m, Options{}) }

// LoadWith is Load for a session with flags.
func LoadWith(m *machine.Machine, options Options) Config {
	personal := readDocument(m.ClaudeJSON)
	l := loader{machine: m, config: Config{Settings: LoadSettings(m)}}
	l.projects = findProjectEntries(m, personal)

	// The sources are added from the highest precedence to the lowest.
	for _, value := range slices.Backward(options.MCPConfig) {
		l.addFile(readFlag(m, value), Dynamic)
	}
	if !options.Strict {
		l.addManagedSettings()
		for _, project := range l.projects {
			l.found = append(l.found, personal.localServers(project)...)
		}
		for _, dir := range ancestors(m.Start) {
			l.addFile(readDocument(filepath.Join(dir, ServersName)), Project)
		}
		l.found = append(l.found, personal.userServers()...)
		l.addProblems(personal.problems...)
		l.addPlugins()
	}
	// An organisation's file displaces every source but its own settings, even if it is broken.
	if managed := readDocument(filepath.Join(m.ManagedDir, ManagedServersName)); managed.exists() {
		l.config.Shadowed = slices.DeleteFunc(slices.Clone(l.found), func(s Server) bool { return s.Source == Managed })
		l.found = slices.DeleteFunc(l.found, func(s Server) bool { return s.Source != Managed })
		l.addFile(managed, Managed)
	}
	l.warnOfServersInSettings()
	l.applyApprovals()
	l.applyVariables()
	return l.applyPrecedence()
}

// Parse returns the servers in the content of one .mcp.json, none of them approved.
func Parse(file string, data []byte) Config {
	var l loader
	l.addFile(parseDocument(file, data), Project)
	return l.applyPrecedence()
}

// LoadPersonal returns the user's servers, and the local servers of every project.
func LoadPersonal(m *machine.Machine) ([]Server, []Problem) {
	personal := readDocument(m.ClaudeJSON)
	servers := personal.userServers()
	for key, value := range members(field(personal.root, "projects")) {
		servers = append(servers, personal.localServers(projectEntry{key.Str, value})...)
	}
	return servers, personal.problems
}

// userServers returns the servers that ~/.claude.json holds for every project.
func (d *document) userServers() []Server {
	return d.readServers(field(d.root, "mcpServers"), User, "mcpServers")
}

// localServers returns the servers that ~/.claude.json holds for one project.
func (d *document) localServers(project projectEntry) []Server {
	return d.readServers(field(project.value, "mcpServers"), Local, "projects", project.key, "mcpServers")
}

// Find returns the server that a session knows by name.
func (c Config) Find(name string) (Server, bool) {
	i, found := slices.BinarySearchFunc(c.Servers, Server{Name: name}, compareNames)
	if !found {
		return Server{}, false
	}
	return c.Servers[i], true
}

func compareNames(a, b Server) int { return strings.Compare(a.Name, b.Name) }

// A loader collects the servers of every source, and then chooses among them.
type loader struct {
	machine  *machine.Machine // nil in Parse
	config   Config
	found    []Server       // the highest precedence first
	projects []projectEntry // the nearest first
}

func (l *loader) addProblems(problems ...Problem) {
	l.config.Problems = append(l.config.Problems, problems...)
}

// addManagedSettings adds the servers in the organisation's settings. The client takes only remote ones from there.
func (l *loader) addManagedSettings() {
	for _, file := range slices.Backward(l.config.Settings.Files) {
		if file.Source != Managed || !file.Get(managedServersKey).Exists() {
			continue
		}
		d := readDocument(file.Path)
		for _, s := range d.readServers(field(d.root, managedServersKey), Managed, managedServersKey) {
			if s.Launch.URL != "" {
				l.found = append(l.found, s)
			}
		}
	}
}

func (l *loader) warnOfServersInSettings() {
	for _, file := range l.config.Settings.All() {
		if file.Get("mcpServers").Exists() {
			l.addProblems(Problem{
				File:    file.Path,
				Message: "Claude Code does not read mcpServers from a settings file",
				Hint:    "move them to .mcp.json",
			})
		}
	}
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

// readFlag reads a value of --mcp-config, which is JSON text or the path of a file.
func readFlag(m *machine.Machine, value string) *document {
	if strings.HasPrefix(strings.TrimSpace(value), "{") {
		return parseDocument("--mcp-config", []byte(value))
	}
	if !filepath.IsAbs(value) {
		value = filepath.Join(m.Start, value)
	}
	d := readDocument(value)
	if !d.exists() {
		d.fail(0, "it is missing or empty", "check the value of --mcp-config")
	}
	return d
}

// addFile adds the servers of a file in the form of .mcp.json, or in a form that is mistaken for it.
func (l *loader) addFile(d *document, source string) {
	var servers []Server
	standard := field(d.root, "mcpServers")
	forEditor := field(d.root, "servers")
	ignored := d.notPlainJSON
	switch {
	case standard.Exists():
		servers = d.readServers(standard, source, "mcpServers")
	case forEditor.IsObject() && !isEntry(forEditor):
		servers = d.readServers(forEditor, source, "servers")
		for i := range servers {
			s := &servers[i]
			s.Disabled = true
			s.Problem = nil // the form of the file matters more than a fault in the entry
			s.fail(`"servers" is the form of VS Code and Visual Studio, which Claude Code rejects`,
				`rename it "mcpServers"`)
		}
	default:
		servers = slices.DeleteFunc(d.readServers(d.root, source), func(s Server) bool { return !isEntry(s.entry) })
		if len(servers) > 0 && source != Plugin {
			d.warn(1, `servers without "mcpServers" around them are a plugin's form, `+
				`which Claude Code does not load here`, `enclose them in {"mcpServers": …}`)
			ignored = true
		}
	}
	for i := range servers {
		servers[i].Ignored = servers[i].Ignored || ignored
	}
	l.found = append(l.found, servers...)
	l.addProblems(d.problems...)
}

// isEntry reports whether a value looks like one server's entry.
func isEntry(value gjson.Result) bool {
	return field(value, "command").Type == gjson.String || field(value, "url").Type == gjson.String
}

// applyPrecedence returns the configuration, with one server chosen for each name.
func (l *loader) applyPrecedence() Config {
	// A server that was turned down, or that the client rejects, gives way to the next of its name.
	givesWay := func(s Server) bool { return s.Problem != nil || s.Disabled || s.Ignored }
	c := l.config
	indexByName := map[string]int{} // in c.Servers
	for _, s := range l.found {
		i, taken := indexByName[s.Name]
		switch {
		case !taken:
			indexByName[s.Name] = len(c.Servers)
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
	slices.SortFunc(c.Servers, compareNames)
	return c
}
