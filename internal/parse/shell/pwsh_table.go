package shell

import (
	_ "embed"
	"slices"
	"strings"
)

// cmdletTable says what cmdlets and methods do; its head describes the format. Only PowerShell text looks at it.
//
//go:embed cmdlets.txt
var cmdletTable string

// cmdlet is a line of that table, parsed.
type cmdlet struct {
	name       string
	program    []string // the program that does the same, and the options that it always gets
	action     action
	parameters []cmdletParameter
	neutral    bool
	open       bool // it has parameters that the line leaves out
	alsoNative bool // the name that it was called by is a program's too
}

// cmdletParameter is one parameter under all its names.
type cmdletParameter struct {
	names      []string
	kind       parameterKind
	option     string // of the program
	positional bool
	common     bool // every cmdlet has it
}

// parameterKind says what becomes of a parameter's value.
type parameterKind string

const (
	asSwitch   parameterKind = ""
	asData     parameterKind = "data"     // the program does not get it
	asText     parameterKind = "text"     // the program gets it as it is
	asInput    parameterKind = "input"    // it stands for what is piped in
	asVariable parameterKind = "variable" // the name of a variable that gets the output
	asPath     parameterKind = "path"
	asDest     parameterKind = "dest"  // a path that is the working folder by default
	asGlob     parameterKind = "glob"  // paths with wildcards, which may be piped in
	asFiles    parameterKind = "files" // the same, but piped text is not taken for paths
	asForm     parameterKind = "form"  // a table, whose files are sent
)

func (k parameterKind) isPath() bool {
	return k == asPath || k == asDest || k == asGlob || k == asFiles
}

// cmdletCalled returns the table's line for a name in lower case, or nil.
func (p *pwsh) cmdletCalled(name string) *cmdlet {
	if c, ok := p.cmdlets[name]; ok {
		return c
	}
	p.spend(compileSteps + len(cmdletTable)/tableBytesPerStep)
	p.cmdlets[name] = findCmdlet(name)
	return p.cmdlets[name]
}

func findCmdlet(name string) *cmdlet {
	isMethod := strings.HasPrefix(name, ".") || strings.Contains(name, "::")
	for e := range entries(cmdletTable) {
		alsoNative := !isMethod && e.isCalled(name+"!")
		mayFit := isMethod || !strings.Contains(e.heading, "*") // trying the globs takes most of a search's time
		isCalled := mayFit && e.isCalled(name)
		if !alsoNative && !isCalled {
			continue
		}
		c := &cmdlet{name: name, alsoNative: alsoNative}
		c.parse(e.body)
		if !isMethod {
			if !strings.Contains(name, "-") {
				c.name = cmdletOfAlias(e.heading, name)
			}
			c.parse("@common")
		}
		return c
	}
	return nil
}

// cmdletOfAlias returns the cmdlet that stands last before an alias in a heading.
func cmdletOfAlias(heading, alias string) string {
	first, _, _ := strings.Cut(heading, " ")
	name := strings.TrimSuffix(first, "!")
	for word := range strings.FieldsSeq(heading) {
		if strings.TrimSuffix(word, "!") == alias {
			break
		}
		if strings.Contains(word, "-") {
			name = word
		}
	}
	return name
}

func (c *cmdlet) parse(body string) {
	for word := range strings.FieldsSeq(body) {
		switch word[0] {
		case '@':
			included, _ := findEntry(cmdletTable, word)
			before := len(c.parameters)
			c.parse(included.body)
			for i := before; i < len(c.parameters); i++ {
				c.parameters[i].common = word == "@common"
			}
		case '=':
			c.program = append(c.program, word[1:])
		case '>':
			c.action = action(word[1:])
		case '+':
			c.neutral = c.neutral || word == "+neutral"
			c.open = c.open || word == "+open"
		default:
			c.addParameter(word)
		}
	}
}

// addParameter adds a parameter, in the place of any that an included line gave that name.
func (c *cmdlet) addParameter(word string) {
	word, isNamed := strings.CutPrefix(word, "-")
	word, option, _ := strings.Cut(word, ":")
	names, kind, _ := strings.Cut(word, "=")
	added := cmdletParameter{
		names: strings.Split(names, "|"), kind: parameterKind(kind), option: option, positional: !isNamed,
	}
	c.parameters = slices.DeleteFunc(c.parameters, func(old cmdletParameter) bool { return old.name() == added.name() })
	c.parameters = append(c.parameters, added)
}

func (x cmdletParameter) name() string { return x.names[0] }

// parameter finds a parameter by a name, or by the start of only one parameter's names.
// A cmdlet's own parameters come before the common ones.
func (c *cmdlet) parameter(spelled string) (x cmdletParameter, found bool) {
	isSpelled := func(name string) bool { return strings.EqualFold(name, spelled) }
	isStarted := func(name string) bool { return isSpelled(name[:min(len(name), len(spelled))]) }
	mayBeUnlisted := c.open && len(spelled) <= len("Verb") // Where-Object's -In is not -InputObject
	var own, common []cmdletParameter
	for _, x := range c.parameters {
		switch {
		case slices.ContainsFunc(x.names, isSpelled):
			return x, true
		case !slices.ContainsFunc(x.names, isStarted):
		case mayBeUnlisted && x.common, mayBeUnlisted && x.kind == asInput:
		case x.common:
			common = append(common, x)
		default:
			own = append(own, x)
		}
	}
	if len(own) == 0 {
		own = common
	}
	if len(own) != 1 {
		return cmdletParameter{}, false
	}
	return own[0], true
}
