// Package footprint says what a tool call touches: files, commands, hosts and
// recipients. It judges nothing; that is for the policy package.
//
// What it knows of tools is the table in tools.go. A tool that is not there,
// such as an MCP server's, is read by the names of its arguments, with the
// tables in names.go. Scripts go to the shell package. A new tool, or another
// spelling of one, is added here and nowhere else.
//
// It looks at the disk only through an fspath.Space, and runs nothing.
package footprint

import (
	"iter"
	"sync"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
)

// NotKnown starts the problem of a verdict on a value that only the running script will know.
// "hookpin allow" recognises such a verdict by it.
const NotKnown = "is not known until it runs"

// A Call is one use of a tool.
type Call struct {
	Tool  string
	Input gjson.Result // an object, from strictjson.Parse
	Cwd   string       // the folder that relative paths start from

	Removes bool // see policy.Call
}

// A Machine is where a call would run.
type Machine struct {
	Space *fspath.Space
	Env   []string // as NAME=value
	Start string   // the folder in which the MCP servers run
	Temp  string   // the folder that mktemp uses

	Tool func() ToolFacts // about an MCP tool; asked only if the call has a path or a command
}

// ToolFacts are what is known of an MCP tool apart from the call, whose arguments cannot be trusted to say it.
type ToolFacts struct {
	Remote   bool     // its server is on another machine
	Required []string // the arguments that its pinned schema requires
}

// A Footprint is what one call touches. Each part is worked out once, when it is first asked for.
type Footprint struct {
	call    Call
	machine Machine
	tool    tool

	nodes   iter.Seq[strictjson.Node]
	script  func() *shell.Analysis
	files   func() []File
	changes func() *changes
	losses  func() []Loss
	links   func() []Link
}

// Of returns the footprint of a call.
func Of(call Call, machine Machine) *Footprint {
	f := &Footprint{call: call, machine: machine, tool: toolNamed(call.Tool)}
	f.nodes = strictjson.WalkOften(call.Input)
	f.script = sync.OnceValue(f.findScript)
	f.files = sync.OnceValue(f.findFiles)
	f.changes = sync.OnceValue(f.findChanges)
	f.losses = sync.OnceValue(func() []Loss { return f.LossesAmong(f.Files()) })
	f.links = sync.OnceValue(f.findLinks)
	return f
}

// Nodes yields every key and value of the call's input.
func (f *Footprint) Nodes() iter.Seq[strictjson.Node] { return f.nodes }

// Script returns what the script of a shell call does. For any other call it is empty.
func (f *Footprint) Script() *shell.Analysis { return f.script() }

// Files returns every path that the call reads, writes or lists.
func (f *Footprint) Files() []File { return f.files() }

// Links returns every place on the network that the call contacts.
func (f *Footprint) Links() []Link { return f.links() }

// argument returns one of the call's top-level arguments.
func (f *Footprint) argument(name string) gjson.Result { return f.call.Input.Get(name) }
