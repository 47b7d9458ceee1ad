package powershell

import (
	"slices"
	"strings"
	"unicode"
)

// startsExpression reports whether what comes next is an expression, and not the name of a command.
func (p *parser) startsExpression() bool {
	if p.seesAny("$@([{,!+" + dashes + singleQuotes + doubleQuotes) {
		return true
	}
	start := p.at
	isNumber := p.number() != ""
	p.backTo(start)
	return isNumber
}

// number moves past a number, unless it only starts a word such as 7z.
func (p *parser) number() string {
	start := p.at
	isDigit := func(c rune) bool { return '0' <= c && c <= '9' }
	if p.take("0x") {
		p.takeWhile(func(c rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, c) })
	}
	p.takeWhile(isDigit)
	if p.sees(".") && isDigit(p.second()) {
		p.next()
		p.takeWhile(isDigit)
	}
	hasDigits := p.at > start
	suffix := strings.ToLower(p.takeWhile(isNameCharacter))
	isExponent := strings.TrimRight(suffix, "0123456789") == "e" && suffix != "e"
	isUnit := slices.Contains([]string{"", "l", "d", "kb", "mb", "gb", "tb"}, suffix)
	standsAlone := endsWord(p.peek()) || p.seesAny("!#%*+/<=>]:"+dashes) || p.sees("..")
	hasKnownSuffix := isUnit || isExponent
	if !hasDigits || !hasKnownSuffix || !standsAlone {
		p.backTo(start)
		return ""
	}
	return p.text[start:p.at]
}

// commas says whether a comma makes a list, or ends the expression as among a method's arguments.
type commas bool

const (
	commaJoins commas = true
	commaEnds  commas = false
)

func (p *parser) expression() Node { return p.ternary(commaJoins) }

func (p *parser) item() Node { return p.ternary(commaEnds) }

func (p *parser) ternary(c commas) Node {
	p.deeper()
	defer p.shallower()
	condition := p.binary(0, c)
	if !p.take("?") {
		return condition
	}
	ifTrue := p.ternary(c)
	p.expect(":")
	return &Operation{Operator: "?", Operands: []Node{condition, ifTrue, p.ternary(c)}}
}

// binary reads operands and the operators between them that bind more tightly than above.
func (p *parser) binary(above int, c commas) Node {
	left := p.list(c)
	for {
		start := p.at
		operator := p.operator()
		strength := strengthOf(operator)
		if strength <= above {
			p.backTo(start)
			return left
		}
		left = &Operation{Operator: operator, Operands: []Node{left, p.binary(strength, c)}}
	}
}

// operator moves past an operator, and returns it in lower case with a plain dash.
func (p *parser) operator() string {
	switch {
	case p.second() == '=', p.sees("??="), p.seesRedirection():
		return ""
	case p.take(".."):
		return ".."
	case p.take("??"):
		return "??"
	case p.seesAny("+*/%!"):
		return string(p.next())
	case p.seesAny(dashes):
		p.next()
		return "-" + strings.ToLower(p.takeWhile(unicode.IsLetter))
	}
	return ""
}

// comparisons may also start with c or i, which says whether case matters.
const comparisons = " -eq -ne -gt -ge -lt -le -like -notlike -match -notmatch -replace -contains -notcontains " +
	"-in -notin -split -join -is -isnot -as -shl -shr "

// binaryOperators are in the order of how tightly they bind, the loosest first.
var binaryOperators = []string{
	" -and -or -xor ",
	" -band -bor -bxor ",
	comparisons,
	" ?? ",
	" + - ",
	" * / % ",
	" -f ",
	" .. ",
}

// strengthOf returns 0 for anything but a binary operator.
func strengthOf(operator string) int {
	strength := 1 + slices.IndexFunc(binaryOperators, func(names string) bool {
		return strings.Contains(names, " "+operator+" ")
	})
	namesCase := strings.HasPrefix(operator, "-c") || strings.HasPrefix(operator, "-i")
	if strength == 0 && namesCase && strings.Contains(comparisons, " -"+operator[2:]+" ") {
		return strengthOf("-eq")
	}
	return strength
}

func (p *parser) list(c commas) Node {
	items := []Node{p.unary()}
	p.skipBlanks()
	for c == commaJoins && p.take(",") {
		items = append(items, p.unary())
		p.skipBlanks()
	}
	if len(items) == 1 {
		return items[0]
	}
	return &List{Items: items}
}

// unaryOperator moves past an operator that stands before its operand. It returns ++ for -- too.
func (p *parser) unaryOperator() string {
	start := p.at
	if p.take("++") || p.take("--") {
		return "++"
	}
	operator := p.operator()
	if !slices.Contains([]string{"!", "+", "-", "-not", "-bnot", "-join", "-split"}, operator) {
		p.backTo(start)
		return ""
	}
	return operator
}

