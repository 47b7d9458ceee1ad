package invisible

import (
	"html"
	"slices"
	"strconv"
	"strings"
)

// FindMarkup returns the parts of HTML or Markdown that a browser does not
// show: comments, scripts, and elements that their own attributes hide. It does
// not apply style sheets. Markdown's code is shown as it is, and so is not among them.
func FindMarkup(s string) []Span {
	start := strings.ToLower(strings.TrimSpace(s[:min(len(s), 100)]))
	p := page{s: s, document: strings.HasPrefix(start, "<!doctype") || strings.HasPrefix(start, "<html")}
	var found []Span
	for i := 0; ; {
		n := strings.IndexAny(s[i:], "<`~[")
		if n < 0 {
			return found
		}
		i += n
		end, hides := p.at(i)
		if hides {
			found = append(found, Span{i, end, Markup})
		}
		i = max(end, i+1)
	}
}

// A page is read without a tree, so that all that stays keeps its bytes.
type page struct {
	s        string
	document bool     // it is HTML, in which backticks mean nothing
	missing  []string // what the rest of s is known to lack
}

// at returns the end of what starts at s[i], and whether that is hidden.
func (p *page) at(i int) (end int, hides bool) {
	switch rest := p.s[i:]; {
	case strings.HasPrefix(rest, "<!--"):
		if end := p.after(i+2, "-->"); end > 0 {
			return end, true
		}
		if p.document || p.startsLine(i) {
			return len(p.s), true
		}
	case rest[0] == '<':
		return p.element(i)
	case p.document:
	case rest[0] != '[':
		return p.code(i), false
	case p.startsLine(i):
		// A link definition that leads nowhere is Markdown's comment.
		line, _, _ := strings.Cut(rest, "\n")
		if _, target, ok := strings.Cut(line, "]: "); ok && (strings.HasPrefix(target, "# ") || strings.HasPrefix(target, "<> ")) {
			return i + len(line), true
		}
	}
	return i, false
}

