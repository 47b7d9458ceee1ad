package shell

import (
	"slices"
	"strconv"
	"strings"

	"hookpin/internal/parse/powershell"
	"hookpin/internal/parse/spelling"
)

// object is what a value of PowerShell's is, if it is more than a string.
type object struct {
	block  *powershell.Block
	fields []field // of a table
}

type field struct {
	name  string
	items []value
}

// fileObject marks a path as a file's object, such as Get-Item gives.
var fileObject = &object{}

func blockValue(block *powershell.Block) value {
	return value{text: hole, object: &object{block: block}}
}

func tableOf(fields []field) value {
	table := value{text: hole, object: &object{fields: fields}}
	for _, f := range fields {
		table.from = table.from.and(literal(f.name).asOrigin()).and(originOfAll(f.items))
	}
	return table
}

func (v value) isBlock() bool { return v.object != nil && v.object.block != nil }

func (v value) isTable() bool { return v.object != nil && v.object != fileObject && !v.isBlock() }

func (v value) isFile() bool { return v.object == fileObject }

// fieldsBut returns the fields of a table that have another name.
func (v value) fieldsBut(name string) []field {
	isNamed := func(f field) bool { return name != hole && strings.EqualFold(f.name, name) }
	return slices.DeleteFunc(slices.Clone(v.object.fields), isNamed)
}

func asArray(items []value) []value {
	items = slices.Clone(items)
	for i := range items {
		items[i].inArray = true
	}
	return items
}

// stringOf returns items as one string, as "$items" does.
func stringOf(items []value) value {
	v := joinValues(items, " ")
	v.object, v.inArray, v.isList = nil, false, false
	return v
}

func asStrings(items []value) (each []value) {
	for i := range items {
		each = append(each, stringOf(items[i:i+1]))
	}
	return each
}

// derived returns something unknown that was computed from lists.
func derived(lists ...[]value) []value {
	return []value{unknownFrom(originOfAll(slices.Concat(lists...)))}
}

// evaluate returns what an expression or a statement gives.
func (p *pwsh) evaluate(n powershell.Node) []value {
	items := []value{unknown()}
	p.nested(func() { items = p.evaluateNested(n) })
	p.spend(len(items) / arrayItemsPerStep)
	return items
}

func (p *pwsh) evaluateNested(n powershell.Node) []value {
	switch e := n.(type) {
	case nil:
		return nil
	case *powershell.Text:
		return []value{p.fromSource(e.Value)}
	case *powershell.Expandable:
		parts := make([]value, len(e.Parts))
		for i, part := range e.Parts {
			items := p.evaluate(part)
			if _, isVariable := part.(*powershell.Variable); isVariable && items == nil {
				// A script usually tests for $null first, so that counts as a variable that nothing sets.
				items = []value{literal(p.unsetValue("null"))}
			}
			parts[i] = stringOf(items)
		}
		return p.joined(parts, "")
	case *powershell.Variable:
		return p.variable(e.Name)
	case *powershell.Block:
		p.made = append(p.made, e)
		return []value{blockValue(e)}
	case *powershell.Group:
		return p.evaluateGroup(e)
	case *powershell.List:
		return asArray(p.evaluateAll(e.Items))
	case *powershell.Table:
		fields := make([]field, len(e.Keys))
		for i, key := range e.Keys {
			fields[i] = field{stringOf(p.evaluate(key)).text, p.evaluate(e.Values[i])}
		}
		return []value{tableOf(fields)}
	case *powershell.Type:
		if e.Operand == nil {
			return []value{unknown()}
		}
		return p.convert(e.Name, p.evaluate(e.Operand))
	case *powershell.Member:
		return p.evaluateMember(e)
	case *powershell.Index:
		return p.index(p.evaluate(e.Of), p.evaluate(e.Key))
	case *powershell.Operation:
		return p.evaluateOperation(e)
	case *powershell.Assignment:
		return p.runAssignment(e)
	}
	return p.collect(func() { p.run(n) })
}

func (p *pwsh) evaluateAll(nodes []powershell.Node) (items []value) {
	for _, n := range nodes {
		items = append(items, p.evaluate(n)...)
	}
	return items
}

func (p *pwsh) evaluateGroup(group *powershell.Group) (items []value) {
	if len(group.Statements) == 1 {
		items = p.evaluate(group.Statements[0])
	} else {
		items = p.collect(func() { p.runAll(group.Statements) })
	}
	if group.IsArray {
		return asArray(items)
	}
	return items
}

// joined returns one string, which is paid for: $x += $x doubles it.
func (p *pwsh) joined(parts []value, separator string) []value {
	size := 0
	for _, part := range parts {
		size += len(part.text) + len(separator)
	}
	if !p.spend(size / bytesPerStep) {
		return []value{unknown()}
	}
	return []value{stringOf([]value{joinValues(parts, separator)})}
}

