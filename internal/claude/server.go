package claude

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/show"
)

// A Launch is how a server is reached, as its entry spells it: variables are
// not expanded. Env and Headers may hold secrets.
type Launch struct {
	Transport string // mcp.Stdio, mcp.HTTP or mcp.SSE

	Command string
	Args    []string
	Env     map[string]string

	URL           string
	Headers       map[string]string
	HeadersHelper string // a shell command
}

// Words returns the command and its arguments, or nil for a remote server.
func (l Launch) Words() []string {
	if l.Command == "" {
		return nil
	}
	return append([]string{l.Command}, l.Args...)
}

// A Server is one entry of Claude Code's MCP configuration.
type Server struct {
	Name   string // "plugin:PLUGIN:NAME" for a plugin's
	Source string
	File   string
	Line   int
	Path   []string // the keys that lead to the entry in File

	Launch  Launch // with the relay taken off
	Relayed bool   // the entry is in a form that Wrap writes

	// Shipped is set if the entry comes with the project: it is in a .mcp.json, or in a plugin that lies there.
	Shipped bool
	// Ignored is set if Claude Code does not load the entry, so that it gives the model nothing.
	Ignored bool
	// Approved is set if the person, or their organisation, chose this server.
	// The repository's shared settings count only once the person has trusted the folder.
	Approved bool
	// Starts is set if Claude Code starts the server without asking: it is
	// approved, or the project's settings enable it, or the session is headless.
	// Under bypassPermissions it can start others too, which no file shows.
	Starts   bool
	Disabled bool
	// Problem says why the entry cannot be started. It is nil, or of the type Problem.
	Problem error

	needsApproval bool // the client asks the person before it starts the server

	entry       gjson.Result
	via         []string // how a relayed entry runs hookpin
	settingsEnv []string // the variables that the settings give to every server
	fromProject []string // the names of those that the project's settings, shared or local, set
	fillEnv     []string // if set, what the client fills in the entry from, in place of the environment and settingsEnv
	started     []string // if set, the command line as the client has filled it in
	pluginID    string   // the plugin's NAME@MARKETPLACE, if it is a plugin's server
	pluginRoot  string   // that plugin's folder
	pluginData  string   // the folder where that plugin may keep data
}

// NeedsApproval reports whether the client asks about the server, so that disabledMcpjsonServers turns it off.
func (s Server) NeedsApproval() bool { return s.needsApproval }

// PluginID returns the name of the server's plugin in enabledPlugins, or "".
func (s Server) PluginID() string { return s.pluginID }

// OAuth is what an entry fixes for a login. Each field may be empty.
type OAuth struct {
	ClientID     string
	CallbackPort int
	Scopes       []string
	MetadataURL  string // of the authorisation server
}

// OAuth returns the entry's "oauth".
func (s Server) OAuth() OAuth {
	object := field(s.entry, "oauth")
	return OAuth{
		ClientID:     field(object, "clientId").Str,
		CallbackPort: int(field(object, "callbackPort").Int()),
		Scopes:       strings.Fields(field(object, "scopes").Str),
		MetadataURL:  field(object, "authServerMetadataUrl").Str,
	}
}

// readServers returns the entries of the object at path. Of two with one name, the last counts.
func (d *document) readServers(object gjson.Result, source string, path ...string) (servers []Server) {
	if object.Type != gjson.Null && !object.IsObject() { // a missing value is Null too
		d.fail(d.lineAt(object.Index), "mcpServers is not an object", `write it as {"NAME": {"command": …}}`)
	}
	position := map[string]int{} // in servers
	for key, entry := range members(object) {
		s := Server{
			Name:   key.Str,
			Source: source,
			File:   d.file,
			Line:   d.lineAt(key.Index),
			Path:   append(slices.Clone(path), key.Str),
			entry:  entry,

			Shipped:       source == Project,
			needsApproval: source == Project,
		}
		s.readLaunch()
		s.checkNameAndOptions()
		if i, twice := position[s.Name]; twice {
			d.warn(s.Line, fmt.Sprintf("server %q is defined twice, and the last counts", s.Name), "remove one")
			servers[i] = s
			continue
		}
		position[s.Name] = len(servers)
		servers = append(servers, s)
	}
	return servers
}

// fail records why the entry cannot be started. The first reason stays.
func (s *Server) fail(message, hint string) {
	if s.Problem == nil {
		s.Problem = Problem{File: s.File, Line: s.Line, Server: s.Name, Message: message, Hint: hint, Broken: true}
	}
}

func (s *Server) readLaunch() {
	if !s.entry.IsObject() {
		s.reject("the entry is not an object", `write it as {"command": …} or {"type": "http", "url": …}`)
		return
	}
	kind := "stdio"
	if field(s.entry, "type").Exists() {
		kind = s.readString("type")
	}
	switch kind {
	case "stdio":
		s.readCommand()
	case "http", "streamable-http":
		s.readRemote(mcp.HTTP)
	case "sse":
		s.readRemote(mcp.SSE)
	default:
		hint := `use "stdio", "http" or "sse"`
		if strings.Contains(strings.ToLower(kind), "http") {
			hint = `did you mean "http"?`
		}
		s.Launch.URL = s.readString("url")
		const maxShown = 40
		if slices.Contains(otherTransports, kind) {
			s.fail(fmt.Sprintf("type %q is not one that hookpin can list", kind), hint)
		} else {
			s.reject(fmt.Sprintf("Claude Code has no type %q", show.Clip(kind, maxShown)), hint)
		}
	}
}

func (s *Server) readCommand() {
	s.Launch = Launch{Transport: mcp.Stdio, Command: s.readString("command"), Env: s.readTable("env")}
	args := field(s.entry, "args")
	s.Launch.Args = stringsOf(args)
	switch {
	case args.Exists() && !isStringList(args):
		s.reject("args is not a list of strings", `write it as ["-y", "8080"]`)
	case s.Launch.Command == "" && field(s.entry, "url").Exists():
		s.Launch = Launch{URL: s.readString("url")}
		s.reject("it has a url but no type, which Claude Code rejects", `add "type": "http"`)
	case s.Launch.Command == "":
		s.reject("it has no command", `add "command", or "type" and "url"`)
	default:
		s.takeOffRelay()
		if s.Launch.Transport != mcp.Stdio {
			s.Launch.Env = withoutHandOver(s.Launch.Env)
		}
	}
}

func (s *Server) readRemote(transport string) {
	s.Launch = Launch{
		Transport:     transport,
		URL:           s.readString("url"),
		Headers:       s.readTable("headers"),
		HeadersHelper: s.readString("headersHelper"),
	}
	if s.Launch.URL == "" && !s.Relayed {
		s.reject("it has no url", `add "url"`)
	}
}

// readString returns a string of the entry, and rejects the entry if the value is of another type.
func (s *Server) readString(key string) string {
	value := field(s.entry, key)
	if value.Exists() && value.Type != gjson.String {
		s.reject(key+" is not a string", "put it in quotes")
	}
	return value.Str
}

// readTable is readString for an object of strings. It returns nil for an empty one.
func (s *Server) readTable(key string) (table map[string]string) {
	object := field(s.entry, key)
	if object.Exists() && !object.IsObject() {
		s.reject(key+" is not an object", `write it as {"NAME": "value"}`)
	}
	for name, value := range members(object) {
		if value.Type != gjson.String {
			s.reject(fmt.Sprintf("%s %q is not a string", key, name.Str), "put its value in quotes")
		}
		if table == nil {
			table = map[string]string{}
		}
		table[name.Str] = value.Str
	}
	return table
}
