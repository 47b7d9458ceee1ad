package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// output is what a program prints, for the few whose output a script turns into
// paths or commands. The table spells it >word.
type output string

// Most are named for the program that prints so.
const (
	outputNothing  output = "nothing"
	outputSetup    output = "setup"  // the program's own shell set-up, which is safe to eval
	outputStderr   output = "stderr" // its credential, but among its errors
	outputEcho     output = "echo"
	outputPrintf   output = "printf"
	outputPrint    output = "print"
	outputTee      output = "tee"
	outputCat      output = "cat"
	outputPwd      output = "pwd"
	outputDirname  output = "dirname"
	outputBasename output = "basename"
	outputRealpath output = "realpath"
	outputWhich    output = "which"
	outputMktemp   output = "mktemp"
	outputToplevel output = "toplevel" // the top folder of the git repository
	outputUser     output = "user"     // the user's name
	outputEnv      output = "env"      // environment variables
	outputNames    output = "names"    // the names of files, as from ls or grep -l
	outputFilter   output = "filter"   // what jq's filter makes of its input
	outputShell    output = "shell"    // whatever its input prints, which it runs as a shell script
	outputRead     output = "read"     // nothing: a line of its input goes into variables
	outputLines    output = "lines"    // nothing: all of its input goes into an array
)

// followOutput follows what the program prints, or stores in variables and files instead.
func (r *invocation) followOutput() {
	switch r.spec.prints {
	case outputRead, outputLines:
		r.readInto(r.withRole(roleName), r.spec.prints == outputLines)
		return
	case outputPrintf, outputPrint:
		if names := r.withRole(roleName); len(names) > 0 {
			r.printInto(names[0].text, r.printed())
			return
		}
	case outputTee:
		for _, file := range r.withRole(roleWrite) {
			r.disk.contents[r.cleanPath(file)] = r.input()
			r.store(file, r.input().asOrigin())
		}
	case outputStderr:
		if !r.stderrToStdout {
			r.reveal(r.passedOn())
		}
	default:
		r.followOutputFiles()
	}
	mayReveal := r.metCredential || r.has(traitCredential)
	// mktemp makes its file even if nothing captures the name.
	matters := r.isSet(keyOutput) || mayReveal || r.spec.prints == outputMktemp
	if matters && !r.runsOthers {
		r.print(r.printed())
	}
}

func (r *invocation) printed() value {
	if r.printsCredential() && len(r.outputFiles()) == 0 {
		return unknownFrom(r.credential())
	}
	operands := r.operands()
	switch r.spec.prints {
	case outputNothing:
		return value{}
	case outputSetup:
		return unknownFrom(&origin{setup: true})
	case outputEcho:
		return echo(r.argv[1:], r.zsh)
	case outputPrint:
		return r.printInZsh()
	case outputPrintf:
		return r.printf(r.withRole(roleRest))
	case outputTee:
		return r.input()
	case outputCat:
		if len(operands) == 0 {
			return r.input()
		}
		if len(operands) == 1 {
			return r.content(operands[0])
		}
	case outputPwd:
		return asLine(literal(r.cwd()))
	case outputDirname:
		return lineForEach(operands, dirname)
	case outputBasename:
		return basename(operands)
	case outputRealpath:
		return lineForEach(operands, r.absolute)
	case outputWhich:
		return lineForEach(operands, func(name string) string { return hole + "/" + name })
	case outputMktemp:
		return asLine(r.makeTemporary(operands))
	case outputToplevel:
		return asLine(literal(r.repositoryTop()))
	case outputUser:
		name, _ := r.inherited("USER")
		return asLine(literal(name))
	case outputEnv:
		return r.printedVariables(operands)
	case outputNames:
		return r.printedNames()
	}
	if r.printsSetup() {
		return unknownFrom(&origin{setup: true})
	}
	return r.printedUnknown()
}

