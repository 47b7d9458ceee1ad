package powershell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// PowerShell takes typographic quotes and dashes for plain ones.
const (
	singleQuotes = "'\u2018\u2019\u201a\u201b"
	doubleQuotes = "\"\u201c\u201d\u201e"
	dashes       = "-\u2013\u2014\u2015"
)

// end is the character after the last. Parse refuses a script that holds it.
const end = 0

const maxDepth = 200

// parser reads characters, and not tokens, since what a token is depends on where it stands.
// After an error it is at the end of the text, so every loop stops by itself.
type parser struct {
	text  string
	at    int
	depth int
	err   error
}

// Parse returns the tree of a script.
func Parse(script string) (*Block, error) {
	p := &parser{text: script}
	if strings.ContainsRune(script, end) {
		p.fail("a NUL byte")
	}
	return p.script()
}

func (p *parser) script() (*Block, error) {
	block := p.blockBody()
	if p.peek() != end {
		p.unexpected()
	}
	return block, p.err
}

// fail records what was met that cannot be read.
func (p *parser) fail(what string) {
	if p.err == nil {
		p.err = fmt.Errorf("line %d has %s", 1+strings.Count(p.text[:p.at], "\n"), what)
	}
	p.at = len(p.text)
}

func (p *parser) unexpected() {
	if p.peek() == end {
		p.fail("an early end")
	} else {
		p.fail(fmt.Sprintf("an unexpected %q", p.peek()))
	}
}

// deeper counts one more level of nesting, until the caller calls shallower.
func (p *parser) deeper() {
	p.depth++
	if p.depth > maxDepth {
		p.fail("too much nesting")
	}
}

func (p *parser) shallower() { p.depth-- }

func (p *parser) rest() string { return p.text[p.at:] }

func firstOf(text string) rune {
	if text == "" {
		return end
	}
	c, _ := utf8.DecodeRuneInString(text)
	return c
}

func (p *parser) peek() rune { return firstOf(p.rest()) }

// second returns the character after the next.
func (p *parser) second() rune {
	_, size := utf8.DecodeRuneInString(p.rest())
	return firstOf(p.rest()[size:])
}

func (p *parser) next() rune {
	c := p.peek()
	_, size := utf8.DecodeRuneInString(p.rest())
	p.at += size
	return c
}

func (p *parser) sees(text string) bool { return strings.HasPrefix(p.rest(), text) }

func (p *parser) seesAny(characters string) bool { return strings.ContainsRune(characters, p.peek()) }

// take moves past text, if that comes next.
func (p *parser) take(text string) bool {
	found := p.sees(text)
	if found {
		p.at += len(text)
	}
	return found
}

// expect moves past blank lines and text.
func (p *parser) expect(text string) {
	p.skipLines()
	if !p.take(text) {
		p.unexpected()
	}
}

func (p *parser) takeWhile(fits func(rune) bool) string {
	start := p.at
	for p.peek() != end && fits(p.peek()) {
		p.next()
	}
	return p.text[start:p.at]
}

func isNewline(c rune) bool { return c == '\n' || c == '\r' }

func isBlank(c rune) bool { return unicode.IsSpace(c) && !isNewline(c) }

func isNameCharacter(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' }

// endsWord reports whether c ends a word that has no quotes. A > or a # does not.
func endsWord(c rune) bool {
	return c == end || unicode.IsSpace(c) || strings.ContainsRune("&(),;{|}", c)
}

// skipBlanks moves past blanks, comments and continued lines.
func (p *parser) skipBlanks() {
	for {
		p.takeWhile(isBlank)
		switch {
		case p.sees("#"):
			p.takeWhile(func(c rune) bool { return !isNewline(c) })
		case p.take("<#"):
			comment, _, isClosed := strings.Cut(p.rest(), "#>")
			if !isClosed {
				p.fail("a comment that is not closed")
				return
			}
			p.at += len(comment) + len("#>")
		case p.sees("`") && unicode.IsSpace(p.second()):
			p.next()
			if !p.take("\r\n") {
				p.next()
			}
		default:
			return
		}
	}
}

func (p *parser) skipLines() {
	p.skipBlanks()
	for isNewline(p.peek()) {
		p.next()
		p.skipBlanks()
	}
}

// skipSeparators moves to the start of the next statement.
func (p *parser) skipSeparators() {
	p.skipLines()
	for p.take(";") {
		p.skipLines()
	}
}

// keyword returns, in lower case, the word of letters that comes next, if nothing is attached to it.
func (p *parser) keyword() string {
	start := p.at
	word := p.takeWhile(unicode.IsLetter)
	standsAlone := endsWord(p.peek())
	p.at = start
	if !standsAlone || len(word) != utf8.RuneCountInString(word) {
		return ""
	}
	return strings.ToLower(word)
}

// takeKeyword moves past blank lines and word, or not at all.
func (p *parser) takeKeyword(word string) bool {
	start := p.at
	p.skipLines()
	if p.keyword() == word {
		p.at += len(word)
		return true
	}
	p.backTo(start)
	return false
}

func (p *parser) backTo(at int) {
	if p.err == nil {
		p.at = at
	}
}