func (p *parser) unary() Node {
	p.deeper()
	defer p.shallower()
	p.skipLines()
	if p.take(",") {
		return &List{Items: []Node{p.unary()}}
	}
	if operator := p.unaryOperator(); operator != "" {
		return &Operation{Operator: operator, Operands: []Node{p.unary()}}
	}
	if p.sees("[") {
		return p.typeOrConversion()
	}
	operand := p.suffixes(p.primary(), inExpression)
	p.skipBlanks()
	if p.take("++") || p.take("--") {
		return &Operation{Operator: "++", Operands: []Node{operand}}
	}
	return operand
}

func (p *parser) typeOrConversion() Node {
	t := &Type{Name: p.typeName()}
	if p.sees("::") || p.sees(".") {
		return p.suffixes(t, inExpression)
	}
	p.skipBlanks()
	start := p.at
	hasOperand := p.startsExpression() && !p.sees(",")
	if p.seesAny(dashes) {
		hasOperand = p.unaryOperator() != ""
		p.backTo(start)
	}
	if hasOperand {
		t.Operand = p.unary()
	}
	return t
}

// typeName reads [Name] or [Name[Of]]. For an attribute, such as [Parameter(Mandatory)], it returns nothing.
func (p *parser) typeName() string {
	p.expect("[")
	start := p.at
	for open := 1; open > 0 && p.err == nil; {
		p.takeWhile(func(c rune) bool { return isNameCharacter(c) || strings.ContainsRune(".,+` ", c) })
		switch {
		case p.take("["):
			open++
		case p.take("]"):
			open--
		case open == 1 && p.take("("):
			p.attributeArguments()
			return ""
		default:
			p.unexpected()
		}
	}
	return strings.TrimSpace(strings.TrimSuffix(p.text[start:p.at], "]"))
}

// attributeArguments moves past constants and )]. A block among them would be run.
func (p *parser) attributeArguments() {
	for p.err == nil {
		p.takeWhile(func(c rune) bool {
			return isNameCharacter(c) || unicode.IsSpace(c) || strings.ContainsRune("=,$-.[]", c)
		})
		if !p.seesAny(singleQuotes + doubleQuotes) {
			break
		}
		if _, isConstant := p.primary().(*Text); !isConstant {
			p.fail("code in an attribute")
		}
	}
	p.expect(")")
	p.expect("]")
}

// seesAtForm reports whether an array, a table or a here-string comes next.
func (p *parser) seesAtForm() bool {
	return p.sees("@") && strings.ContainsRune("({"+singleQuotes+doubleQuotes, p.second())
}

func (p *parser) primary() Node {
	p.deeper()
	defer p.shallower()
	switch {
	case p.sees("("):
		return &Group{Statements: []Node{p.condition()}}
	case p.sees("$("), p.sees("@("):
		group := &Group{IsArray: p.next() == '@'}
		p.next()
		group.Statements = p.statements()
		p.expect(")")
		return group
	case p.take("@{"):
		return p.table()
	case p.sees("{"):
		return p.block()
	case p.seesAtForm():
		return p.hereString()
	case p.seesVariable():
		p.next()
		return &Variable{Name: p.variableName()}
	case p.seesAny(singleQuotes + doubleQuotes):
		var s stringBuilder
		p.quoted(&s)
		return s.node()
	}
	number := p.number()
	if number == "" {
		p.unexpected()
	}
	return &Text{Value: number}
}

func (p *parser) table() Node {
	table := &Table{}
	p.skipSeparators()
	for p.peek() != end && !p.sees("}") {
		table.Keys = append(table.Keys, p.name())
		p.expect("=")
		table.Values = append(table.Values, p.statement())
		p.skipSeparators()
	}
	p.expect("}")
	return table
}

// name reads a table's key or the name of a member, which may be computed.
func (p *parser) name() Node {
	if name := p.takeWhile(isNameCharacter); name != "" {
		return &Text{Value: name}
	}
	return p.primary()
}

// A place is where a value stands. In a command, a dot before a blank is no operator.
type place bool

const (
	inCommand    place = true
	inExpression place = false
)

// suffixes reads the members and indexes that are attached to a value.
func (p *parser) suffixes(of Node, where place) Node {
	for {
		if p.sees("?.") || p.sees("?[") {
			p.next()
		}
		dotEndsWord := where == inCommand && endsWord(p.second()) && p.second() != '('
		switch {
		case p.take("["):
			of = &Index{Of: of, Key: p.expression()}
			p.expect("]")
		case p.take("::"):
			of = p.member(&Member{Of: of, Static: true})
		case p.sees(".") && !p.sees("..") && !dotEndsWord:
			p.next()
			of = p.member(&Member{Of: of})
		default:
			return of
		}
	}
}

func (p *parser) member(m *Member) Node {
	p.skipLines()
	m.Name = p.name()
	if p.sees("[") && m.Static && unicode.IsLetter(p.second()) { // a generic method's type
		p.typeName()
	}
	if p.sees("{") { // as in .Where{ … }
		m.IsCall, m.Args = true, []Node{p.block()}
		return m
	}
	m.IsCall = p.take("(")
	if !m.IsCall {
		return m
	}
	p.skipLines()
	for !p.sees(")") && p.err == nil {
		m.Args = append(m.Args, p.item())
		p.skipLines()
		if !p.take(",") {
			break
		}
	}
	p.expect(")")
	return m
}
