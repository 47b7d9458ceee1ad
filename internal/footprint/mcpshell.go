package footprint

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
)

// These tables tell an MCP tool that runs shell commands, by the words in its name, its server's and its arguments'.
var (
	runWords = []string{
		"run", "exec", "execute", "start", "spawn", "launch", "command", "commands", "cmd", "send", "eval",
	}
	shellWords = []string{
		"shell", "bash", "sh", "zsh", "pwsh", "powershell", "terminal", "process", "commander", "tmux", "iterm",
	}
	// With one of these, the commands run somewhere else.
	elsewhereWords = []string{"ssh", "remote", "pod", "pods", "kubectl", "container", "docker"}

	commandArguments = []string{"command", "commands", "cmd", "commandline", "shellcommand", "cmdline"}
	// These hold a script only if the tool is plainly a shell's, as run_bash or a terminal's exec is.
	scriptArguments  = []string{"script", "code", "input", "text", "keys"}
	operandArguments = []string{"args", "arguments", "argv"}
	folderArguments  = []string{"cwd", "workdir", "workingdir", "workingdirectory", "directory", "dir"}
)

// A ShellCall is the Bash or PowerShell call that a call of an MCP server's shell tool amounts to.
type ShellCall struct {
	Call
	// Doubtful is set if the text may be a command of another language, such as Redis's.
	Doubtful bool
	// Elsewhere is set if it runs on another machine or in a container, where its paths are.
	Elsewhere bool
}

// AsShell returns the Bash call that does the same as this one, if its tool runs shell commands.
func (f *Footprint) AsShell() (ShellCall, bool) {
	if !f.isMCP() {
		return ShellCall{}, false
	}
	own, server := toolWords(f.call.Tool)
	// In process_text the word is a verb.
	namesShell := hasAny(own, shellWords) && own[0] != "process"
	runs, isShellServer := hasAny(own, runWords), hasAny(server, shellWords)
	if !namesShell && !runs && !isShellServer {
		return ShellCall{}, false
	}
	runsOnShellServer := runs && isShellServer
	script, cwd := f.shellArguments(namesShell || runsOnShellServer)
	if script.command == "" && script.other == "" {
		return ShellCall{}, false
	}
	tool := f.machine.Tool()
	namesElsewhere := hasAny(own, elsewhereWords) || hasAny(server, elsewhereWords)
	input := `{"command":` + strictjson.Quote(strings.TrimSpace(script.command+"\n"+script.other)) + "}"
	surelyShell := namesShell || isShellServer
	name := "Bash"
	if spelling.Contains(strings.ToLower(f.call.Tool), "powershell", "pwsh") {
		name = powerShell
	}
	return ShellCall{
		Call: Call{Tool: name, Input: gjson.Parse(input), Cwd: cwd},
		// What is typed into a running process may be Python or SQL.
		Doubtful:  !surelyShell || script.command == "",
		Elsewhere: namesElsewhere || tool.Remote || slices.ContainsFunc(tool.Required, namesOtherPlace),
	}, true
}

// A shellText is what a shell tool is given, in arguments that are named like a command and in others.
type shellText struct{ command, other string }

// shellArguments returns the script in a call's arguments, and the folder in which it starts.
func (f *Footprint) shellArguments(takesScripts bool) (script shellText, cwd string) {
	cwd = f.machine.Start // where the server runs
	var commands, operands []string
	for key, value := range f.call.Input.ForEach {
		name := strings.Join(wordsOf(key.Str), "")
		switch {
		case name == "commands" && value.IsArray():
			commands = append(commands, texts(value)...)
		case slices.Contains(commandArguments, name) && value.IsArray():
			commands = append(commands, show.ShellWords(texts(value)...))
		case slices.Contains(commandArguments, name):
			commands = append(commands, value.Str)
		case slices.Contains(operandArguments, name) && value.IsArray():
			operands = append(operands, show.ShellWords(texts(value)...))
		case slices.Contains(operandArguments, name):
			operands = append(operands, value.Str)
		case slices.Contains(scriptArguments, name) && takesScripts:
			script.other += value.Str + "\n"
		case slices.Contains(folderArguments, name) && value.Str != "":
			cwd = f.machine.Space.Abs(value.Str, f.machine.Start)
		}
	}
	script.command = strings.Join(commands, "\n")
	if script.command != "" && len(operands) > 0 {
		script.command += " " + strings.Join(operands, " ")
	}
	script.other = strings.TrimSpace(script.other)
	return script, cwd
}

func texts(array gjson.Result) (all []string) {
	for _, element := range array.ForEach {
		if element.IsObject() {
			element = element.Get("command") // as in [{"command": "ls"}]
		}
		all = append(all, strictjson.Text(element))
	}
	return all
}
