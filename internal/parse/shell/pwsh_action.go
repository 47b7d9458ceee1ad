package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// action is what a cmdlet does that no program's line tells. The table spells it >word.
type action string

// What it makes of its input.
const (
	actEcho   action = "echo"   // it emits its arguments
	actShow   action = "show"   // it prints them, past any pipe
	actPass   action = "pass"   // it emits its input
	actSelect action = "select" // it emits some of it, or a property of each item
	actWhere  action = "where"
	actEach   action = "each"
	actJoin   action = "join"   // it emits its input as one string
	actDerive action = "derive" // it emits something that is made from its input and arguments
	actCount  action = "count"  // it shows nothing of its input
	actString action = "string" // see editStrings
	actAdd    action = "add"    // it puts its arguments into its object
)

// What it does with paths.
const (
	actList      action = "list" // it emits what is in folders
	actItem      action = "item" // it emits its paths
	actTest      action = "test"
	actWrite     action = "write" // it puts its input into a file, and prints nothing
	actTee       action = "tee"
	actNewItem   action = "newitem"
	actRename    action = "rename"
	actJoinPath  action = "joinpath"
	actSplitPath action = "splitpath"
	actFolder    action = "folder" // it emits one of the system's folders
)

// What it runs or sets.
const (
	actRun    action = "run" // a block
	actJob    action = "job" // a block, in another process
	actEval   action = "eval"
	actStart  action = "start"
	actLoad   action = "load" // a module, which may set any variable
	actNew    action = "new"  // a constructor
	actSet    action = "set"
	actGet    action = "get"
	actSetEnv action = "setenv"
	actGetEnv action = "getenv"
	actAsks   action = "asks" // it is unreadable
)

// act follows what a call does, and returns its output.
func (p *pwsh) act(c *cmdletCall) []value {
	switch c.action {
	case "":
		p.runBlocksIn(c.rest, c.input.items)
		if c.program != nil {
			return p.runKin(c)
		}
		return derived()
	case actEcho, actShow, actPass, actSelect, actWhere, actJoin, actDerive, actCount:
		return p.filter(c)
	case actEach:
		return p.each(c)
	case actString:
		return p.editStrings(c)
	case actAdd:
		return nil
	case actRun, actJob, actEval, actStart, actLoad, actNew, actAsks:
		return p.actOnCode(c)
	case actSet, actGet, actSetEnv, actGetEnv:
		return p.actOnVariable(c)
	}
	return p.actOnPaths(c)
}

// filter follows a cmdlet that only works on its input. The content of files passes
// through it as through grep, unless one of its blocks may keep or show some.
func (p *pwsh) filter(c *cmdletCall) []value {
	reads, input := p.takeInput(), c.input.items
	before := p.outlets + p.assignments
	computed := p.runBlocksIn(c.rest, input)
	switch {
	case c.action == actShow || p.outlets+p.assignments > before:
		p.reportShown(reads)
	case c.action == actCount:
		p.reportUsed(reads)
	default:
		p.printContent(reads)
	}

	switch c.action {
	case actEcho:
		return slices.Concat(input, c.rest)
	case actShow:
		p.show(slices.Concat(input, c.rest))
		return nil
	case actPass:
		if c.isMethod && c.rest != nil { // ToString with a form
			return derived(input)
		}
		if c.name == ".tostring" {
			return asStrings(input)
		}
		return input
	case actJoin:
		return p.joined(input, "\n")
	case actWhere:
		return p.narrow(someOf(input), File{Include: p.namesPassing(c.rest)})
	case actSelect:
		if c.has("ExpandProperty") {
			return p.property(someOf(input), c.text("ExpandProperty"))
		}
		if computed == nil {
			return someOf(input)
		}
	case actCount:
		if c.isMethod || c.name == "out-null" {
			return nil
		}
		return derived()
	}
	return derived(input, c.rest, computed)
}

// namesPassing is namesTaken for the arguments of Where-Object: a block, or an operator, a property and values.
func (p *pwsh) namesPassing(args []value) (globs []string) {
	if len(args) > 2 {
		return globsFor(args[1].text, args[0].text, args[2:])
	}
	if len(args) == 1 && args[0].isBlock() && len(args[0].object.block.Statements) == 1 {
		return p.namesTaken(args[0].object.block.Statements[0])
	}
	return nil
}