// index returns any one of items, since filters and branches leave their positions unknown.
func (p *pwsh) index(items, key []value) []value {
	switch {
	case len(items) == 0:
		return derived()
	case len(items) == 1 && items[0].isTable():
		return p.fieldOf(items[0], stringOf(key))
	case len(items) > maxBindings:
		return []value{anyOf(items)}
	case len(items) == 1 && !items[0].inArray && !items[0].isFile() && items[0].found == nil:
		return derived(items) // a character of a string
	}
	item := items[p.choose(len(items))]
	item.inArray = false
	return []value{item}
}

// fieldOf returns a field of a table. For an unknown name, or one such as Values, it returns them all.
func (p *pwsh) fieldOf(table, name value) (all []value) {
	p.spend(len(table.object.fields))
	for _, f := range table.object.fields {
		if strings.EqualFold(f.name, name.text) && name.known() {
			return f.items
		}
		all = append(all, f.items...)
	}
	if name.known() && !strings.HasPrefix(strings.ToLower(name.text), "value") {
		return derived([]value{table})
	}
	return []value{anyOf(all)}
}

// property returns a property of each of items.
func (p *pwsh) property(items []value, name value) (all []value) {
	lower := strings.ToLower(name.text)
	if lower == "count" || lower == "length" || len(items) == 0 {
		return derived()
	}
	if lower == "historysavepath" { // of Get-PSReadLineOption; a shell's history holds credentials
		folder := p.knownFolder("appdata") + "/Microsoft/Windows/PowerShell/PSReadLine"
		return []value{literal(folder + "/ConsoleHost_history.txt")}
	}
	var unknowns []value
	for _, item := range items {
		item.inArray = false
		if item.isTable() {
			all = append(all, p.fieldOf(item, name)...)
		} else if v, isPath := fileProperty(item, lower); isPath {
			all = append(all, v)
		} else {
			unknowns = append(unknowns, item)
		}
	}
	if unknowns != nil {
		all = append(all, derived(unknowns)...)
	}
	return all
}

func (p *pwsh) evaluateOperation(e *powershell.Operation) []value {
	left := p.evaluate(e.Operands[0])
	if len(e.Operands) == 1 {
		if e.Operator == "-join" {
			return p.joined(left, "")
		}
		if e.Operator == "++" {
			p.assignTo(e.Operands[0], derived())
		}
		return derived(left)
	}
	switch e.Operator {
	case "?":
		return p.evaluate(e.Operands[1+p.choose(2)])
	case "??":
		if p.chooseBool() {
			return left
		}
		return p.evaluate(e.Operands[1])
	case "-and", "-or":
		p.maybe(func() { p.evaluate(e.Operands[1]) })
		return derived()
	case "-as":
		name := hole
		if t, isType := e.Operands[1].(*powershell.Type); isType && t.Operand == nil {
			name = t.Name
		}
		return p.convert(name, left)
	}
	return p.operate(e.Operator, left, p.evaluate(e.Operands[1]))
}

// operate returns what an operator makes of two operands.
func (p *pwsh) operate(operator string, left, right []value) []value {
	p.runBlocksIn(right, left) // as after -replace and -split
	isArray := len(left) != 1 || left[0].inArray
	switch {
	case operator == "+" && isArray:
		return asArray(slices.Concat(left, right))
	case operator == "+" && left[0].isTable() && len(right) == 1 && right[0].isTable():
		return []value{tableOf(slices.Concat(left[0].object.fields, right[0].object.fields))}
	case operator == "+" && !isNumber(left[0].text):
		return p.joined([]value{left[0], stringOf(right)}, "")
	case operator == "-join":
		return p.joined(left, stringOf(right).text)
	case operator == "-f":
		return p.format(stringOf(left), right)
	case strings.HasSuffix(operator, "match"):
		p.setVariable("matches", derived(left))
	}
	if isArray && spelling.HasSuffix(operator, "eq", "ne", "like", "match") { // these filter an array
		return someOf(left)
	}
	return derived(left, right)
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

// format follows "{0}" -f args. A placeholder with a width or a form is unknown.
func (p *pwsh) format(form value, args []value) []value {
	parts := []value{{from: form.from}}
	for rest := form.text; rest != ""; {
		before, after, _ := strings.Cut(rest, "{")
		placeholder, after, isClosed := strings.Cut(after, "}")
		parts = append(parts, literal(before))
		if i, err := strconv.Atoi(placeholder); err == nil && 0 <= i && i < len(args) {
			parts = append(parts, args[i])
		} else if isClosed {
			parts = append(parts, unknownFrom(originOfAll(args).and(form.asOrigin())))
			p.spend(len(args))
		}
		rest = after
	}
	return p.joined(parts, "")
}
