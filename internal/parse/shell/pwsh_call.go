package shell

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/powershell"
	"hookpin/internal/parse/spelling"
)

// argument is a parameter, a value or both, after evaluation.
type argument struct {
	parameter string
	items     []value
	attached  bool   // the items are the parameter's, as in -Force:$false
	bare      bool   // it is a word without quotes or variables
	source    string // as the script spells it
}

// isOff reports whether x is a parameter that is switched off, as in -WhatIf:$false.
func (x argument) isOff() bool { return x.parameter != "" && stringOf(x.items).text == "false" }

func positional(items []value) []argument {
	args := make([]argument, len(items))
	for i := range items {
		args[i].items = items[i : i+1]
	}
	return args
}

func itemsOf(args []argument) (items []value) {
	for _, x := range args {
		items = append(items, x.items...)
	}
	return items
}

func (p *pwsh) evaluateArguments(written []powershell.Argument) (args []argument) {
	for _, w := range written {
		items := slices.Clone(p.evaluate(w.Value))
		for i := range items {
			if !items[i].known() {
				items[i].spelling = w.Source
			}
		}
		_, isText := w.Value.(*powershell.Text)
		switch {
		case !w.Splatted:
			args = append(args, argument{w.Parameter, items, w.Value != nil, w.Bare && isText, w.Source})
		case len(items) == 1 && items[0].isTable():
			for _, f := range items[0].object.fields {
				args = append(args, argument{parameter: f.name, items: f.items, attached: true})
			}
		default:
			args = append(args, positional(items)...)
		}
	}
	return args
}

// runCommand follows a block, a function, a cmdlet or a program.
func (p *pwsh) runCommand(c *powershell.Command, input piped) {
	target := p.evaluate(c.Name.Value)
	args := p.evaluateArguments(c.Args)
	p.proof = proof{}
	if len(target) == 1 && target[0].isBlock() {
		p.callBlock(target[0], args, input, c.Dotted)
		return
	}
	name := stringOf(target)
	name.spelling = c.Name.Source
	if name.text == "" {
		return
	}

	known := p.cmdletFor(strings.ToLower(name.text))
	if b := p.pick(variableKey(functionPrefix + name.text)); b != nil && p.canSee(b) {
		p.callBlock(b.first(), args, input, c.Dotted)
		if known == nil || strings.EqualFold(known.name, name.text) { // an alias comes before a function
			return
		}
	}
	if known == nil {
		p.emit(p.runNative(name, args, input))
		p.setUnseen = p.setUnseen || c.Dotted
		return
	}
	p.bindAndRun(known, name, args, input)
}

