package shell

import (
	"slices"
	"strings"
)

// cmdletCall is one run of a cmdlet or a method, being followed.
type cmdletCall struct {
	cmdlet // a copy, since findPaths may change it for this call

	args     []argument
	input    piped
	bound    map[string][]value // by the first name of each parameter that is given
	rest     []value            // the values that no parameter took
	isMethod bool
	reported bool
}

// bind gives the arguments to the parameters. It returns the name of one that the table lacks, if any.
func (c *cmdletCall) bind() (unbound string) {
	var others []argument
	for i := 0; i < len(c.args); i++ {
		x := c.args[i]
		if x.parameter == "" {
			if x.source != "--" {
				others = append(others, x)
			}
			continue
		}
		parameter, found := c.parameter(x.parameter)
		switch {
		case c.open && !found:
			c.rest = append(c.rest, literal("-"+x.parameter))
			c.rest = append(c.rest, x.items...)
		case !found:
			unbound = x.parameter
		case x.attached:
			c.bound[parameter.name()] = x.items
		case parameter.kind == asSwitch:
			c.bound[parameter.name()] = []value{literal("true")}
		case i+1 < len(c.args):
			i++
			c.bound[parameter.name()] = c.args[i].items
			if c.args[i].parameter != "" {
				c.bound[parameter.name()] = []value{literal(c.args[i].source)}
			}
		}
	}
	c.bindByPosition(others)
	return unbound
}

func (c *cmdletCall) bindByPosition(args []argument) {
	for _, parameter := range c.parameters {
		if parameter.positional && !c.has(parameter.name()) && len(args) > 0 {
			c.bound[parameter.name()] = args[0].items
			args = args[1:]
		}
	}
	c.rest = append(c.rest, itemsOf(args)...)
}

func (c *cmdletCall) has(name string) bool {
	_, isGiven := c.bound[name]
	return isGiven
}

func (c *cmdletCall) text(name string) value { return stringOf(c.bound[name]) }

// mayBeOn reports whether a switch is given, and not as -Name:$false.
func (c *cmdletCall) mayBeOn(name string) bool {
	return !slices.Contains([]string{"", "false", "0", "topdirectoryonly"}, strings.ToLower(c.text(name).text))
}

// runCmdlet follows a call whose arguments are bound.
func (p *pwsh) runCmdlet(c *cmdletCall) {
	if p.runForEachInput(c) {
		return
	}
	var names []value // of the variables that get the output
	for _, parameter := range c.parameters {
		items, isGiven := c.bound[parameter.name()]
		switch {
		case parameter.kind == asInput && isGiven:
			c.input = piped{slices.Concat(c.input.items, items), true}
		case parameter.kind == asVariable:
			names = append(names, items...)
		}
	}
	if names != nil && p.outPipe != nil {
		p.outPipe.leaks = true
	}

	var output []value
	onlyTells := c.text("WhatIf").text == "true" && c.program != nil
	if !onlyTells {
		var hasWork bool
		output, hasWork = p.findPaths(c)
		if hasWork {
			output = append(output, p.act(c)...)
		}
	}
	if !c.reported && !c.isMethod {
		p.reportCmdlet(c)
	}
	for _, name := range names {
		p.assignVariable(strings.TrimPrefix(name.text, "+"), output)
	}
	p.emit(output)
}

// runForEachInput follows a call such as `Rename-Item -NewName { … }`, whose blocks give
// an argument for each piped item. It reports whether c is one.
func (p *pwsh) runForEachInput(c *cmdletCall) bool {
	isDelayed := func(x cmdletParameter) bool { return slices.ContainsFunc(c.bound[x.name()], value.isBlock) }
	takesPaths := c.program != nil || c.action == actNewItem || c.action == actJoinPath
	if !takesPaths || !slices.ContainsFunc(c.parameters, isDelayed) {
		return false
	}
	outer := p.get(variableKey("_"))
	p.forEach("_", c.input.items, func() {
		one := *c
		one.input.items = p.variable("_")
		one.bound = map[string][]value{}
		for _, x := range c.parameters {
			if isDelayed(x) {
				one.bound[x.name()] = []value{stringOf(p.runBlocksIn(c.bound[x.name()], one.input.items))}
			} else if c.has(x.name()) {
				one.bound[x.name()] = c.bound[x.name()]
			}
		}
		p.runCmdlet(&one)
	})
	p.set(variableKey("_"), outer...)
	return true
}

