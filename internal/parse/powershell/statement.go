package powershell

import (
	"slices"
	"strings"
)

// block reads { … }.
func (p *parser) block() *Block {
	p.expect("{")
	block := p.blockBody()
	p.expect("}")
	return block
}

func (p *parser) blockBody() *Block {
	p.deeper()
	defer p.shallower()
	block := &Block{}
	p.skipSeparators()
	for p.seesAttribute() {
		p.typeName()
		p.skipLines()
	}
	if p.takeKeyword("param") {
		block.Params = p.params()
	}
	p.skipSeparators()
	for slices.Contains([]string{"begin", "process", "end"}, p.keyword()) {
		p.takeKeyword(p.keyword())
		block.Statements = append(block.Statements, p.block().Statements...)
		p.skipSeparators()
	}
	block.Statements = append(block.Statements, p.statements()...)
	return block
}

// seesAttribute reports whether something like [CmdletBinding()] comes next, and not a type.
func (p *parser) seesAttribute() bool {
	name, hasBracket := strings.CutPrefix(p.rest(), "[")
	return hasBracket && strings.HasPrefix(strings.TrimLeftFunc(name, isNameCharacter), "(")
}

// params reads ([type]$a = default, …).
func (p *parser) params() (params []Param) {
	p.expect("(")
	p.skipLines()
	for !p.sees(")") && p.err == nil {
		var param Param
		for p.sees("[") {
			if name := p.typeName(); name != "" {
				param.Types = append(param.Types, name)
			}
			p.skipLines()
		}
		p.expect("$")
		param.Name = p.variableName()
		p.skipLines()
		if p.take("=") {
			param.Default = p.item()
		}
		params = append(params, param)
		p.skipLines()
		p.take(",")
		p.skipLines()
	}
	p.expect(")")
	return params
}

// statements reads up to a closing bracket or the end.
func (p *parser) statements() (list []Node) {
	p.skipSeparators()
	for p.peek() != end && !p.seesAny(")}") {
		list = append(list, p.statement())
		p.skipSeparators()
	}
	return list
}

// unreadKeywords start statements that this parser leaves out.
var unreadKeywords = []string{
	"class", "enum", "using", "data", "workflow", "configuration", "dynamicparam", "clean", "begin", "process", "end",
	"param",
}

func (p *parser) statement() Node {
	p.deeper()
	defer p.shallower()
	p.skipLines()
	if p.sees(":") && isNameCharacter(p.second()) { // a loop's label
		p.next()
		p.takeWhile(isNameCharacter)
		p.skipLines()
	}
	start := p.at
	keyword := p.keyword()
	p.at += len(keyword)
	switch keyword {
	case "if":
		return p.ifStatement()
	case "switch":
		return p.switchStatement()
	case "foreach":
		return p.forEach()
	case "for":
		return p.forLoop()
	case "while":
		return &Loop{Head: []Node{p.condition()}, Body: p.block()}
	case "do":
		return p.doLoop()
	case "try":
		return p.try()
	case "trap":
		return &Try{Handlers: []*Block{p.handler()}}
	case "function", "filter":
		return p.function()
	case "return", "exit", "throw", "break", "continue":
		return p.jump(keyword)
	}
	if slices.Contains(unreadKeywords, keyword) {
		p.fail("the keyword " + keyword)
	}
	p.backTo(start)
	return p.chain()
}

// condition reads a pipeline in parentheses.
func (p *parser) condition() Node {
	p.expect("(")
	condition := p.chain()
	p.expect(")")
	return condition
}

func (p *parser) ifStatement() Node {
	clauses := []Clause{{p.condition(), p.block()}}
	for p.takeKeyword("elseif") {
		clauses = append(clauses, Clause{p.condition(), p.block()})
	}
	if p.takeKeyword("else") {
		clauses = append(clauses, Clause{Body: p.block()})
	}
	return &If{Clauses: clauses}
}

func (p *parser) switchStatement() Node {
	s := &Switch{}
	p.skipLines()
	for p.seesAny(dashes) {
		option := strings.ToLower(p.argument().Parameter)
		if strings.HasPrefix(option, "f") {
			p.skipBlanks()
			s.Subject, s.ReadsFile = p.word(), true
		}
		p.skipLines()
	}
	if !s.ReadsFile {
		s.Subject = p.condition()
	}
	p.expect("{")
	p.skipSeparators()
	for p.peek() != end && !p.sees("}") {
		s.Clauses = append(s.Clauses, Clause{p.word(), p.block()})
		p.skipSeparators()
	}
	p.expect("}")
	return s
}

func (p *parser) forEach() Node {
	p.expect("(")
	p.expect("$")
	loop := &ForEach{Variable: p.variableName()}
	if !p.takeKeyword("in") {
		p.unexpected()
	}
	loop.Items = p.chain()
	p.expect(")")
	loop.Body = p.block()
	return loop
}

func (p *parser) forLoop() Node {
	loop := &Loop{}
	p.expect("(")
	p.skipLines()
	if !p.seesAny(";)") {
		loop.Start = p.chain()
	}
	loop.Head = p.statements()
	p.expect(")")
	loop.Body = p.block()
	return loop
}

func (p *parser) doLoop() Node {
	body := p.block()
	if !p.takeKeyword("while") && !p.takeKeyword("until") {
		p.unexpected()
	}
	return &Loop{Head: []Node{p.condition()}, Body: body}
}

func (p *parser) try() Node {
	try := &Try{Body: p.block()}
	for p.takeKeyword("catch") {
		try.Handlers = append(try.Handlers, p.handler())
	}
	if p.takeKeyword("finally") {
		try.Finally = p.block()
	}
	return try
}

// handler reads the types and the block after catch or trap.
func (p *parser) handler() *Block {
	p.skipLines()
	for p.sees("[") {
		p.typeName()
		p.skipLines()
		p.take(",")
		p.skipLines()
	}
	return p.block()
}

func (p *parser) function() Node {
	p.skipLines()
	name := p.takeWhile(func(c rune) bool { return isNameCharacter(c) || strings.ContainsRune("-:.", c) })
	p.skipLines()
	var params []Param
	if p.sees("(") {
		params = p.params()
	}
	body := p.block()
	body.Params = append(params, body.Params...)
	return &Function{Name: name, Body: body}
}

func (p *parser) jump(keyword string) Node {
	p.skipBlanks()
	switch {
	case p.endsCommand():
		return &Jump{Keyword: keyword}
	case keyword == "break" || keyword == "continue":
		return &Jump{Keyword: keyword, Value: p.word()}
	}
	return &Jump{Keyword: keyword, Value: p.chain()}
}
