package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/powershell"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/spelling"
)

// PowerShell's variables and functions have keys of their own in the state, in lower case.
// Those of the environment are shared with bash.
const (
	variablePrefix = "$"
	functionPrefix = "()"
)

func variableKey(name string) string { return variablePrefix + strings.ToLower(name) }

// withoutScope returns the name in $script:name. All scopes are followed as one.
func withoutScope(name string) string {
	scopes := []string{"global", "script", "local", "private", "using", "variable"}
	if scope, rest, ok := strings.Cut(name, ":"); ok && slices.Contains(scopes, strings.ToLower(scope)) {
		return rest
	}
	return name
}

// automaticVariables are set by PowerShell itself, to something that is not known.
var automaticVariables = []string{
	"?", "$", "^", "args", "input", "error", "lastexitcode", "matches", "pid", "host", "myinvocation",
	"executioncontext", "psversiontable", "pshome", "psedition", "psboundparameters", "pscmdlet", "iswindows",
	"islinux", "ismacos", "psscriptroot", "pscommandpath",
}

// variable returns $name.
func (p *pwsh) variable(name string) []value {
	name = withoutScope(name)
	lower := strings.ToLower(name)
	switch lower {
	case "null":
		return nil
	case "true", "false":
		return []value{literal(lower)}
	case "home":
		return []value{literal(p.env.Home)}
	case "pwd":
		return []value{literal(p.cwd())}
	case "psitem":
		name = "_"
	}
	if strings.HasPrefix(lower, "env:") {
		return []value{p.environment(name[len("env:"):])}
	}
	if strings.Contains(name, ":") {
		p.unreadable("a variable stands for a file, a function or an alias")
	}
	if b := p.pick(variableKey(name)); b != nil && p.canSee(b) {
		return b.items
	}
	switch {
	case name == "_":
		return []value{literal("")}
	case lower == "profile":
		return []value{literal(p.env.Home + "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1")}
	case slices.Contains(automaticVariables, lower):
		return []value{unknown()}
	}
	return []value{literal(p.unsetValue(name))}
}

func (p *pwsh) setVariable(name string, items []value) {
	p.set(variableKey(withoutScope(name)), &binding{items: items, shellDepth: p.shellDepth})
}

// environment returns $env:name. Windows takes the name in any letter case.
func (p *pwsh) environment(name string) value {
	upper := strings.ToUpper(name)
	if _, isInherited := p.inherited(name); isInherited && !p.isSet(upper) {
		return p.valueOf(name)
	}
	_, isInherited := p.inherited(upper)
	hasValue := isInherited || p.isSet(upper)
	if folder := p.knownFolder(name); folder != "" && !hasValue {
		return literal(folder)
	}
	return p.valueOf(cmp.Or(upper, "_"))
}

// knownFolder returns one of Windows' folders, by the name of its variable or by .NET's name for it.
func (p *pwsh) knownFolder(name string) string {
	switch strings.ToLower(name) {
	case "userprofile":
		return p.env.Home
	case "temp", "tmp":
		return p.env.Temp
	case "appdata", "applicationdata":
		return p.env.Home + "/AppData/Roaming"
	case "localappdata", "localapplicationdata":
		return p.env.Home + "/AppData/Local"
	case "desktop":
		return p.env.Home + "/Desktop"
	case "mydocuments", "personal":
		return p.env.Home + "/Documents"
	}
	return ""
}

// environmentLike returns the variables that a name with wildcards stands for.
func (p *pwsh) environmentLike(name value) value {
	switch {
	case name.text == "" || name.text == "*":
		return p.wholeEnvironment(isExported)
	case name.known() && !hasWildcard(name.text):
		return p.environment(name.text)
	case secret.Named(strings.Trim(name.text, "*")):
		return p.wholeEnvironment(isExported)
	}
	return unknownFrom(name.from)
}

func (p *pwsh) setEnvironment(name, v value) {
	if !name.known() {
		p.loads++
		p.altered = true
		p.load(v)
		return
	}
	p.exportForCommand(strings.ToUpper(name.text), bind(v))
	if name.text != strings.ToUpper(name.text) && !strings.EqualFold(name.text, "PATH") {
		p.set(name.text, &binding{items: []value{v}, exported: true}) // for a program on Linux
	}
}