// command returns the call as command rules see it under its own name, with each parameter's full name.
func (p *pwsh) command(c *cmdletCall) *Command {
	c.reported = true
	words := []value{literal(c.name)}
	for _, x := range c.args {
		if x.parameter != "" {
			option := "-" + x.parameter
			if parameter, found := c.parameter(x.parameter); found {
				option = "-" + parameter.name()
			}
			if x.isOff() {
				words = append(words, literal(option+"=false"))
				continue
			}
			words = append(words, literal(option))
		}
		for _, v := range x.items {
			if c.has("Path") {
				v = v.withText(strings.ReplaceAll(v.text, `\`, "/"))
			}
			words = append(words, v)
		}
	}
	line := &spec{traits: traitLongOptions}
	if c.neutral {
		line.traits |= traitNeutral
	}
	command := p.newCommand(words, line.traits)
	_, command.args = p.sortArgs(line, words[1:])
	command.cwd, command.env = p.cwd(), &p.env
	return command
}

// reportCmdlet reports a call that no program stands for, or whose program is not followed.
func (p *pwsh) reportCmdlet(c *cmdletCall) {
	command := p.command(c)
	if c.program != nil {
		_, kin := p.identify(literals(c.program))
		kin.cmdlet, kin.Neutral = command, command.Neutral
		command = kin
	}
	if !c.neutral {
		p.outlets++
	}
	p.reportCommand(command)
}

// runKin follows the program that does the same as the cmdlet, and returns its output.
func (p *pwsh) runKin(c *cmdletCall) []value {
	argv := literals(c.program)
	var operands []value
	for _, x := range c.parameters {
		for _, v := range programValues(c, x) {
			switch {
			case x.option == "":
				operands = append(operands, asOperand(v))
			case x.kind == asSwitch:
				argv = append(argv, literal(x.option))
			default:
				argv = append(argv, literal(x.option), v)
			}
		}
	}
	return p.runAs(c, append(argv, operands...))
}

// programValues returns what the program is handed for a parameter.
func programValues(c *cmdletCall, x cmdletParameter) (values []value) {
	items := c.bound[x.name()]
	switch x.kind {
	case asData, asInput, asVariable:
		return nil
	case asSwitch:
		// An append that may not be one is judged as replacing.
		isDoubtfulAppend := x.option == "-a" && !c.text(x.name()).known()
		if x.option == "" || !c.mayBeOn(x.name()) || isDoubtfulAppend {
			return nil
		}
		return []value{{}}
	case asForm:
		return formValues(items)
	}
	return items
}

// formValues returns tables as curl's -F takes them, where a file's object stands for its content.
func formValues(tables []value) (values []value) {
	for _, table := range tables {
		values = append(values, unknownFrom(table.asOrigin()))
		if !table.isTable() {
			continue
		}
		for _, f := range table.object.fields {
			for _, v := range f.items {
				if v.isFile() {
					values = append(values, v.withText("@"+v.text))
				}
			}
		}
	}
	return values
}

// asOperand keeps a program from taking v for an option.
func asOperand(v value) value {
	if isDashed(v.text) {
		return v.withText("./" + v.text)
	}
	return v
}

// runAs follows a program in the place of the cmdlet.
func (p *pwsh) runAs(c *cmdletCall, argv []value) []value {
	if !c.neutral {
		p.outlets++
	}
	return p.output(c.input, func() {
		s, kin := p.identify(argv)
		kin.cmdlet = p.command(c)
		kin.Neutral = kin.cmdlet.Neutral
		r := invocation{analyzer: p.analyzer, spec: s, cmd: kin, argv: argv}
		r.follow()
		p.builtin(argv)
	})
}