// cmdletFor returns the cmdlet that PowerShell runs for a name, or nil.
func (p *pwsh) cmdletFor(name string) *cmdlet {
	if module, rest, ok := strings.Cut(name, `\`); ok && strings.HasPrefix(module, "microsoft.powershell.") {
		name = rest
	}
	if strings.ContainsAny(name, `/\:@!`) || strings.HasPrefix(name, ".") {
		return nil
	}
	if c := p.cmdletCalled(name); c != nil || strings.ContainsAny(name, "-.") {
		return c
	}
	if !p.specOf(name).unlisted {
		return nil
	}
	return p.cmdletCalled("get-" + name) // PowerShell tries that for want of a program
}

// bindAndRun follows a cmdlet. On Linux and macOS a name such as rm is the program's, so unless the
// arguments are plainly the cmdlet's, the program is followed too.
func (p *pwsh) bindAndRun(known *cmdlet, name value, args []argument, input piped) {
	c := &cmdletCall{cmdlet: *known, args: args, input: input, bound: map[string][]value{}}
	unbound := c.bind()
	hasSurplus := len(c.rest) > 0 && !c.open
	hasOptions := slices.ContainsFunc(args, func(x argument) bool { return strings.HasPrefix(x.source, "--") })
	fits := unbound == "" && !hasSurplus && !hasOptions
	if c.alsoNative && !fits {
		p.emit(p.runNative(name, args, input))
		if !hasSurplus || unbound != "" || hasOptions {
			return
		}
	}
	namesParameter := slices.ContainsFunc(args, func(x argument) bool { return len(x.parameter) > len("rf") })
	isAlias := p.env.Windows && c.neutral // there, sort is always Sort-Object
	mayBeProgram := c.alsoNative && !namesParameter && !isAlias
	if mayBeProgram && fits && len(args) > 0 {
		p.subshell(func() { p.runNative(name, args, input) })
	}
	switch {
	case unbound != "" && c.action != actAsks:
		p.unreadable("the parameter -" + starForHoles(unbound) + " of " + c.name + " is not followed")
	case hasSurplus && c.program == nil && c.action == "":
		p.unreadable("an argument of " + c.name + " is not followed")
	}
	p.runCmdlet(c)
}

// runNative follows a program, a script file or a cmdlet that the table lacks, and returns its output.
func (p *pwsh) runNative(name value, args []argument, input piped) []value {
	p.outlets++
	blocks := p.runBlocksIn(itemsOf(args), input.items)
	argv := []value{p.programNamed(name)}
	program := ProgramName(name.text)
	line := p.specOf(program)
	if spelling.HasPrefix(program, cmdletVerbs...) {
		line.traits |= traitLongOptions // -Force is one option
		args = p.argumentsByVerb(program, spreadOut(args), input)
	} else if strings.HasSuffix(name.text, ".ps1") {
		args = spreadOut(args)
	}
	for _, x := range args {
		if line.unlisted && x.source == "*" { // as in vswhere -products *
			x.bare = false
		}
		argv = append(argv, p.wordsOf(x)...)
	}
	printed := p.output(input, func() { p.runProgram(argv) })
	return append(printed, blocks...)
}

// programNamed returns a program's path, as far as it tells which program that is.
func (p *pwsh) programNamed(name value) value {
	name = p.localPath(name)
	dir, base := path.Split(name.text)
	switch {
	case slices.Contains([]string{"eval", "source", "export", "trap", "alias", "unset"}, name.text):
		return name.withText(name.text + ".exe") // PowerShell has none of bash's builtins
	case strings.HasSuffix(base, ".ps1"): // a script file is not seen into, whatever its name
		return name.withText(dir + starForHoles(base))
	case name.text == hole && len(name.found) == 1:
		// As in & (Get-ChildItem -Recurse -Filter signtool.exe)[0].
		if names := name.found[0].Include; len(names) == 1 && !hasPathWildcard(names[0]) {
			return literal(hole + "/" + names[0])
		}
	}
	return name
}

// wordsOf returns the words that a program gets for an argument.
func (p *pwsh) wordsOf(x argument) []value {
	switch {
	case x.parameter != "" && !x.attached:
		return []value{literal("-" + x.parameter)}
	case x.parameter != "":
		return p.joined([]value{literal("-" + x.parameter), joinValues(x.items, ",")}, ":")
	case len(x.items) > 1 && strings.Contains(x.source, ",") && !strings.ContainsAny(x.source, " ("):
		return p.joined(x.items, ",") // as in --json number,title
	case x.bare && hasPathWildcard(x.source) && !strings.HasPrefix(x.source, "-"):
		// On Linux PowerShell expands it, and on Windows the program may. Both leave out hidden names.
		matches := p.matchNames(p.localPath(x.items[0]), false)
		for i := range matches {
			matches[i].spelling = x.source
		}
		return matches
	}
	return x.items
}

// callBlock follows a function or a block. Unless it is dotted, what it sets may or may not outlast it.
func (p *pwsh) callBlock(v value, args []argument, input piped, dotted bool) {
	const maxRecursion = 2
	if !v.isBlock() {
		p.unreadable("a block that is run is computed when the script runs")
		return
	}
	block := v.object.block
	if p.running[block] > maxRecursion {
		return
	}
	mark := p.mark()
	loop, inPipe := p.loop, p.inPipe
	p.loop, p.inPipe = nil, nil
	p.running[block]++
	p.inScope(&p.call, func() {
		for _, name := range []string{"_", "input", "args"} {
			p.call.hidden[variableKey(name)] = p.get(variableKey(name))
		}
		for _, param := range block.Params {
			p.call.hidden[variableKey(param.Name)] = p.get(variableKey(param.Name))
		}
		p.forEachChoice(func() { p.runBody(block, args, input) })
	})
	p.running[block]--
	p.loop, p.inPipe = loop, inPipe
	if !dotted {
		p.addOuterValues(mark)
	}
}

func (p *pwsh) runBody(block *powershell.Block, args []argument, input piped) {
	if !input.given {
		p.bindParams(block, args)
		p.runAll(block.Statements)
		return
	}
	p.setVariable("input", input.items)
	p.forEach("_", input.items, func() {
		p.loop = nil // a break here leaves more than the block
		p.bindParams(block, append(slices.Clip(args), argument{items: p.variable("_")}))
		p.runAll(block.Statements)
	})
}

// addOuterValues lets each variable and function also be what it was at mark.
func (p *pwsh) addOuterValues(mark int) {
	seen := map[string]bool{}
	p.spend(len(p.trail) - mark)
	for _, c := range slices.Clone(p.trail[mark:]) {
		if strings.HasPrefix(c.key, variablePrefix) && !seen[c.key] {
			seen[c.key] = true
			p.set(c.key, p.get(c.key).union(c.old)...)
		}
	}
}

// bindParams gives a block's parameters their values, and $args the others.
func (p *pwsh) bindParams(block *powershell.Block, args []argument) {
	c := &cmdletCall{cmdlet: cmdlet{open: true}, args: args, bound: map[string][]value{}}
	for _, param := range block.Params {
		x := cmdletParameter{names: []string{param.Name}, kind: asData, positional: true}
		if slices.ContainsFunc(param.Types, func(name string) bool { return typeKey(name) == "switch" }) {
			x.kind, x.positional = asSwitch, false
		}
		c.parameters = append(c.parameters, x)
	}
	p.spend(len(args) * len(c.parameters))
	c.bind()
	p.setVariable("args", c.rest)
	for _, param := range block.Params {
		items, isGiven := c.bound[param.Name]
		if !isGiven && param.Default != nil {
			items = p.evaluate(param.Default)
		} else if !isGiven {
			items = []value{literal(p.unsetValue("null"))}
		}
		for _, name := range param.Types {
			if typeKey(name) != "scriptblock" {
				items = p.convert(name, items)
			}
		}
		p.setVariable(param.Name, items)
	}
}

// runBlocksIn runs the blocks among items, or in their tables, on input. It returns what they emit.
func (p *pwsh) runBlocksIn(items, input []value) (emitted []value) {
	for _, v := range items {
		if v.isBlock() {
			emitted = append(emitted, p.collect(func() { p.callBlock(v, nil, piped{input, true}, false) })...)
		}
		if !v.isTable() {
			continue
		}
		for _, f := range v.object.fields {
			p.nested(func() { emitted = append(emitted, p.runBlocksIn(f.items, input)...) })
		}
	}
	return emitted
}
