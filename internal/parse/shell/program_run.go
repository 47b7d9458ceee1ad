package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
	"hookpin/internal/show"
)

// runProgram follows a program or a builtin, whose name is argv[0].
func (a *analyzer) runProgram(argv []value) {
	s, c := a.identify(argv)
	r := invocation{analyzer: a, spec: s, cmd: c, argv: argv}
	r.followInItsFolder()

	if strings.Contains(argv[0].text, "/") {
		a.touch(argv[0], File{Access: Use})
		a.runIfWrittenHere(argv[0], func(script value) {
			if strings.HasSuffix(argv[0].text, ".ps1") {
				a.runPowerShell(script, argv[1:])
				return
			}
			firstLine, _, _ := strings.Cut(script.text, "\n")
			isZsh := strings.HasPrefix(firstLine, "#!") && strings.Contains(firstLine, "zsh")
			a.runInShell(startup{zsh: isZsh}, script, argv)
		})
	} else {
		a.builtin(argv)
	}

	a.lastWasTest = s.traits.has(traitTest)
	// A program that only steers, or whose output the table knows, makes no folder unseen.
	if !s.traits.has(traitNeutral) && s.prints == "" {
		a.programRan = true
	}
}

// ProgramName returns the name under which a program is looked up: its base name,
// in lower case and without .exe, .cmd or .bat. macOS and Windows run git for GIT or git.exe.
func ProgramName(spelled string) string {
	name := strings.ToLower(spelled[strings.LastIndexAny(spelled, `/\`)+1:])
	if spelling.HasSuffix(name, ".exe", ".cmd", ".bat") {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// identify returns the table's line for argv, and argv as a command.
func (a *analyzer) identify(argv []value) (*spec, *Command) {
	name := argv[0].text
	if strings.Contains(name, "/") {
		name = a.absolute(name) // it may be a link that the script made
	}
	name = ProgramName(name)
	if i := strings.IndexByte(name, '@'); i > 0 && a.wrapper != nil { // npx prettier@3
		name = name[:i]
	}
	if strings.Contains(name, hole) {
		const maxShown = 80
		a.unreadable("the program " + show.Clip(argv[0].word().Text, maxShown) + " is computed when the script runs")
		name = starForHoles(name)
	}
	s, args := a.sortArgs(a.specOf(name), argv[1:])
	if a.backslashes {
		a.takeBackslashes(args)
	}
	c := a.newCommand(argv, s.traits)
	c.Program = cmp.Or(s.program, name)
	c.args = args
	for _, name := range s.variables {
		a.appendVariable(c, name)
	}
	return s, c
}

// appendVariable gives c a last operand NAME=value, if the script has exported that variable.
// So an entry can tell `RAILS_ENV=test rails db:reset` from the reset of a real database.
func (a *analyzer) appendVariable(c *Command, name string) {
	b := a.pick(name)
	if b == nil || !b.exported || b.first().text == "" {
		return
	}
	v := literal(name + "=" + b.first().text)
	c.args = append(c.args, arg{value: v, role: roleText, kind: kindOperand, index: len(c.Args)})
	c.Args = append(c.Args, v.word())
}

func (a *analyzer) newCommand(argv []value, traits trait) *Command {
	spelled := argv[0].text
	words := make([]Word, len(argv)-1)
	for i, v := range argv[1:] {
		words[i] = v.word()
	}
	return &Command{
		Program: spelled,
		Args:    words,
		Neutral: traits.has(traitNeutral) && isInstalled(spelled) && !a.altered,
		path:    spelled,
		traits:  traits,
		altered: a.altered,
		wrapper: a.wrapper,
	}
}

var systemFolders = []string{"/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"}

// isInstalled reports whether a program is found on PATH or in the system's own folders.
func isInstalled(spelled string) bool {
	dir, _ := path.Split(spelled)
	return dir == "" || slices.Contains(systemFolders, dir)
}

// invocation is one run of a program, being followed.
type invocation struct {
	*analyzer
	spec *spec
	cmd  *Command
	argv []value

	filter       File   // how options narrow a folder that is read whole
	base         string // the folder that operands are relative to, after tar's -C
	sources      []arg  // what it copies, if it has a destination
	destinations []value
	reads        []File  // the operands that it reads, until followContent reports them
	sedDoesMore  bool    // its sed script may write a file or run a command
	filesRead    *origin // what is in the files that it reads
	foldersRead  *origin // the trees among those
	sedInserts   *origin // the text that its sed script adds
	paths        int     // how many arguments were paths, not counting those that an option reads
	runsOthers   bool    // it runs other commands, which print for it
}

func (r *invocation) has(t trait) bool { return r.spec.traits.has(t) }

func (r *invocation) hasOption(name string) bool {
	return slices.ContainsFunc(r.cmd.args, func(x arg) bool {
		return x.kind == kindOption && !x.isOff && slices.Contains(x.names, name)
	})
}

// withRole returns the arguments that have one of roles.
func (r *invocation) withRole(roles ...role) []value {
	var values []value
	for _, x := range r.cmd.args {
		if slices.Contains(roles, x.role) {
			values = append(values, x.value)
		}
	}
	return values
}

func (r *invocation) operands() []value {
	var values []value
	for _, x := range r.cmd.args {
		if x.mayBeOperand() {
			values = append(values, x.value)
		}
	}
	return values
}

// wordBefore returns the word before the one that x came from. Before the first
// argument stands the program. An arg's index does not count the program, and argv does.
func (r *invocation) wordBefore(x arg) string { return r.argv[x.index].text }

// wordOf returns the whole word that x came from.
func (r *invocation) wordOf(x arg) string { return r.argv[min(x.index+1, len(r.argv)-1)].text }

// wordsAfter returns the words after the one that x came from.
func (r *invocation) wordsAfter(x arg) []value { return r.argv[min(x.index+2, len(r.argv)):] }

// wordsFrom returns the command that starts at x. Of a word such as --exec=cmd, it has only the value.
func (r *invocation) wordsFrom(x arg) []value { return append([]value{x.value}, r.wordsAfter(x)...) }

// followInItsFolder follows the program in the folder that an option such as git -C names.
func (r *invocation) followInItsFolder() {
	dirs := r.withRole(roleCd)
	if len(dirs) == 0 {
		r.follow()
		return
	}
	r.subshell(func() {
		const logical = false
		for _, dir := range dirs {
			r.enter(r.expandHome(dir), logical)
		}
		r.follow()
	})
}

// follow reports the program and what it touches, then what it runs and prints.
func (r *invocation) follow() {
	r.cmd.Network = r.has(traitNetwork)
	r.cmd.altered = r.altered
	r.cmd.cwd, r.cmd.env = r.cwd(), &r.env
	r.filter = r.folderFilter()
	r.destinations = r.withRole(roleDest, roleInto)
	if len(r.destinations) > 0 || r.spec.operandRole(0) == roleLink {
		r.sources = r.copySources()
	}

	for _, x := range r.cmd.args {
		x.value = r.asProgramSeesIt(x)
		r.followArgument(x)
	}
	r.followCopies()
	r.followSed(joinValues(r.withRole(roleSed), "\n"))
	if r.defaultsToWorkingFolder() {
		lastRole := r.spec.operands[len(r.spec.operands)-1]
		r.followArgument(arg{value: r.defaultPath(), kind: kindOperand, role: lastRole})
	}
	r.followContent()
	if r.has(traitUnpacksHere) {
		r.alter(literal(cmp.Or(r.base, ".")), File{})
	} else if r.has(traitWritesHere) {
		r.touch(literal("."), File{Access: Write})
	}
	r.followWhatItIsHanded()
	r.reportCommand(r.cmd)

	r.followWhatItRuns()
	r.followOutput()
}

// followWhatItIsHanded fills in the texts and variables of a command that sends or records them.
func (r *invocation) followWhatItIsHanded() {
	r.cmd.Records = r.has(traitRecords)
	if r.cmd.Records {
		r.cmd.hand(r.sourcesOf(r.received(), heldOnly))
	}
	if !r.cmd.Network {
		return
	}
	// A login that names a host may hand the credential to anyone. A proxy sees none of it.
	logsIn := r.has(traitLogin) && len(r.cmd.Targets) == 0
	r.contactProxies()
	r.recordSent(r.cmd, r.received())
	if logsIn {
		r.cmd.Vars, r.cmd.Credentials = nil, nil
	}
}

// asProgramSeesIt returns the value of x after what the program itself does to it.
func (r *invocation) asProgramSeesIt(x arg) value {
	if x.implied {
		return r.expandTableWord(x.text)
	}
	if x.kind == kindValue {
		return r.expandHome(x.value)
	}
	startsFromBase := r.base != "" && x.role != roleText && !isAbsolute(x.text)
	if !startsFromBase {
		return x.value
	}
	if !r.spendOn(r.base) {
		return x.value
	}
	return x.withText(r.base + "/" + x.text)
}

// expandHome expands a ~ that the shell leaves alone, as in --key=~/x. Many programs do.
func (a *analyzer) expandHome(v value) value {
	if strings.HasPrefix(v.text, "~/") {
		return v.withText(a.env.Home + v.text[1:])
	}
	return v
}

// defaultsToWorkingFolder reports whether the program takes "." for want of a path.
func (r *invocation) defaultsToWorkingFolder() bool {
	// Searchers like rg, which are those that skip hidden names, search a pipe if they have one.
	searchesInput := r.stdin != nil && r.has(traitSkipsHidden)
	return r.has(traitDefaultsToDot) && r.paths == 0 && !searchesInput
}

// defaultPath returns the path that the program takes if it is given none: the working
// folder, or for a clone the folder in it that is named after the repository.
func (r *invocation) defaultPath() value {
	repositories := r.withRole(roleRepo, roleRemote)
	if len(repositories) != 1 {
		return literal(".")
	}
	name := strings.TrimSuffix(path.Base(repositories[0].text), ".git")
	if strings.ContainsAny(name, hole+":") {
		return literal(".")
	}
	return literal("./" + name)
}

// received returns the origin of everything that the program is handed.
func (r *invocation) received() *origin {
	return r.filesRead.and(r.foldersRead).and(originOfAll(r.argv[1:])).and(r.input().asOrigin())
}