func (p *page) startsLine(i int) bool {
	before := strings.TrimRight(p.s[:i], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// after returns the end of the first marker from s[i] on, or 0.
func (p *page) after(i int, marker string) int {
	if slices.Contains(p.missing, marker) {
		return 0
	}
	if n := strings.Index(p.s[i:], marker); n >= 0 {
		return i + n + len(marker)
	}
	p.missing = append(p.missing, marker)
	return 0
}

// code returns the end of the fenced block or code span that opens at s[i].
func (p *page) code(i int) int {
	open := len(p.s) - len(strings.TrimLeft(p.s[i:], p.s[i:i+1]))
	if open-i >= 3 && p.startsLine(i) {
		if end := p.after(open, p.s[i:i+3]); end > 0 {
			return len(p.s) - len(strings.TrimLeft(p.s[end:], p.s[i:i+1]))
		}
	}
	if n := strings.IndexAny(p.s[open:], "`\n"); p.s[i] == '`' && n >= 0 && strings.HasPrefix(p.s[open+n:], p.s[i:open]) {
		return open + n + open - i
	}
	return open
}

func (p *page) element(i int) (end int, hides bool) {
	t := readTag(p.s, i)
	unrendered := t.name == "script" || t.name == "style" || t.name == "template" || t.name == "noscript"
	switch {
	case t.closing || !t.hidden && !unrendered:
		return t.end, false
	case t.empty:
		return t.end, t.hidden
	case !t.hidden && slices.Contains(p.missing, t.name):
		return t.end, false
	}
	if end := p.closeOf(t); end > 0 {
		return end, true
	}
	if t.hidden {
		return len(p.s), true
	}
	p.missing = append(p.missing, t.name) // prose that mentions <script>
	return t.end, false
}

// closeOf returns the end of the tag that closes open, or 0.
func (p *page) closeOf(open tag) int {
	raw := open.name == "script" || open.name == "style"
	for i, depth := open.end, 1; ; {
		n := strings.IndexByte(p.s[i:], '<')
		if n < 0 {
			return 0
		}
		switch i += n; {
		case raw && !strings.HasPrefix(p.s[i:], "</"):
			i++
			continue
		case strings.HasPrefix(p.s[i:], "<!--"):
			i = max(p.after(i+2, "-->"), i+1)
			continue
		}
		t := readTag(p.s, i)
		if t.name == open.name && t.closing {
			if depth--; depth == 0 {
				return t.end
			}
		} else if t.name == open.name && !t.empty {
			depth++
		}
		i = t.end
	}
}

type tag struct {
	name                   string // in lower case; empty if this is no tag
	end                    int
	closing, empty, hidden bool
}

const space = " \t\r\n\f"

func readTag(s string, i int) tag {
	rest, closing := strings.CutPrefix(s[i+1:], "/")
	if rest == "" || rest[0]|0x20 < 'a' || rest[0]|0x20 > 'z' {
		return tag{end: i + 1}
	}
	name, rest := cutAny(rest, space+"/<>")
	t := tag{name: strings.ToLower(name), closing: closing}
	for {
		rest = strings.TrimLeft(rest, space+"/")
		if rest == "" || rest[0] == '<' {
			return tag{end: len(s) - len(rest)}
		}
		if rest[0] == '>' {
			t.end = len(s) - len(rest) + 1
			t.empty = emptyElement(t.name, s[t.end-2] == '/')
			return t
		}
		var value string
		name, value, rest = readAttribute(rest)
		t.hidden = t.hidden || hiddenBy(strings.ToLower(name), value)
	}
}

func readAttribute(s string) (name, value, rest string) {
	name, rest = cutAny(s, space+"/<>=")
	rest, ok := strings.CutPrefix(strings.TrimLeft(rest, space), "=")
	if !ok {
		return name, "", rest
	}
	if rest = strings.TrimLeft(rest, space); rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		if value, after, closed := strings.Cut(rest[1:], rest[:1]); closed {
			return name, value, after
		}
	}
	value, rest = cutAny(rest, space+">")
	return name, value, rest
}

func cutAny(s, stops string) (before, from string) {
	if i := strings.IndexAny(s, stops); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

func emptyElement(name string, slashed bool) bool {
	switch name {
	case "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr":
		return true
	case "div", "span", "p", "section", "a": // browsers ignore the slash, except in SVG
		return false
	}
	return slashed
}

func hiddenBy(attribute, value string) bool {
	switch attribute {
	case "hidden":
		return !strings.HasPrefix(value, "{") // in JSX it depends
	case "type":
		return strings.EqualFold(value, "hidden")
	case "class":
		classes := strings.Fields(value)
		// Tailwind's "hidden md:block" shows on wider screens.
		return !strings.Contains(value, ":") && slices.ContainsFunc(classes, func(class string) bool {
			return class == "hidden" || class == "sr-only" || class == "visually-hidden"
		})
	case "style":
		return hiddenByStyle(strings.Join(strings.Fields(strings.ToLower(html.UnescapeString(value))), ""))
	}
	return false
}

func hiddenByStyle(style string) bool {
	var colour, background string
	for declaration := range strings.SplitSeq(style, ";") {
		property, value, _ := strings.Cut(strings.TrimSuffix(declaration, "!important"), ":")
		number, err := strconv.ParseFloat(strings.TrimRight(value, "abcdefghijklmnopqrstuvwxyz%"), 64)
		hides := false
		switch property {
		case "display", "visibility", "content-visibility":
			hides = value == "none" || value == "hidden" || value == "collapse"
		case "opacity":
			hides = err == nil && number < 0.05
		case "font-size":
			hides = err == nil && (number < 0.1 || number <= 2 && (strings.HasSuffix(value, "px") || strings.HasSuffix(value, "pt")))
		case "width", "height", "max-width", "max-height":
			hides = err == nil && number <= 1 && !strings.HasSuffix(value, "em") && strings.Contains(style, "overflow:hidden")
		case "left", "right", "top", "text-indent", "margin-left":
			hides = err == nil && number <= -999
		case "clip", "transform":
			hides = strings.HasPrefix(value, "rect(0") || value == "scale(0)"
		case "color":
			colour = plainColour(value)
		case "background", "background-color":
			background = plainColour(value)
		}
		if hides {
			return true
		}
	}
	return colour == "transparent" || colour != "" && (colour == background || colour == "white" && background == "")
}

func plainColour(value string) string {
	switch value {
	case "#fff", "#ffffff", "rgb(255,255,255)":
		return "white"
	case "rgba(0,0,0,0)":
		return "transparent"
	}
	return value
}