// runAssignment returns what is assigned.
func (p *pwsh) runAssignment(s *powershell.Assignment) []value {
	items := p.evaluate(s.Value)
	switch s.Operator {
	case "":
	case "??":
		if p.chooseBool() {
			return p.evaluate(s.Target)
		}
	default:
		items = p.operate(s.Operator, p.evaluate(s.Target), items)
	}
	p.assignTo(s.Target, items)
	return items
}

func (p *pwsh) assignTo(target powershell.Node, items []value) {
	p.assignments++
	switch t := target.(type) {
	case *powershell.Variable:
		p.assignVariable(t.Name, items)
	case *powershell.Type:
		p.assignTo(t.Operand, p.convert(t.Name, items))
	case *powershell.Group:
		for _, inner := range t.Statements {
			p.assignTo(inner, items)
		}
	case *powershell.List: // $first, $rest = …
		for i, part := range t.Items {
			share := []value{anyOf(items)}
			if len(items) == len(t.Items) {
				share = items[i : i+1]
			}
			p.assignTo(part, share)
		}
	case *powershell.Member:
		name := stringOf(p.evaluate(t.Name))
		if t.Static && strings.EqualFold(name.text, "CurrentDirectory") {
			p.unreadable(".NET is given another working folder")
		}
		p.assignInside(t.Of, name, items)
	case *powershell.Index:
		p.assignInside(t.Of, stringOf(p.evaluate(t.Key)), items)
	default:
		p.unreadable("something is assigned that is not a variable")
	}
}

func (p *pwsh) assignVariable(name string, items []value) {
	drive, rest, hasDrive := strings.Cut(withoutScope(name), ":")
	switch {
	case !hasDrive:
		if strings.EqualFold(drive, "PSDefaultParameterValues") && slices.ContainsFunc(items, hasHiddenDefault) {
			p.unreadable("$PSDefaultParameterValues gives cmdlets arguments that are not seen")
		}
		p.setVariable(name, items)
	case strings.EqualFold(drive, "env"):
		p.setEnvironment(literal(rest), stringOf(items))
	default:
		p.unreadable("a variable stands for a file, a function or an alias")
	}
}

// hasHiddenDefault reports whether a table of default arguments may set a parameter that matters here.
func hasHiddenDefault(table value) bool {
	return !table.isTable() || slices.ContainsFunc(table.object.fields, func(f field) bool {
		_, parameter, _ := strings.Cut(strings.ToLower(f.name), ":")
		isUsual := spelling.HasPrefix(parameter, "encoding", "erroraction", "usebasicparsing", "confirm", "verbose")
		return !isUsual && strings.Contains(strings.ToLower(cmdletTable), strings.Trim(parameter, hole))
	})
}

// assignInside follows setting a member or an index of what container names.
func (p *pwsh) assignInside(container powershell.Node, key value, items []value) {
	old := p.evaluate(container)
	var changed []value
	switch v, isVariable := container.(*powershell.Variable); {
	case len(old) == 1 && old[0].isTable():
		changed = []value{tableOf(append(old[0].fieldsBut(key.text), field{key.text, items}))}
	case isVariable && strings.EqualFold(v.Name, "PSDefaultParameterValues"):
		changed = []value{tableOf([]field{{key.text, items}})}
	default:
		changed = added(old, items)
	}
	switch container.(type) {
	case *powershell.Variable, *powershell.Member, *powershell.Index:
		p.nested(func() { p.assignTo(container, changed) })
	}
}

// added returns a list, or an object of unknown make, after items have been put into it.
func added(old, items []value) []value {
	if len(old) == 1 && !old[0].inArray {
		one := old[0]
		one.from = one.from.and(originOfAll(items))
		return []value{one}
	}
	return asArray(slices.Concat(old, items))
}

// fileProperty returns a property of a file's or a command's object, and false if it is no path.
func fileProperty(file value, name string) (value, bool) {
	switch name {
	case "fullname", "path", "pspath", "providerpath", "source", "localpath", "absoluteuri", "currentuserallhosts":
		return stringOf([]value{file}), true
	case "name":
		return stringOf([]value{file.withText(path.Base(file.text))}), file.isFile()
	case "directory", "directoryname", "parent", "psparentpath":
		return value{text: dirname(file.text), object: fileObject}, file.isFile()
	}
	return value{}, false
}
