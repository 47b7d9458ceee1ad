package powershell

import (
	"strconv"
	"strings"
	"unicode"
)

// stringBuilder collects the text, variables and subexpressions of one string.
type stringBuilder struct {
	text  strings.Builder
	parts []Node
}

func (s *stringBuilder) add(part Node) {
	s.endText()
	s.parts = append(s.parts, part)
}

func (s *stringBuilder) endText() {
	if s.text.Len() > 0 {
		s.parts = append(s.parts, &Text{Value: s.text.String()})
		s.text.Reset()
	}
}

func (s *stringBuilder) node() Node {
	if s.parts == nil {
		return &Text{Value: s.text.String()}
	}
	s.endText()
	return &Expandable{Parts: s.parts}
}

// bareWord reads a word that does not start with a quote, although it may hold some.
func (p *parser) bareWord() Node {
	var s stringBuilder
	for !endsWord(p.peek()) {
		if p.seesAny(singleQuotes + doubleQuotes) {
			p.quoted(&s)
		} else {
			p.expandable(&s, inLine)
		}
	}
	return s.node()
}

// quoted reads '…' or "…", in which two quotes stand for one.
func (p *parser) quoted(s *stringBuilder) {
	quotes := p.openQuote()
	for {
		switch {
		case p.peek() == end:
			p.fail("a string that is not closed")
			return
		case p.seesAny(quotes):
			p.next()
			if !p.seesAny(quotes) {
				return
			}
			s.text.WriteRune(p.next())
		case quotes == singleQuotes:
			s.text.WriteRune(p.next())
		default:
			p.expandable(s, inLine)
		}
	}
}

// openQuote moves past a quote, and returns those that close it.
func (p *parser) openQuote() string {
	if strings.ContainsRune(singleQuotes, p.next()) {
		return singleQuotes
	}
	return doubleQuotes
}

// hereString reads the lines between @' and '@, or between @" and "@.
func (p *parser) hereString() Node {
	var s stringBuilder
	p.next()
	quotes := p.openQuote()
	p.takeWhile(isBlank)
	if !isNewline(p.peek()) {
		p.unexpected()
	}
	for isFirst := true; p.peek() != end; isFirst = false {
		start := p.at
		if !p.take("\r\n") {
			p.next()
		}
		if p.seesAny(quotes) && p.second() == '@' {
			p.next()
			p.next()
			return s.node()
		}
		if !isFirst {
			s.text.WriteString(p.text[start:p.at])
		}
		for p.peek() != end && !isNewline(p.peek()) {
			if quotes == singleQuotes {
				s.text.WriteRune(p.next())
			} else {
				p.expandable(&s, inHereString)
			}
		}
	}
	p.fail("a here-string that is not closed")
	return s.node()
}

// A stringKind tells a here-string from the others.
type stringKind bool

const (
	inHereString stringKind = true
	inLine       stringKind = false
)

// expandable reads one character, escape, variable or subexpression of a string.
func (p *parser) expandable(s *stringBuilder, kind stringKind) {
	switch {
	case p.take("`"):
		s.text.WriteRune(p.escape())
	case p.take("$("):
		s.add(p.subexpression(kind))
	case p.seesVariable():
		p.next()
		s.add(&Variable{Name: p.variableName()})
	default:
		s.text.WriteRune(p.next())
	}
}

// escape returns the character that what follows a backtick stands for.
func (p *parser) escape() rune {
	const letters, meanings = "0abefnrtv", "\x00\a\b\x1b\f\n\r\t\v"
	if p.take("u{") {
		code, err := strconv.ParseInt(p.takeWhile(isNameCharacter), 16, 32)
		if err != nil || !p.take("}") {
			p.unexpected()
		}
		return rune(code)
	}
	if p.peek() == end {
		return '`'
	}
	c := p.next()
	if i := strings.IndexRune(letters, c); i >= 0 {
		return rune(meanings[i])
	}
	return c
}

// subexpression reads what follows $( in a string. PowerShell finds its end by counting parentheses, even
// those in strings and comments, and takes one level of quoting off the text before it parses that.
func (p *parser) subexpression(kind stringKind) Node {
	var code strings.Builder
	for open := 1; ; {
		c := p.next()
		escapes := c == '`' || strings.ContainsRune(doubleQuotes, c)
		switch {
		case c == end:
			p.fail("a $( that is not closed")
			return &Group{}
		case c == '(':
			open++
		case c == ')':
			open--
		case kind == inLine && escapes && p.seesAny(doubleQuotes):
			c = p.next()
		}
		if open == 0 {
			break
		}
		code.WriteRune(c)
	}
	// Each level goes through the text again, so few are allowed.
	const levels = 8
	inner := &parser{text: code.String(), depth: p.depth + maxDepth/levels}
	block, err := inner.script()
	if err != nil || block.Params != nil {
		p.fail("a $( ) that cannot be read")
	}
	return &Group{Statements: block.Statements}
}

func (p *parser) seesVariable() bool {
	startsName := isNameCharacter(p.second()) || strings.ContainsRune("{?$^:", p.second())
	return p.sees("$") && startsName
}

// variableName reads what follows a $.
func (p *parser) variableName() string {
	if p.take("{") {
		name := p.takeWhile(func(c rune) bool { return c != '}' && c != '`' })
		if !p.take("}") {
			p.unexpected()
		}
		return name
	}
	if p.seesAny("?$^") {
		return string(p.next())
	}
	start := p.at
	for {
		p.takeWhile(func(c rune) bool { return isNameCharacter(c) || c == '?' })
		if !p.sees(":") || p.sees("::") || unicode.IsSpace(p.second()) {
			return p.text[start:p.at]
		}
		p.next()
	}
}