// printedUnknown returns the output of any other program: unknown text that may
// hold whatever the program was handed.
func (r *invocation) printedUnknown() value {
	if r.cmd.Network {
		return downloaded() // the answer does not hold what was sent
	}
	handed := r.received()
	for _, code := range r.withRole(roleCode, roleAwk) {
		handed = handed.and(r.environmentIn(code.text))
	}
	v := unknownFrom(&origin{consumed: true, left: handed})
	if len(r.outputFiles())+len(r.destinations) == 0 {
		v.from = v.from.and(r.passedOn())
	}
	if r.has(traitPassesNames) && r.paths == 0 {
		v.found = someFiles(r.input().found) // grep and head pass on only some
	}
	return v
}

// asLine ends v with a line feed, unless it is wholly unknown anyway.
func asLine(v value) value {
	if v.text == hole {
		return v
	}
	return v.withText(v.text + "\n")
}

// lineForEach returns a line for each operand, with what edit makes of it.
func lineForEach(operands []value, edit func(string) string) value {
	lines := make([]value, len(operands))
	for i, v := range operands {
		lines[i] = v.withText(edit(v.text))
	}
	return asLine(joinValues(lines, "\n"))
}

func dirname(name string) string {
	if strings.HasPrefix(name, hole) && !strings.Contains(name, "/") {
		return hole // the slashes may be in the unknown part
	}
	return path.Dir(strings.TrimSuffix(name, "/"))
}

func basename(operands []value) value {
	if hasSuffix := len(operands) == 2; hasSuffix {
		name, suffix := operands[0], operands[1]
		return asLine(name.withText(strings.TrimSuffix(path.Base(name.text), suffix.text)))
	}
	return lineForEach(operands, path.Base)
}

// makeTemporary follows mktemp, and returns a name like the one that it makes.
func (r *invocation) makeTemporary(operands []value) value {
	dir := cmp.Or(r.env.Temp, "/tmp")
	if r.isSet("TMPDIR") {
		dir = r.valueOf("TMPDIR").text
	}
	name := "tmp.XXXXXX" + strconv.Itoa(len(r.Commands)) // the number tells one call's file from another's
	if len(operands) > 0 {
		name = operands[0].text
		if !r.hasOption("-t") && !r.hasOption("--tmpdir") {
			dir = "."
		}
	}
	if dirs := r.withRole(roleList); len(dirs) > 0 { // -p
		dir = dirs[len(dirs)-1].text
	}
	if isRelative(name) {
		name = r.absolute(inFolder(dir, name))
	}
	how := File{Access: Write}
	if r.hasOption("-d") {
		how.Change = MakesFolder
		r.disk.folders[path.Clean(name)] = true
	}
	r.touch(literal(name), how)
	return literal(name)
}

// repositoryTop returns the nearest folder that holds .git.
func (a *analyzer) repositoryTop() string {
	for dir := a.cwd(); dir != ""; dir = parent(dir) {
		if names, _ := a.list(dir); slices.Contains(names, ".git") {
			return dir
		}
	}
	return hole
}

// printedVariables returns what env or printenv prints.
func (r *invocation) printedVariables(names []value) value {
	if len(names) == 0 || strings.Contains(names[0].text, "=") {
		return unknownFrom(r.wholeEnvironment(isExported).from.and(originOfAll(r.argv[1:])))
	}
	values := make([]value, len(names))
	for i, name := range names {
		values[i] = r.valueOf(name.text)
	}
	return asLine(joinValues(values, "\n"))
}

// printedNames returns what ls, fd or grep -l prints: its operands if they are
// files, or else unknown names in them.
func (r *invocation) printedNames() value {
	roots := r.withRole(roleList, roleRead)
	if len(roots) == 0 {
		roots = []value{literal(".")}
	}
	// grep -l names only the few files that hold some text. They are taken to be
	// protected ones only if they are read, as in `grep -rl KEY ~ | xargs cat`.
	searchesContent := r.spec.operandRole(1) == roleRead

	names := unknown()
	for _, root := range roots {
		dir := r.absolute(root.text)
		if !r.isDir(dir) {
			return asLine(joinValues(roots, "\n"))
		}
		found := r.filter
		found.Path = dir
		found.Tree = r.has(traitTree) && !searchesContent
		found.Partly = searchesContent
		names.found = append(names.found, found)
		if searchesContent && r.has(traitTree) {
			found.Tree = true
			found.Access = Read
			names.found = append(names.found, found)
		}
	}
	return names
}
