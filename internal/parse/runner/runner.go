// Package runner reads the command line of a server that npx, uvx, docker or the like fetches as it starts.
// It finds the runner behind env, cmd /c or sh -c too, but not in a script file.
package runner

import (
	"slices"
	"strings"

	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/spelling"
)

// A Command is a command line and the first runner in it. If there is none, its Name is empty.
type Command struct {
	Runner
	Name string // such as "npx" or "uv tool run"
	// Specs name what it fetches: the values of its package options, or else its first operand.
	Specs []string
	// Override is the first of its options that takes the place of a cut-off, if there is one.
	Override string

	line      []string
	script    int      // the index in line of the script that holds the runner, or 0
	words     []string // line, or the words of that script
	arguments int      // the index in words of the runner's first argument
	operand   int      // and of its first operand, or 0
	specs     []int    // and of each word that holds a spec
	unsure    bool     // an option of unknown kind may have been misread, and with it the specs
}

// Find reads a command line.
func Find(line []string) Command {
	words, script := throughShell(line)
	for i := range words {
		if c, found := startingAt(words, i); found {
			c.line, c.script = line, script
			c.readArguments()
			return c
		}
	}
	return Command{line: line}
}

// Words returns a command line, or the words of its script if it is "sh -c SCRIPT".
func Words(line []string) []string {
	words, _ := throughShell(line)
	return words
}

// Uses reports whether a manager is started anywhere in the line, as in "npx gateway --stdio 'uvx server'".
func (c Command) Uses(manager Manager) bool {
	words := strings.FieldsFunc(strings.Join(c.line, " "), endsWord)
	for i := range words {
		if inner, found := startingAt(words, i); found && inner.Manager == manager {
			return true
		}
	}
	return false
}

var shells = []string{"sh", "bash", "zsh", "dash", "fish", "cmd", "powershell", "pwsh", "wsl", "env"}

// throughShell takes apart the script of "sh -c SCRIPT", far enough to find a runner in it, and gives its index.
// It returns any other line as it is.
func throughShell(line []string) (words []string, script int) {
	if len(line) == 0 || !slices.Contains(shells, programName(line[0])) {
		return line, 0
	}
	for i := 1; i < len(line); i++ {
		if _, isRunner := startingAt(line, i); isRunner {
			break // also in "cmd /c C:\Program Files\nodejs\npx.cmd", where the space makes no script
		}
		if isScriptOption(line[i-1]) && strings.ContainsFunc(line[i], endsWord) {
			return strings.FieldsFunc(line[i], endsWord), i
		}
	}
	return line, 0
}

func isScriptOption(word string) bool {
	return slices.Contains([]string{"-c", "-lc", "-ic", "-ec", "-lic", "-ilc", "/c", "-command"}, strings.ToLower(word))
}

func endsWord(r rune) bool { return strings.ContainsRune(" \t\n\"';", r) }

// programName also drops ".ps1", which npm's programs have for PowerShell.
func programName(word string) string { return strings.TrimSuffix(shell.ProgramName(word), ".ps1") }

// startingAt returns the runner whose program is words[i].
func startingAt(words []string, i int) (Command, bool) {
	program := programName(words[i])
	for _, r := range runners {
		for _, name := range r.commands {
			first, subcommands, _ := strings.Cut(name, " ")
			if first != program {
				continue
			}
			c := Command{Runner: r, Name: name, words: words, arguments: i + 1}
			if c.readSubcommands(strings.Fields(subcommands)) {
				return c, true
			}
		}
	}
	return Command{}, false
}

// readSubcommands reports whether they follow the program. Options may stand between, as in "uv -q tool run".
func (c *Command) readSubcommands(subcommands []string) bool {
	for _, subcommand := range subcommands {
		at := c.readOptions(c.arguments)
		if at == len(c.words) || c.words[at] != subcommand {
			return false
		}
		c.arguments = at + 1
	}
	return true
}

// offlineOptions keep a runner from fetching anything.
var offlineOptions = []string{"--no-install", "--no", "--offline"}

func (c *Command) readArguments() {
	at := c.readOptions(c.arguments)
	if at < len(c.words) {
		c.operand = at
		if c.Specs == nil {
			c.Specs, c.specs = []string{c.words[at]}, []int{at}
		}
	}
	isOffline := func(word string) bool { return slices.Contains(offlineOptions, word) }
	if slices.ContainsFunc(c.words[c.arguments:at], isOffline) {
		c.Specs, c.specs = nil, nil
	}
}

// readOptions reads from words[i] on, and returns the index of the first word that is no option or its value.
func (c *Command) readOptions(i int) int {
	for ; i < len(c.words) && strings.HasPrefix(c.words[i], "-"); i++ {
		option, value, hasValue := strings.Cut(c.words[i], "=")
		switch {
		case hasValue, option == "--", strings.HasPrefix(option, "--no-"), slices.Contains(c.switches, option):
		case i+1 < len(c.words) && c.takesValue(option):
			i++
			value = c.words[i]
		default:
			c.unsure = true
		}
		if slices.Contains(c.packageOptions, option) && value != "" {
			c.Specs = append(c.Specs, value)
			c.specs = append(c.specs, i)
		}
		if c.Override == "" && slices.Contains(c.overrideOptions, option) {
			c.Override = option
		}
	}
	return i
}

func (r Runner) takesValue(option string) bool {
	if r.mostTakeAValue {
		return len(option) == len("-p") || strings.HasPrefix(option, "--") // in -p8080 the value is attached
	}
	return slices.Contains(r.packageOptions, option) || slices.Contains(r.valueOptions, option)
}

// IsLocal reports whether a spec is a path on this machine.
func IsLocal(spec string) bool {
	hasDrive := spec != "" && spelling.HasPrefix(spec[1:], `:\`, ":/")
	return hasDrive || spelling.HasPrefix(spec, ".", "/", "~", "file:", `\`)
}

// PackageName returns the name in a spec of npm or Python, or "" if the spec is no registry's package.
func PackageName(spec string) string {
	unscoped := spec
	if strings.HasPrefix(spec, "@") {
		_, unscoped, _ = strings.Cut(spec, "/")
	}
	isArchive := spelling.HasSuffix(spec, ".tgz", ".tar.gz", ".whl", ".zip")
	if unscoped == "" || strings.ContainsAny(unscoped, `:/\$`) || IsLocal(spec) || isArchive {
		return ""
	}
	if end := strings.IndexAny(unscoped, "@=<>~![; "); end >= 0 {
		return strings.TrimSuffix(spec, unscoped[end:])
	}
	return spec
}
