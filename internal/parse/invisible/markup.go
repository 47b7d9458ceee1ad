package invisible

import (
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// FindMarkup returns the parts of HTML or Markdown that a browser does not
// show: comments, scripts, and elements that their own attributes hide. It does
// not apply style sheets. Markdown's code is shown as it is, and so is not among them.
func FindMarkup(s string) []Span {
	p := page{s: s, isDocument: startsAsHTML(s)}
	var found []Span
	for i := 0; ; {
		n := strings.IndexAny(s[i:], "<`~[")
		if n < 0 {
			return found
		}
		i += n
		end, hides := p.at(i)
		if hides {
			found = append(found, Span{Start: i, End: end, Kind: Markup})
		}
		i = max(end, i+1)
	}
}

func startsAsHTML(s string) bool {
	const room = 100 // for white space at the start
	start := strings.ToLower(strings.TrimSpace(s[:min(len(s), room)]))
	return spelling.HasPrefix(start, "<!doctype", "<html")
}

// A page is HTML or Markdown. It is read in place and not parsed into a tree, so that the rest keeps its bytes.
type page struct {
	s          string
	isDocument bool     // it is HTML, in which Markdown's marks mean nothing
	missing    []string // the markers and closing tags that the rest of s lacks, so that none is sought twice
}

// at returns the end of what starts at s[i], and whether that is hidden.
func (p *page) at(i int) (end int, hides bool) {
	switch {
	case strings.HasPrefix(p.s[i:], "<!--"):
		return p.comment(i)
	case p.s[i] == '<':
		return p.element(i)
	case p.isDocument:
		return i, false
	case p.s[i] == '[':
		return p.linkDefinition(i)
	}
	return p.codeEnd(i), false
}

func (p *page) comment(i int) (end int, hides bool) {
	if end, closed := p.commentEnd(i); closed {
		return end, true
	}
	// One that is never closed hides the rest, except in the middle of a line of Markdown.
	if p.isDocument || p.startsLine(i) {
		return len(p.s), true
	}
	return i, false
}

// commentEnd counts the dashes that open a comment toward its close, since "<!-->" is a whole comment.
func (p *page) commentEnd(i int) (end int, closed bool) { return p.endOfNext("-->", i+len("<!")) }

// linkDefinition finds one that leads nowhere, such as "[//]: # (text)", which serves as Markdown's comment.
func (p *page) linkDefinition(i int) (end int, hides bool) {
	if !p.startsLine(i) {
		return i, false
	}
	line, _, _ := strings.Cut(p.s[i:], "\n")
	_, target, _ := strings.Cut(line, "]: ")
	if strings.HasPrefix(target, "# ") || strings.HasPrefix(target, "<> ") {
		return i + len(line), true
	}
	return i, false
}

func (p *page) startsLine(i int) bool {
	before := strings.TrimRight(p.s[:i], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// endOfNext returns the end of the first marker in s[from:].
func (p *page) endOfNext(marker string, from int) (end int, found bool) {
	if slices.Contains(p.missing, marker) {
		return 0, false
	}
	if n := strings.Index(p.s[from:], marker); n >= 0 {
		return from + n + len(marker), true
	}
	p.missing = append(p.missing, marker)
	return 0, false
}

// codeEnd returns the end of the fenced block or code span that a backtick or tilde at s[i] opens.
// If nothing closes it, that is the end of the opening marks.
func (p *page) codeEnd(i int) int {
	const shortestFence = 3
	mark := p.s[i : i+1]
	inside := p.skip(mark, i)
	opening := p.s[i:inside]
	if len(opening) >= shortestFence && p.startsLine(i) {
		if end, closed := p.endOfNext(opening[:shortestFence], inside); closed {
			return p.skip(mark, end)
		}
	}
	if mark == "`" {
		// A code span closes on its own line.
		n := strings.IndexAny(p.s[inside:], "`\n")
		if n >= 0 && strings.HasPrefix(p.s[inside+n:], opening) {
			return inside + n + len(opening)
		}
	}
	return inside
}

// skip returns the end of the run of a mark at s[from:].
func (p *page) skip(mark string, from int) int {
	return len(p.s) - len(strings.TrimLeft(p.s[from:], mark))
}

var unrenderedElements = []string{"script", "style", "template", "noscript"}

func (p *page) element(i int) (end int, hides bool) {
	t := readTag(p.s, i)
	switch {
	case t.isClosing:
		return t.end, false
	case t.isEmpty:
		return t.end, t.isHidden
	case t.isHidden: // if it is never closed, it hides the rest
		end, _ := p.elementEnd(t)
		return end, true
	case !slices.Contains(unrenderedElements, t.name), slices.Contains(p.missing, t.name):
		return t.end, false
	}
	if end, closed := p.elementEnd(t); closed {
		return end, true
	}
	// This is prose that mentions <script>.
	p.missing = append(p.missing, t.name)
	return t.end, false
}

// elementEnd returns the end of the tag that closes open, or else that of the page.
func (p *page) elementEnd(open tag) (end int, closed bool) {
	holdsCode := open.name == "script" || open.name == "style" // in which only a closing tag is a tag
	depth := 1
	for i := open.end; ; {
		n := strings.IndexByte(p.s[i:], '<')
		if n < 0 {
			return len(p.s), false
		}
		i += n
		if holdsCode && !strings.HasPrefix(p.s[i:], "</") {
			i++
			continue
		}
		if strings.HasPrefix(p.s[i:], "<!--") {
			end, _ := p.commentEnd(i)
			i = max(end, i+1)
			continue
		}
		t := readTag(p.s, i)
		if t.name == open.name && t.isClosing {
			depth--
		} else if t.name == open.name && !t.isEmpty {
			depth++
		}
		if depth == 0 {
			return t.end, true
		}
		i = t.end
	}
}
