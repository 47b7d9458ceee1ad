package shell

import (
	"slices"
	"strings"

	"hookpin/internal/parse/powershell"
	"hookpin/internal/show"
)

// .NET can do anything, so only the types and methods in the table are followed. Any other is unreadable.

func (p *pwsh) evaluateMember(m *powershell.Member) []value {
	of, reads := p.evaluateHolding(m.Of)
	name := stringOf(p.evaluate(m.Name))
	lower := strings.ToLower(name.text)
	if lower == "count" || lower == "length" {
		p.reportUsed(reads)
	} else {
		p.reportShown(reads)
	}
	args := make([]argument, len(m.Args))
	for i, n := range m.Args {
		args[i].items = p.evaluate(n)
	}

	switch {
	case !m.IsCall && lower == "directoryseparatorchar":
		return []value{literal("/")}
	case lower == "invokeprovider": // its methods have harmless names, and do what the cmdlets for files do
		p.unreadable("$ExecutionContext.InvokeProvider is not followed")
		return derived()
	case !m.IsCall:
		return p.property(of, name)
	case m.Static:
		owner := hole
		if t, isType := m.Of.(*powershell.Type); isType {
			owner = t.Name
		}
		return p.callMethod(typeKey(owner)+"::"+lower, nil, args)
	}
	result := p.callMethod("."+lower, of, args)
	if method := p.cmdletCalled("." + lower); method != nil && method.action == actAdd {
		p.addTo(m.Of, args)
	}
	return result
}

// addTo follows list.Add(item) and table.Add(key, item).
func (p *pwsh) addTo(container powershell.Node, args []argument) {
	key := unknown()
	if len(args) == 2 {
		key, args = stringOf(args[0].items), args[1:]
	}
	p.assignInside(container, key, itemsOf(args))
}

// typeKey returns a type's name as the table has it.
func typeKey(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(name), "[")
	return strings.TrimPrefix(name, "system.")
}

// convert follows [name]items, which may call a constructor.
func (p *pwsh) convert(name string, items []value) []value {
	key := typeKey(name)
	converted := p.callMethod(key+"::new", nil, []argument{{items: items}})
	switch {
	case key == "void":
		return nil
	case key == "string" && !strings.Contains(name, "["):
		return []value{stringOf(items)}
	case key == "array" || strings.Contains(name, "[") || strings.HasSuffix(key, "list"):
		return asArray(converted)
	}
	return converted
}

// callMethod follows a method, by its name in the table.
func (p *pwsh) callMethod(name string, this []value, args []argument) []value {
	method := p.cmdletCalled(name)
	// A file's Replace moves it.
	replacesFile := name == ".replace" && slices.ContainsFunc(this, value.isFile)
	if method == nil || replacesFile || strings.Contains(name, hole) {
		const maxShown = 80
		p.unreadable("the .NET method " + show.Clip(starForHoles(name), maxShown) + " is not followed")
		return derived(this, itemsOf(args))
	}
	c := &cmdletCall{cmdlet: *method, args: args, bound: map[string][]value{}, isMethod: true}
	if _, takesThis := method.parameter("This"); takesThis {
		c.bound["This"] = this
	}
	c.bindByPosition(args)
	return p.collect(func() { p.runCmdlet(c) })
}

// editStrings follows the methods of strings that paths are made with.
func (p *pwsh) editStrings(c *cmdletCall) (results []value) {
	if len(c.rest) > 2 || !stringOf(c.rest).known() {
		return derived(c.input.items, c.rest)
	}
	for _, v := range c.input.items {
		v.inArray = false
		if v.text == hole && !strings.HasPrefix(c.name, ".trim") {
			results = append(results, derived([]value{v})...)
			continue
		}
		for _, text := range p.editString(c.name, v.text, c.rest) {
			results = append(results, v.withText(text))
		}
	}
	return results
}

func (p *pwsh) editString(method, text string, args []value) []string {
	characters := joinValues(args, "").text
	if len(args) == 0 {
		characters = " \t\r\n"
	}
	switch method {
	case ".trim":
		return []string{strings.Trim(text, characters)}
	case ".trimstart":
		return []string{strings.TrimLeft(text, characters)}
	case ".trimend":
		return []string{strings.TrimRight(text, characters)}
	case ".tolower", ".tolowerinvariant":
		return []string{strings.ToLower(text)}
	case ".toupper", ".toupperinvariant":
		return []string{strings.ToUpper(text)}
	case ".split":
		if len(characters) == 1 && len(args) == 1 {
			return strings.Split(text, characters)
		}
	case ".replace":
		if len(args) == 2 && p.spend(strings.Count(text, args[0].text)*len(args[1].text)/bytesPerStep) {
			return []string{strings.ReplaceAll(text, args[0].text, args[1].text)}
		}
	}
	return []string{hole}
}
