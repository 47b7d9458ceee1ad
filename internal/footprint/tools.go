package footprint

import (
	"slices"
	"strings"

	"hookpin/internal/parse/shell"
)

// A tool says how the arguments of one of the client's tools are read.
type tool struct {
	name      string
	otherName string // that it has in other versions of the client
	role      Role

	fileIsOptional bool

	paths  pathSource
	file   string       // for inOneArgument, that argument
	access shell.Access // how it touches those paths
	change shell.Change // and how it changes them, if it writes

	script string // the argument that holds a shell script
	socket string // an argument that may stand in place of the script, and is sent over the network
	url    string // the argument that holds the URL which it fetches
	place  string // the argument that is "remote" if it works on another machine
	sends  bool   // its arguments leave this machine, or may
	opaque bool   // it runs commands in a language that hookpin cannot read
}

// A pathSource says where a tool's input names files.
type pathSource uint8

const (
	inOneArgument pathSource = iota + 1
	inGlobPattern
	inGrepSearch
	inScript
	inNamedArguments // in any argument that is named like a path
)

// A Role is what a tool is for, where that is as simple as one word.
type Role uint8

// The roles. Most tools have neither.
const (
	Viewer Role = iota + 1 // it only shows files, or their names
	Editor                 // it only changes the text of one file
)

const powerShell = "PowerShell"

// IsPowerShell reports whether the tool of this name is the one that takes the place of Bash on Windows.
func IsPowerShell(name string) bool { return name == powerShell }

const readWrite = shell.Read | shell.Write

// tools are Claude Code's own. One that is neither here nor harmless is read as an MCP tool is,
// so that the client's next tool is covered on its first day.
var tools = []tool{
	{name: "Read", role: Viewer, paths: inOneArgument, file: "file_path", access: shell.Read},
	{name: "Glob", role: Viewer, paths: inGlobPattern},
	{name: "Grep", role: Viewer, paths: inGrepSearch},
	{name: "Write", role: Editor, paths: inOneArgument, file: "file_path", access: shell.Write, change: shell.Replaces},
	// An edit reads too, because its result shows the lines around the change.
	{name: "Edit", role: Editor, paths: inOneArgument, file: "file_path", access: readWrite},
	{name: "MultiEdit", role: Editor, paths: inOneArgument, file: "file_path", access: readWrite},
	{name: "NotebookEdit", paths: inOneArgument, file: "notebook_path", access: shell.Write},
	{name: "LSP", paths: inOneArgument, file: "filePath", access: shell.Read},
	{name: "Workflow", paths: inOneArgument, file: "scriptPath", fileIsOptional: true, access: shell.Read},

	{name: "Bash", paths: inScript, script: "command"},
	{name: "Monitor", paths: inScript, script: "command", socket: "ws"},
	{name: powerShell, paths: inScript, script: "command"},
	{name: "REPL", opaque: true},

	{name: "Agent", otherName: "Task", place: "isolation"},
	{name: "Task", otherName: "Agent", place: "isolation"},

	{name: "WebSearch"},
	{name: "WebFetch", paths: inNamedArguments, access: shell.Read, url: "url"},
	{name: "ReadMcpResourceTool", paths: inNamedArguments, access: shell.Read, sends: true},
	{name: "ReadMcpResourceDirTool", paths: inNamedArguments, access: shell.Read, sends: true},
	{name: "SendUserFile", paths: inNamedArguments, access: shell.Read, sends: true},
	{name: "SendUserMessage", paths: inNamedArguments, access: shell.Read, sends: true},
	{name: "SendFile", paths: inNamedArguments, access: shell.Read, sends: true},
	{name: "Projects", paths: inNamedArguments, access: shell.Read, sends: true},
	{name: "Artifact", paths: inNamedArguments, access: shell.Read, sends: true},
}

