package powershell

import (
	"strings"
	"unicode"
)

// chain reads an assignment, or pipelines with && and || between them.
func (p *parser) chain() Node {
	chain := &Chain{First: p.pipeline()}
	for p.sees("&&") || p.sees("||") {
		onFailure := p.sees("||")
		p.at += len("&&")
		chain.Links = append(chain.Links, Link{onFailure, p.pipeline()})
	}
	if chain.Links == nil {
		return chain.First
	}
	return chain
}

// pipeline returns a lone expression as it is.
func (p *parser) pipeline() Node {
	p.skipLines()
	var first Stage
	isExpression := p.startsExpression()
	if isExpression {
		first.Node = p.expression()
		if operator, isAssigned := p.assignmentOperator(); isAssigned {
			return &Assignment{Target: first.Node, Operator: operator, Value: p.statement()}
		}
		for p.seesRedirection() {
			first.Redirections = append(first.Redirections, p.redirection())
			p.skipBlanks()
		}
	} else {
		first = p.command()
	}

	pipeline := &Pipeline{Stages: []Stage{first}}
	for p.takePipe() {
		p.skipLines()
		pipeline.Stages = append(pipeline.Stages, p.command())
	}
	if !p.endsCommand() {
		p.unexpected()
	}
	pipeline.Background = !p.sees("&&") && p.take("&")
	if isExpression && len(pipeline.Stages) == 1 && first.Redirections == nil {
		return first.Node
	}
	return pipeline
}

func (p *parser) assignmentOperator() (operator string, found bool) {
	p.skipBlanks()
	for _, operator := range []string{"", "+", "-", "*", "/", "%", "??"} {
		if p.take(operator + "=") {
			return operator, true
		}
	}
	return "", false
}

// takePipe moves past a |, which may start the next line.
func (p *parser) takePipe() bool {
	start := p.at
	p.skipLines()
	if !p.sees("||") && p.take("|") {
		return true
	}
	p.backTo(start)
	return false
}

func (p *parser) endsCommand() bool { return p.peek() == end || p.seesAny("\r\n;|&)}") }

func (p *parser) command() Stage {
	c := &Command{}
	stage := Stage{Node: c}
	followsDot := endsWord(p.second()) || strings.ContainsRune("$"+singleQuotes+doubleQuotes, p.second())
	c.Dotted = p.sees(".") && followsDot
	if c.Dotted || p.sees("&") {
		p.next()
		p.skipBlanks()
	}
	start := p.at
	c.Name.Value = p.word()
	c.Name.Source = p.text[start:p.at]

	parametersEnded := false
	p.skipBlanks()
	for !p.endsCommand() {
		switch {
		case p.seesRedirection():
			stage.Redirections = append(stage.Redirections, p.redirection())
		case p.sees("--%"):
			p.fail("--%")
		case parametersEnded:
			c.Args = append(c.Args, p.value())
		default:
			c.Args = append(c.Args, p.argument())
			parametersEnded = c.Args[len(c.Args)-1].Source == "--"
		}
		p.skipBlanks()
	}
	return stage
}

func (p *parser) seesRedirection() bool {
	namesStream := p.seesAny("123456*") && p.second() == '>'
	return namesStream || p.sees(">")
}

func (p *parser) redirection() Redirection {
	r := Redirection{Stream: '1'}
	if !p.sees(">") {
		r.Stream = p.text[p.at]
		p.next()
	}
	if p.take(">&1") {
		return r
	}
	r.Appends = p.sees(">>")
	p.take(">")
	p.take(">")
	p.skipBlanks()
	r.File = p.word()
	return r
}

// argument reads a parameter or a value.
func (p *parser) argument() Argument {
	start := p.at
	startsName := unicode.IsLetter(p.second()) || p.second() == '_' || p.second() == '?'
	if !p.seesAny(dashes) || !startsName {
		return p.value()
	}
	// A word with any of these in it is a value after all.
	const ofValues = "$`" + singleQuotes + doubleQuotes
	p.next()
	name := p.takeWhile(func(c rune) bool { return !endsWord(c) && !strings.ContainsRune(".[:"+ofValues, c) })
	isListed := p.sees(",") // as in -Wl,-rpath
	if p.seesAny(ofValues) || isListed {
		p.backTo(start)
		return p.value()
	}
	var x Argument
	if p.take(":") {
		p.skipBlanks()
		x = p.value()
	}
	x.Parameter, x.Source = name, p.text[start:p.at]
	return x
}

// value reads a word, or words with commas between them.
func (p *parser) value() Argument {
	start := p.at
	if p.take("@") {
		name := p.takeWhile(isNameCharacter)
		if name != "" && endsWord(p.peek()) {
			return Argument{Value: &Variable{Name: name}, Splatted: true, Source: p.text[start:p.at]}
		}
		p.backTo(start)
	}
	items := []Node{p.word()}
	source := p.text[start:p.at]
	p.skipBlanks()
	for p.take(",") {
		p.skipLines()
		items = append(items, p.word())
		source = p.text[start:p.at]
		p.skipBlanks()
	}
	x := Argument{Value: items[0], Source: source, Bare: !strings.ContainsAny(source, singleQuotes+doubleQuotes)}
	if len(items) > 1 {
		x.Value = &List{Items: items}
	}
	return x
}

// word reads one value among a command's arguments.
func (p *parser) word() Node {
	start := p.at
	switch {
	case p.seesAny("({" + singleQuotes + doubleQuotes), p.sees("$("), p.seesAtForm():
		return p.suffixes(p.primary(), inCommand)
	case p.seesVariable():
		p.next()
		variable := &Variable{Name: p.variableName()}
		if endsWord(p.peek()) || p.seesAny(".[") || p.sees("::") {
			return p.suffixes(variable, inCommand)
		}
		p.backTo(start) // as in $HOME\notes
	case endsWord(p.peek()), p.seesAny("<>"):
		p.unexpected()
	}
	return p.bareWord()
}
