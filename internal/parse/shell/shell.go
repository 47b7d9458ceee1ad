// Package shell reads a bash, zsh or PowerShell script, without running it, and reports the
// commands it may run, the files they touch and the hosts they contact.
//
// It follows the script's own text: variables, functions, branches, loops,
// substitutions and wrappers. What a program does with its arguments comes from
// the table in programs.txt. It does not see inside programs or script files.
// An operand that depends on something unseen is reported as unknown, and a
// script whose commands cannot be told as unreadable; neither is left out.
//
// The files fall into four groups:
//
//   - bash_*.go is the language: statements, words, variables and builtins.
//     zsh_*.go is what means something else in zsh. pwsh_*.go is PowerShell,
//     whose cmdlets are in cmdlets.txt, and batch.go is a little of cmd.
//   - program_*.go is what a program does with its arguments, whichever shell
//     starts it. It begins at runProgram, with words that are already expanded.
//     It calls back into bash_*.go for variables, for builtins, and for shell
//     text that a program runs.
//   - pattern*.go compares a reported command with an entry of a command rule.
//   - The rest is what the first two share: values that may be partly unknown,
//     the state and its branches, the disk, and the budget of work.
//
// To read it, follow one command. bash_statement.go takes the branches,
// bash_word.go turns words into values, and bash_call.go finds what is run. Then
// program_args.go gives each argument a role from the table, and program_run.go
// reports what the program touches.
package shell

import (
	"strings"

	"hookpin/internal/show"
)

// Env is what a script starts from. Paths are absolute and use slashes, as bash
// sees them. Any of the functions may be nil.
type Env struct {
	Cwd, Home, Temp string
	Start           string                           // the folder in which the session started; if empty, Cwd
	Lookup          func(name string) (string, bool) // an environment variable
	ReadDir         func(dir string) []string        // the names in a folder, or any more than MaxListing of them
	IsDir           func(path string) bool
	Dialect         Dialect
	Windows         bool
}

// Dialect is the shell that runs a script.
type Dialect uint8

// The dialects.
const (
	Bash Dialect = iota
	Zsh
	BashOrZsh // the script is read as each of the two that can parse it
	PowerShell
)

// DialectOf returns the dialect of the first of shells that is bash or zsh.
func DialectOf(shells ...string) Dialect {
	for _, name := range shells {
		switch {
		case strings.Contains(ProgramName(name), "zsh"):
			return Zsh
		case strings.Contains(ProgramName(name), "bash"):
			return Bash
		}
	}
	return BashOrZsh
}

// Analysis is everything that a script may do, on any of its branches.
type Analysis struct {
	Commands   []Command
	Files      []File
	Targets    []Target
	Revealed   []string // the Credentials that may reach the call's own output or errors
	Unreadable []string // why the lists may be incomplete

	// OnlyZsh marks a script of the dialect BashOrZsh that bash cannot parse. Zsh also
	// parses much that is no shell script, such as print(f(1)).
	OnlyZsh bool
}

// Word is one argument after expansion.
type Word struct {
	Text  string // as the script spells it, if it is not Known
	Known bool
}

// Command is one run of a program or builtin. A wrapper and the command that it
// runs are a Command each.
type Command struct {
	Program string // the base name
	Args    []Word

	// Neutral marks a command that only steers others, such as cd, true or
	// timeout. A list of allowed commands need not name it.
	Neutral bool

	// The fields below these two are filled only if one of them is set.
	Network bool // it talks to other machines
	Records bool // it stores a message in a repository, as git commit and git tag do

	Targets  []Target
	Texts    []string // the literal text it is handed: arguments, heredocs, piped text
	Vars     []string // environment variables whose values may reach it
	WholeEnv bool     // the whole environment may reach it

	// Credentials names the commands whose output may reach it and is a credential. Each
	// is a program and its subcommands, such as "gh auth token".
	Credentials []string

	path    string   // the program as the script spells it
	args    []arg    // Args, sorted into options and operands
	traits  trait    // from the program's line in the table
	altered bool     // the script changed what this name runs or loads, as by setting PATH
	cmdlet  *Command // the cmdlet or method that this program stands for; an entry may name either
	wrapper *Command // the command that runs this one
	cwd     string   // the folder that it runs in, which may have holes
	env     *Env     // for a pattern that asks what is on the disk
}

// String returns the command as one line, for a message.
func (c Command) String() string {
	if c.cmdlet != nil {
		return c.cmdlet.String()
	}
	var b strings.Builder
	b.WriteString(c.Program)
	for _, w := range c.Args {
		b.WriteByte(' ')
		needsQuotes := w.Text == "" || strings.ContainsAny(w.Text, " \t\n'\"")
		if w.Known && needsQuotes {
			b.WriteString(show.ShellWords(w.Text))
		} else {
			b.WriteString(w.Text)
		}
	}
	return b.String()
}

// Access is a set of ways to touch a file.
type Access uint8

// The ways to touch a file.
const (
	Read  Access = 1 << iota // its content may be shown or sent on
	Write                    // it is created, changed or removed
	List                     // only its name and attributes are looked at
	Use                      // a process loads it for its own purposes, as ssh -i does
)

// Change is what a write does to a file.
type Change uint8

// The changes.
const (
	Edits           Change = iota // it is changed in place, appended to, or created without clobbering
	MakesFolder                   // it becomes an empty folder, as with mkdir
	Replaces                      // whatever content it had is lost
	Removes                       // it is deleted or moved away
	AddsWorktree                  // git checks out a new work tree there
	RemovesWorktree               // git removes this work tree if it is clean, which comes with the access List
)

// File is a path that a script touches.
//
// A partly known path, such as ~/.ssh/$name, is reported twice: as Unknown, and
// as a known path with a * for each unknown part.
type File struct {
	Path    string // absolute but not cleaned, since link/.. matters; if Unknown, as the script spells it
	Unknown bool
	Access  Access
	Entry   bool // the name itself is removed or replaced: a link at the end of Path is not followed
	Named   bool // a guess, such as a name in inline code: it counts only if it is a credential

	Change     Change // for a Write
	CopyTo     string // for a Read: the one local file that the content goes to, or "" if it may go anywhere else
	Repository string // for AddsWorktree: the folder in which git runs

	// Sent marks a Read of a Tree whose content goes to another machine.
	Sent bool

	// For a Write: what the script itself puts into the file, as with echo, a heredoc or sed.
	Texts       []string // literal text
	Vars        []string // environment variables whose values may be written
	WholeEnv    bool     // the whole environment may be written
	Credentials []string // as for a Command

	Tree             bool     // also everything under Path
	Partly           bool     // only some files of a Tree are taken, by a test other than Include, as with find -mtime
	Include, Exclude []string // globs on names that narrow a Tree
	SkipHidden       bool     // a Tree leaves out names that start with a dot
	ExcludeHint      string   // the option that would exclude a name, with %s for it
}

// Target is a place on the network.
type Target struct {
	URL     string // scheme://host/…, also for a bare host or host:path; if Unknown, as the script spells it
	Unknown bool
}