// harmlessTools touch no file of their own accord, and what they are told stays in the session.
var harmlessTools = []string{
	"ToolSearch", "Skill", "SlashCommand", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "TodoWrite",
	"TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop", "BashOutput", "KillShell",
	"ListAgents", "ReportFindings", "StructuredOutput", "EnterWorktree", "ExitWorktree", "TeamCreate", "TeamDelete",
	"CronList", "CronDelete", "ScheduleWakeup", "ListMcpResourcesTool", "WaitForMcpServers",
}

// copilotTools are those of GitHub Copilot CLI that differ from Claude Code's, under the names that it gives a hook.
// Arguments are pairs of its name and Claude Code's. Patches, and searches in several paths, are in package copilot.
var copilotTools = []struct{ names, tool, arguments string }{
	{"Read", "Read", "path=file_path"},
	{"Write", "Write", "path=file_path file_text=content"},
	{"Edit", "Edit", "path=file_path old_str=old_string new_str=new_string file_text=content"},
	{"Agent", "Agent", "agent_type=subagent_type"},
	{"skill", "Skill", ""},
	{"read_bash list_bash read_powershell list_powershell", "BashOutput", ""},
	{"stop_bash stop_powershell", "KillShell", ""},
	{"read_agent", "TaskOutput", ""},
	{"list_agents", "ListAgents", ""},
	{"exit_plan_mode", "ExitPlanMode", ""},
}

// FromCopilot returns Claude Code's name for a tool of Copilot's, and its names for the arguments that differ.
func FromCopilot(name string) (tool string, arguments map[string]string) {
	for _, t := range copilotTools {
		if !slices.Contains(strings.Fields(t.names), name) {
			continue
		}
		arguments = map[string]string{}
		for pair := range strings.FieldsSeq(t.arguments) {
			from, to, _ := strings.Cut(pair, "=")
			arguments[from] = to
		}
		return t.tool, arguments
	}
	return name, nil
}

// IsMCP reports whether the tool of this name is an MCP server's.
func IsMCP(name string) bool { return strings.HasPrefix(name, "mcp__") }

func toolNamed(name string) tool {
	for _, t := range tools {
		if t.name == name {
			return t
		}
	}
	if slices.Contains(harmlessTools, name) {
		return tool{name: name}
	}
	return tool{name: name, paths: inNamedArguments, access: accessByName(name), sends: true}
}

// OtherName returns the name that a tool has in other versions of the client, if it has one.
func OtherName(name string) string {
	for _, t := range tools {
		if t.name == name {
			return t.otherName
		}
	}
	return ""
}

// IsOpaque reports whether the tool of this name runs commands that hookpin cannot read.
func IsOpaque(name string) bool { return toolNamed(name).opaque }

// MainArgument returns the argument that a call of this tool cannot do without, if rules read one.
func MainArgument(name string) string {
	t := toolNamed(name)
	switch {
	case t.file != "":
		return t.file
	case t.socket != "":
		return "" // the script or the socket will do
	case t.script != "":
		return t.script
	}
	return t.url
}

// PathArgument returns the one argument in which a tool takes a path, if it has one, and whether it must be given.
func PathArgument(name string) (argument string, required bool) {
	t := toolNamed(name)
	if t.paths == inGlobPattern || t.paths == inGrepSearch {
		return "path", false
	}
	return t.file, t.file != "" && !t.fileIsOptional
}

// Role returns what the call's tool is for.
func (f *Footprint) Role() Role { return f.tool.role }

// IsOtherSender reports whether the call is of a tool that may send its arguments away, and is
// none of those that rules name for that: an MCP tool, a shell, WebFetch or WebSearch.
func (f *Footprint) IsOtherSender() bool {
	if f.tool.place != "" {
		return f.argument(f.tool.place).Str == "remote"
	}
	return f.tool.sends && !f.isMCP()
}

// IsShell reports whether the call's tool runs shell scripts.
func (f *Footprint) IsShell() bool { return f.tool.script != "" }

func (f *Footprint) isMCP() bool { return IsMCP(f.call.Tool) }
