package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hookpin/internal/parse/spelling"
)

// followWhatItRuns follows the commands and scripts that the program runs.
func (r *invocation) followWhatItRuns() {
	outer := r.wrapper
	r.wrapper = r.cmd
	defer func() { r.wrapper = outer }()

	switch r.spec.operandRole(0) { // even without an operand, as in find -delete
	case roleFind:
		r.followFind(r.argv[1:])
		return
	case rolePowerShell:
		r.subshell(func() { r.followPowerShell(r.argv[1:]) })
		return
	case roleBatch:
		r.followBatch(r.argv[1:])
		return
	}
	if r.has(traitRunsSQL) {
		r.followSQL()
	}
	if r.has(traitRunsLines) {
		r.followConsole()
	}
	if r.has(traitElsewhere) {
		r.followWhatItRunsElsewhere()
	}
	for _, x := range r.cmd.args {
		if r.isForElsewhere(x) {
			continue
		}
		switch x.role {
		case roleCmd:
			r.runWrapped(r.wordsFrom(x))
		case roleLine:
			r.runsOthers = true
			r.runInNewShell(r.lineFrom(x))
		case roleScript:
			r.runScriptArgument(x)
		case roleProgram:
			if isStream(x.text) { // python <(…)
				r.interpret(r.content(x.value))
			}
		case roleSource:
			r.runShellFile(x.value, r.wordsAfter(x))
		case rolePackage:
			r.glimpse(func() { r.reportBuilt(x.value, r.wordsAfter(x)) })
		case roleSetting:
			r.followSetting(x.value)
		}
	}
	r.runInput()
	if r.has(traitMayWrap) && !r.runsOthers {
		r.guessWrapped()
	}
}

// runScriptArgument follows shell text in one argument, as of bash -c.
func (r *invocation) runScriptArgument(x arg) {
	r.runsOthers = true
	var params []value
	if x.mayBeOperand() {
		params = r.wordsAfter(x)
	}
	run := func() { r.runInShell(r.startup(), x.value, params) }
	if r.has(traitNetwork) { // the other machine writes its input, as with nc -e sh
		r.withStdin(downloaded(), run)
	} else {
		run()
	}
}

// startup returns how `bash -eu -o xtrace` starts. The table has an option's name for set -o as its last name.
func (r *invocation) startup() startup {
	how := startup{zsh: r.cmd.Program == "zsh"}
	if r.specOf(r.cmd.Program).operandRole(0) != roleSource {
		return how
	}
	for _, x := range r.cmd.args {
		switch {
		case x.kind == kindOption:
			if name, isLong := strings.CutPrefix(x.names[len(x.names)-1], "--"); isLong {
				how.options = append(how.options, name)
			}
		case slices.Contains(x.names, "-o"):
			how.options = append(how.options, x.text)
		}
	}
	return how
}

// runInput follows a shell or an interpreter that has no script of its own, and
// so runs what is piped to it.
func (r *invocation) runInput() {
	if r.stdin == nil || len(r.spec.operands) == 0 {
		return
	}
	if r.has(traitRunsDash) && r.firstOperand() == "-" {
		r.interpret(r.input())
		return
	}
	firstRole := r.spec.operands[0]
	if firstRole == roleRest { // it was given a command, as in sudo -s make
		return
	}
	scripts := r.withRole(roleSource, roleProgram, roleCode, roleScript)
	if files := r.withRole(roleProgram); len(files) > 0 && isDashed(files[0].text) {
		scripts = nil // in php -- --version=2, the option is for the code on the input
	}
	if len(scripts) > 0 && scripts[0].text != "-" && scripts[0].text != "/dev/stdin" {
		return
	}
	isShell := firstRole == roleSource || r.spec.prints == outputShell
	if firstRole == roleProgram {
		r.interpret(r.input())
	} else if isShell && len(scripts) == 0 { // bash /dev/stdin has been followed as a script file
		r.runShellFile(literal("-"), r.withRole(roleParam))
	}
}

// firstOperand returns the text of the first operand after the subcommands, or "".
func (r *invocation) firstOperand() string {
	for _, x := range r.cmd.args {
		if x.mayBeOperand() && !x.isSubcommand {
			return x.text
		}
	}
	return ""
}

// reportBuilt reports the program that go run builds, for the rules that forbid it by
// name. It may be anything, so the table is not asked what it touches.
func (r *invocation) reportBuilt(source value, args []value) {
	argv := append([]value{literal(r.cleanPath(source))}, args...)
	_, c := r.identify(argv)
	c.Neutral = true
	r.reportCommand(c)
}

// runShellFile follows bash FILE and source FILE.
func (r *invocation) runShellFile(file value, params []value) {
	run := func(script value) {
		r.runsOthers = true
		if r.has(traitSameShell) {
			r.runScript(script)
			return
		}
		r.withStdin(value{}, func() {
			r.runInShell(r.startup(), script, append([]value{file}, params...))
		})
	}
	if file.text == "-" || isStream(file.text) {
		run(r.content(file))
	} else {
		r.runIfWrittenHere(file, run)
	}
}

// runIfWrittenHere calls run with the text of file, if that is a shell script
// which this script has written.
func (a *analyzer) runIfWrittenHere(file value, run func(script value)) {
	script := a.content(file)
	firstLine, _, _ := strings.Cut(script.text, "\n")
	isOtherLanguage := strings.HasPrefix(firstLine, "#!") && !strings.Contains(firstLine, "sh")
	if script.text != hole && !isOtherLanguage {
		a.glimpse(func() { run(script) })
	}
}