// each follows ForEach-Object, which runs its blocks in the caller's scope, or takes a member of each item.
func (p *pwsh) each(c *cmdletCall) (output []value) {
	args := slices.DeleteFunc(slices.Clone(c.rest), func(v value) bool { return isDashed(v.text) })
	if len(args) > 0 && !slices.ContainsFunc(args, value.isBlock) {
		name := "." + strings.ToLower(args[0].text)
		if len(args) > 1 || !args[0].known() || p.cmdletCalled(name) != nil {
			return p.callMethod(name, c.input.items, positional(args[1:]))
		}
		return p.property(c.input.items, args[0])
	}
	p.mayLoad(p.takeInput(), func() {
		for _, block := range args {
			if block.isBlock() {
				run := func() { p.callBlock(block, nil, piped{c.input.items, true}, true) }
				output = append(output, p.collect(run)...)
			}
		}
		p.outlets += len(output)
	})
	return output
}

func (p *pwsh) actOnPaths(c *cmdletCall) (output []value) {
	paths := slices.Concat(c.bound["Path"], c.bound["This"])
	switch c.action {
	case actList:
		p.runKin(c)
		if paths == nil {
			paths = []value{literal(".")}
		}
		for _, name := range paths {
			output = append(output, p.listFolder(c, name)...)
		}
		if c.has("Name") {
			return asStrings(output)
		}
	case actItem:
		p.runKin(c)
		return p.asFiles(paths)
	case actTest:
		p.runKin(c)
		if len(paths) == 1 && !c.has("PathType") {
			p.proof = p.unaryProof("-e", paths[0])
		}
		return derived()
	case actWrite:
		p.write(c, paths)
		if c.has("PassThru") {
			return c.input.items
		}
	case actTee:
		p.runKin(c)
		return c.input.items
	case actNewItem:
		return p.newItem(c, paths)
	case actRename:
		for _, from := range paths {
			to := c.text("NewName")
			if isRelative(to.text) || to.text == hole {
				to = to.withText(dirname(from.text) + "/" + to.text)
			}
			p.runAs(c, []value{literal("mv"), literal("-T"), asOperand(from), asOperand(to)})
		}
	default:
		return p.computePaths(c, append(paths, c.input.items...))
	}
	return output
}

// asFiles returns the objects of the files that paths name.
func (p *pwsh) asFiles(paths []value) (files []value) {
	for _, v := range paths {
		if v.text != hole {
			v = v.withText(p.absolute(v.text))
		}
		v.object = fileObject
		files = append(files, v)
	}
	return files
}

// write follows putting the input into files, as a redirection does.
func (p *pwsh) write(c *cmdletCall, files []value) {
	reads := p.takeInput()
	if len(files) == 1 && !c.has("PassThru") {
		p.reportCopied(reads, files[0])
	} else {
		p.reportShown(reads)
	}
	appends := slices.Contains(c.program, "-a") || c.text("Append").text == "true"
	if appends && len(files) == 1 {
		if old := p.content(files[0]); len(old.text) < maxOutput && old.asOrigin() != nil {
			c.input.items = append([]value{old}, c.input.items...)
		}
	}
	c.input.given = true
	p.fromPipe(&pipe{}, func() { p.runKin(c) })
}

// newItem follows New-Item, which makes a file, a folder or a link.
func (p *pwsh) newItem(c *cmdletCall, paths []value) []value {
	if c.has("Name") {
		paths = p.joinPaths(paths, c.bound["Name"])
	}
	kind := strings.ToLower(c.text("ItemType").text)
	var words []string
	switch {
	case c.name == "mkdir" || spelling.HasPrefix(kind, "d", "c"):
		words, paths = []string{"mkdir"}, append(paths, p.matchAll(c.rest)...)
	case spelling.HasPrefix(kind, "s", "j"):
		words = []string{"ln", "-sT"}
	case strings.HasPrefix(kind, "h"):
		words = []string{"ln", "-T"}
	case c.mayBeOn("Force"):
		words = []string{"tee"}
	default:
		words = []string{"tee", "-a"} // it overwrites nothing
	}
	argv := literals(words)
	if words[0] == "ln" {
		if c.mayBeOn("Force") {
			argv = append(argv, literal("-f"))
		}
		argv = append(argv, asOperand(p.localPath(stringOf(c.input.items))))
	}
	c.input.given = true
	for _, name := range paths {
		p.runAs(c, append(slices.Clip(argv), asOperand(name)))
	}
	return p.asFiles(paths)
}

