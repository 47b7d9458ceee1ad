package footprint

import (
	"slices"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/environ"
	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
)

func (f *Footprint) findScript() *shell.Analysis {
	if !f.IsShell() {
		return &shell.Analysis{}
	}
	script := f.argument(f.tool.script)
	switch {
	case f.tool.socket != "" && strictjson.IsEmpty(script):
		return &shell.Analysis{}
	case script.Type != gjson.String:
		return &shell.Analysis{Unreadable: []string{"the command is not text"}}
	}
	return f.analyze(script.Str)
}

// ScriptIn reads an argument as a shell script.
func (f *Footprint) ScriptIn(n strictjson.Node) *shell.Analysis {
	if !n.IsString() {
		return &shell.Analysis{Unreadable: []string{"it is not text"}}
	}
	return f.analyze(n.Str)
}

// dialect returns the shell that runs the call's script. Claude Code takes CLAUDE_CODE_SHELL or else SHELL, if it
// is bash or zsh, and otherwise whichever it finds. An MCP server may use either.
func (f *Footprint) dialect() shell.Dialect {
	if IsPowerShell(f.call.Tool) {
		return shell.PowerShell
	}
	chosen, _ := environ.Lookup(f.machine.Env, "CLAUDE_CODE_SHELL")
	login, _ := environ.Lookup(f.machine.Env, "SHELL")
	dialect := shell.DialectOf(chosen, login)
	if dialect == shell.Zsh && !f.IsShell() {
		return shell.BashOrZsh
	}
	return dialect
}

func (f *Footprint) analyze(script string) *shell.Analysis {
	space := f.machine.Space
	env := shell.Env{
		Cwd:     space.Abs(f.call.Cwd, "/"),
		Start:   space.Abs(f.machine.Start, "/"),
		Home:    space.Abs("~", "/"),
		Temp:    space.Abs(f.machine.Temp, "/"),
		Dialect: f.dialect(),
		Windows: space.OnWindows(),
		Lookup:  func(name string) (string, bool) { return environ.Lookup(f.machine.Env, name) },
		IsDir:   func(dir string) bool { return space.Kind(space.Abs(dir, "/")) == fspath.Folder },
		ReadDir: func(dir string) []string {
			names, _ := space.ReadDir(space.Abs(dir, "/"), shell.MaxListing) // too many names tell so by their number
			return names
		},
	}
	return new(shell.Analyze(script, env))
}

// RunsNetworkCommand reports whether a command of the script talks to other machines.
func (f *Footprint) RunsNetworkCommand() bool {
	return slices.ContainsFunc(f.Script().Commands, func(cmd shell.Command) bool { return cmd.Network })
}

// Socket returns what a shell tool is given to send by itself, outside its script, and that argument's name.
func (f *Footprint) Socket() (value gjson.Result, name string) {
	if f.tool.socket == "" {
		return gjson.Result{}, ""
	}
	return f.argument(f.tool.socket), f.tool.socket
}