// runWrapped follows the command that a wrapper such as sudo or env runs.
func (r *invocation) runWrapped(words []value) {
	r.runsOthers = true
	run := func() {
		argv := r.exportLeadingAssignments(words)
		switch {
		case len(argv) == 0:
			r.runsOthers = false
		case r.has(traitEachInput):
			r.runOnInput(argv)
		default:
			r.runProgram(argv)
		}
	}
	if r.has(traitSameShell) {
		r.nested(run)
	} else {
		r.subshell(func() { r.nested(run) })
	}
}

// exportLeadingAssignments follows the NAME=value words of `env A=b cmd`, and
// returns the command after them.
func (a *analyzer) exportLeadingAssignments(words []value) []value {
	for i, word := range words {
		name, text, hasValue := strings.Cut(word.text, "=")
		if hasValue && syntax.ValidName(name) {
			a.exportForCommand(name, bind(word.withText(text)))
		} else if word.text != "-" && word.text != "--" {
			return words[i:]
		}
	}
	return nil
}

// exportForCommand sets a variable for one command. Some, such as GIT_PAGER, hold
// another command that it will run.
func (a *analyzer) exportForCommand(name string, b *binding) {
	b.exported = true
	a.trace(b.items)
	a.assign(name, b)
	if holdsCommand(name) && b.first().known() {
		a.runInNewShell(b.first())
	}
}

// commandSuffixes end the names of the variables and settings that hold a command.
var commandSuffixes = []string{
	"pager", "editor", "sshcommand", "ssh_command", "proxycommand", "localcommand", "fsmonitor",
	"external_diff", "diff.external",
}

func holdsCommand(name string) bool {
	return spelling.HasSuffix(strings.ToLower(name), commandSuffixes...)
}

// runOnInput runs argv on the words of the input, as xargs does. A searcher such
// as fd -x runs it on the names that it finds.
func (r *invocation) runOnInput(argv []value) {
	input := r.input()
	if files := r.withRole(roleRead); len(files) > 0 { // xargs -a
		input = r.content(files[0])
	} else if r.spec.prints == outputNames {
		input = r.printedNames()
	}

	marker, hasMarker := r.marker(argv)
	separators := " \t\n\x00"
	if hasMarker {
		separators = "\n\x00" // each line is one item
	}
	items := input.split(separators)
	for i, item := range items {
		items[i].text = strings.Trim(item.text, `"'`)
		items[i].isList = item.text == hole
	}

	r.withStdin(value{}, func() {
		if marker == "" {
			r.runProgram(slices.Concat(argv, items))
			return
		}
		for _, item := range items {
			r.runProgram(r.fillMarker(argv, marker, item))
		}
	})
}

// marker returns the text in argv that each item of the input replaces, if there is one.
func (r *invocation) marker(argv []value) (string, bool) {
	if markers := r.withRole(roleMarker); len(markers) > 0 {
		return markers[0].text, true
	}
	searcherUsesBraces := r.spec.prints == outputNames && strings.Contains(joinValues(argv, " ").text, "{}")
	if r.hasOption("--replace") || searcherUsesBraces {
		return "{}", true
	}
	return "", false
}

// fillMarker returns argv with item in the place of marker.
func (a *analyzer) fillMarker(argv []value, marker string, item value) []value {
	filled := slices.Clone(argv)
	for i, v := range argv {
		count := strings.Count(v.text, marker)
		if count == 0 {
			continue
		}
		if !a.spend(count * len(item.text) / bytesPerStep) {
			continue
		}
		filled[i] = value{
			text:     strings.ReplaceAll(v.text, marker, item.text),
			spelling: v.text,
			from:     v.from.and(item.from),
			found:    item.found,
			surplus:  item.surplus,
			isList:   item.isList,
		}
	}
	return filled
}

// hostSettings are the settings of ssh and git that hold a host.
var hostSettings = []string{"hostname", "proxyjump", "http.proxy"}

// followSetting follows a key=value of git -c or ssh -o, which may hold a command or a host.
func (r *invocation) followSetting(v value) {
	i := strings.IndexAny(v.text, "= ")
	if i < 0 {
		return
	}
	key, text := strings.ToLower(v.text[:i]), v.text[i+1:]
	script, isShellText := strings.CutPrefix(text, "!")
	alias, isAlias := strings.CutPrefix(key, "alias.")
	switch {
	case isShellText || holdsCommand(key):
		r.runInNewShell(v.withText(script))
	case slices.Contains(hostSettings, key) && text != "none" && text != "":
		r.contact(newTarget(v.withText(text), "ssh"))
	case isAlias:
		r.runGitAlias(alias, text)
	}
}

// runGitAlias follows `git -c alias.p=push p origin` as `git push origin`.
func (r *invocation) runGitAlias(name, meaning string) {
	program, args := r.argv[:1], r.argv[1:]
	at := slices.IndexFunc(args, func(v value) bool { return v.text == name })
	if at < 0 {
		return
	}
	r.subshell(func() {
		r.nested(func() {
			r.runProgram(slices.Concat(program, literals(strings.Fields(meaning)), args[at+1:]))
		})
	})
}

// lineFrom returns the shell text that x and the words after it make.
func (r *invocation) lineFrom(x arg) value {
	words := r.wordsAfter(x)
	if r.has(traitRequotes) {
		words = editEach(words, func(word string) string {
			if !strings.ContainsAny(word, " \t\n") {
				return word
			}
			return `"` + strings.ReplaceAll(word, `"`, `\"`) + `"`
		})
	}
	return joinValues(append([]value{x.value}, words...), " ")
}
