package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hookpin/internal/show"
)

// simple follows assignments and the command after them.
func (a *analyzer) simple(c *syntax.CallExpr) {
	argv := a.words(c.Args)
	if len(argv) == 0 {
		for _, as := range c.Assigns {
			a.assign(as.Name.Value, a.assigned(as))
		}
		return
	}
	hidden, altered := make([]variable, len(c.Assigns)), a.altered
	for i, as := range c.Assigns {
		hidden[i] = a.get(as.Name.Value)
		a.export(as.Name.Value, a.assigned(as))
	}
	prefixed := a.altered && !altered
	a.dispatch(argv)
	a.last = argv[len(argv)-1]
	for i, as := range slices.Backward(c.Assigns) {
		a.set(as.Name.Value, hidden[i]...)
	}
	a.altered = a.altered && !prefixed
}

// export sets a variable for one command. Some hold a command that it will run.
func (a *analyzer) export(name string, b *binding) {
	b.exported = true
	a.assign(name, b)
	if namesCommand(name) && b.first().known() {
		a.child(b.first(), nil)
	}
}

// namesCommand reports whether a variable or setting of this name holds a command.
func namesCommand(name string) bool {
	name = strings.ToLower(name)
	return endsWithAny(name, "pager", "editor", "sshcommand", "ssh_command", "proxycommand", "localcommand", "fsmonitor", "external_diff", "diff.external")
}

// dispatch runs argv as an alias, a function or a program.
func (a *analyzer) dispatch(argv []value) {
	name := argv[0].text
	if a.isSet(keyAlias + name) {
		a.maybe(func() { a.alias(argv) }) // bash may or may not expand aliases
	}
	if a.isSet(keyFunction + name) {
		if b := a.pick(keyFunction + name); b != nil && b.function != nil {
			a.callFunction(b.function, argv[1:])
			if b.shell == a.shell { // a child shell has it only if it was exported
				return
			}
		}
	}
	a.run(argv)
}

func (a *analyzer) alias(argv []value) {
	key := keyAlias + argv[0].text
	b, params := a.pick(key), a.get(keyParams)
	if b == nil {
		return
	}
	a.set(key, nil)
	a.set(keyParams, bind(argv[1:]...))
	a.script(b.first().with(b.first().text + ` "$@"`))
	a.set(keyParams, params...)
	a.set(key, b)
}

func (a *analyzer) define(c *syntax.FuncDecl) {
	if c.Name == nil {
		return
	}
	f := &function{body: c.Body, source: a.source}
	a.set(keyFunction+c.Name.Value, &binding{function: f, shell: a.shell})
	if c.Name.Value == "command_not_found_handle" {
		a.subshell(func() { a.callFunction(f, []value{unknown()}) })
	}
}

func (a *analyzer) callFunction(f *function, args []value) {
	const maxRecursion = 2
	if f.active > maxRecursion {
		return
	}
	source, loop := a.source, a.loop
	a.source, a.loop = f.source, nil
	f.active++
	a.within(&a.call, func() {
		a.call.locals[keyParams] = a.get(keyParams)
		a.set(keyParams, bind(args...))
		a.stmt(f.body)
	})
	f.active--
	a.source, a.loop = source, loop
}

// ProgramName returns the name under which a program is looked up: its base name,
// in lower case and without .exe. macOS and Windows run git for GIT or git.exe.
func ProgramName(spelled string) string {
	name := spelled[strings.LastIndexAny(spelled, `/\`)+1:]
	return strings.TrimSuffix(strings.ToLower(name), ".exe")
}

// identify returns argv as a command, and its line in the table.
func (a *analyzer) identify(argv []value) (*spec, *Command) {
	name := argv[0].text
	if strings.Contains(name, "/") {
		name = a.absolute(name)
	}
	name = ProgramName(name)
	if i := strings.IndexByte(name, '@'); i > 0 && a.wrapper != nil { // npx prettier@3
		name = name[:i]
	}
	if strings.Contains(name, hole) {
		a.unreadable("the program " + show.Clip(argv[0].word().Text, 80) + " is computed when the script runs")
		name = literal(name).standIn()
	}
	s, args := a.sortArgs(a.spec(name), argv[1:])
	c := a.newCommand(argv, s)
	c.Program, c.args = cmp.Or(s.program, name), args
	return s, c
}

// run follows a builtin or a program.
func (a *analyzer) run(argv []value) {
	spelled := argv[0].text
	s, c := a.identify(argv)
	r := invocation{analyzer: a, spec: s, cmd: c, argv: argv}
	r.follow()
	if strings.Contains(spelled, "/") {
		a.touch(argv[0], File{Access: Use})
		a.runWritten(argv[0], func(script value) { a.child(script, argv) })
	} else {
		a.builtin(spelled, argv)
	}
	a.tested = s.traits&isTest != 0
	a.busy = a.busy || s.traits&neutral == 0 && s.prints == ""
}

// runWritten follows a shell script that this one has written.
func (a *analyzer) runWritten(file value, run func(script value)) {
	script := a.content(file)
	first, _, _ := strings.Cut(script.text, "\n")
	if script.text != hole && (!strings.HasPrefix(first, "#!") || strings.Contains(first, "sh")) {
		a.glimpse(func() { run(script) })
	}
}

func (a *analyzer) newCommand(argv []value, s *spec) *Command {
	c := &Command{Program: argv[0].text, Args: make([]Word, len(argv)-1), path: argv[0].text, traits: s.traits, altered: a.altered, wrapper: a.wrapper}
	for i, v := range argv[1:] {
		c.Args[i] = v.word()
	}
	c.Neutral = s.traits&neutral != 0 && isInstalled(c.path) && !a.altered
	return c
}

// isInstalled reports whether a program is found on PATH or in the system's own folders.
func isInstalled(spelled string) bool {
	dir, _ := path.Split(spelled)
	return slices.Contains([]string{"", "/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"}, dir)
}

func (a *analyzer) report(c *Command) {
	key := "c" + c.path + " " + c.String()
	if c.Network || c.altered {
		key += fmt.Sprint(c.altered, c.Targets, c.Texts, c.Vars, c.WholeEnv)
	}
	if c.wrapper != nil {
		key += " in " + c.wrapper.String()
	}
	if a.isNew(key) {
		a.Commands = append(a.Commands, *c)
	}
}