// joinPaths returns each of dirs with parts under it.
func (p *pwsh) joinPaths(dirs, parts []value) (joined []value) {
	if dirs == nil {
		dirs = []value{literal(".")}
	}
	for _, dir := range dirs {
		whole := p.joined(append([]value{dir.withText(strings.TrimRight(dir.text, `/\`))}, parts...), "/")[0]
		joined = append(joined, whole.withText(strings.ReplaceAll(whole.text, `\`, "/")))
	}
	return joined
}

// computePaths follows the cmdlets that only make a path of others.
func (p *pwsh) computePaths(c *cmdletCall, paths []value) (output []value) {
	switch c.action {
	case actJoinPath:
		parts := slices.Concat(c.bound["ChildPath"], c.bound["AdditionalChildPath"], c.rest)
		for i, part := range parts {
			if c.isMethod && isAbsolute(part.text) { // to .NET, an absolute part starts anew
				return p.joinPaths(parts[i:i+1], parts[i+1:])
			}
		}
		return p.joinPaths(paths, parts)
	case actFolder:
		if !c.has("Name") { // GetTempPath
			return []value{literal(p.env.Temp + "/")}
		}
		return []value{literal(cmp.Or(p.knownFolder(c.text("Name").text), hole))}
	}
	if slices.ContainsFunc([]string{"LeafBase", "Extension", "Qualifier", "NoQualifier", "IsAbsolute"}, c.has) {
		return derived(paths)
	}
	for _, v := range paths {
		name := p.localPath(v).text
		if c.has("Leaf") {
			output = append(output, value{text: path.Base(name), from: v.from})
		} else {
			output = append(output, value{text: dirname(name), from: v.from})
		}
	}
	return output
}

func (p *pwsh) actOnCode(c *cmdletCall) []value {
	switch c.action {
	case actRun, actJob:
		return p.collect(func() { p.runBlocksOf(c) })
	case actEval:
		return p.collect(func() { p.nested(func() { p.runText(joinValues(c.input.items, "\n")) }) })
	case actStart:
		p.subshell(func() { p.startProcess(c) })
	case actLoad:
		p.setUnseen = true
		for _, name := range c.bound["Name"] {
			p.touch(name, File{Access: Use})
		}
	case actNew:
		created := p.callMethod(typeKey(c.text("TypeName").text)+"::new", nil, positional(c.bound["ArgumentList"]))
		return append(created, c.bound["Property"]...)
	default:
		p.unreadable(c.name + " is not followed")
	}
	return derived()
}

// runBlocksOf follows Invoke-Command, Start-Job and block.Invoke().
func (p *pwsh) runBlocksOf(c *cmdletCall) {
	run := func() {
		for _, block := range slices.Concat(c.bound["InitializationScript"], c.bound["ScriptBlock"], c.bound["This"]) {
			p.callBlock(block, positional(append(slices.Clip(c.bound["ArgumentList"]), c.rest...)), c.input, false)
		}
	}
	if c.action == actRun {
		run()
		return
	}
	p.subshell(func() {
		p.enterWorkingDirectory(c)
		run()
	})
}

func (p *pwsh) enterWorkingDirectory(c *cmdletCall) {
	if c.has("WorkingDirectory") {
		p.enter(p.localPath(c.text("WorkingDirectory")), true)
	}
}

// startProcess follows Start-Process, whose arguments become one line that the program splits again.
func (p *pwsh) startProcess(c *cmdletCall) {
	input := piped{given: true}
	for _, name := range p.matchAll(c.bound["RedirectStandardInput"]) {
		p.touch(name, File{Access: Read})
		input.items = append(input.items, p.content(name))
	}
	var sinks []*sink
	files := slices.Concat(c.bound["RedirectStandardOutput"], c.bound["RedirectStandardError"])
	for _, name := range p.matchAll(files) {
		sinks = append(sinks, p.openForWriting(name, false))
	}
	p.enterWorkingDirectory(c)

	program := c.text("FilePath")
	args := splitCommandLine(stringOf(append(slices.Clip(c.bound["ArgumentList"]), c.rest...)))
	if strings.Contains(program.text, "://") { // the browser opens it
		program, args = literal("open"), []value{program}
	}
	input.given = input.items != nil
	output := p.runNative(program, positional(args), input)
	for _, to := range sinks {
		p.writeTo(to, joinValues(output, "\n"))
	}
	if sinks == nil {
		p.show(output)
	}
}

func (p *pwsh) actOnVariable(c *cmdletCall) []value {
	name := c.text("Name")
	switch c.action {
	case actGetEnv:
		return []value{p.environmentLike(name)}
	case actSetEnv:
		if c.has("Target") && !strings.EqualFold(c.text("Target").text, "Process") && c.text("Target").known() {
			p.unreadable("a variable is stored for every later program")
		}
		p.setEnvironment(name, c.text("Value"))
	case actGet:
		if name.known() && name.text != "" {
			return []value{anyOf(p.variable(name.text))}
		}
		return derived()
	default:
		if !name.known() || len(c.bound["Name"]) > 1 || hasPathWildcard(name.text) {
			p.unreadable("a variable is set whose name is computed")
		}
		p.assignments++
		p.assignVariable(name.text, c.input.items)
	}
	return nil
}
