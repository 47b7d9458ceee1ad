package invisible

import (
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// A tag is an opening or closing tag of HTML.
type tag struct {
	name      string // in lower case; empty if this is no tag
	end       int    // its offset in the page
	isClosing bool
	isEmpty   bool // its element has no content and no closing tag
	isHidden  bool // by one of its attributes
}

const space = " \t\r\n\f"

// readTag reads what the "<" at s[i] opens.
func readTag(s string, i int) tag {
	rest, isClosing := strings.CutPrefix(s[i+1:], "/")
	if rest == "" || !spelling.IsLetter(rest[0]) {
		return tag{end: i + 1}
	}
	name, rest := cutAny(rest, space+"/<>")
	t := tag{name: strings.ToLower(name), isClosing: isClosing}
	for {
		rest = strings.TrimLeft(rest, space+"/")
		at := len(s) - len(rest)
		if rest == "" || rest[0] == '<' {
			return tag{end: at}
		}
		if rest[0] == '>' {
			t.end = at + 1
			t.isEmpty = isEmptyElement(t.name, s[at-1] == '/')
			return t
		}
		var attribute, value string
		attribute, value, rest = readAttribute(rest)
		t.isHidden = t.isHidden || attributeHides(strings.ToLower(attribute), value)
	}
}

func readAttribute(s string) (name, value, rest string) {
	name, rest = cutAny(s, space+"/<>=")
	rest, ok := strings.CutPrefix(strings.TrimLeft(rest, space), "=")
	if !ok {
		return name, "", rest
	}
	rest = strings.TrimLeft(rest, space)
	if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		if value, after, closed := strings.Cut(rest[1:], rest[:1]); closed {
			return name, value, after
		}
	}
	value, rest = cutAny(rest, space+">")
	return name, value, rest
}

// cutAny cuts s before the first of the stops.
func cutAny(s, stops string) (before, from string) {
	before = spelling.Before(s, stops)
	return before, s[len(before):]
}

var (
	voidElements = []string{
		"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr",
	}
	// containerElements stay open after "/>", since browsers heed that slash only in SVG.
	containerElements = []string{"div", "span", "p", "section", "a"}
	hidingClasses     = []string{"hidden", "sr-only", "visually-hidden"}
)

func isEmptyElement(name string, endsInSlash bool) bool {
	if slices.Contains(voidElements, name) {
		return true
	}
	return endsInSlash && !slices.Contains(containerElements, name)
}

func attributeHides(attribute, value string) bool {
	switch attribute {
	case "hidden":
		return !strings.HasPrefix(value, "{") // in JSX it depends on the expression
	case "type":
		return strings.EqualFold(value, "hidden")
	case "class":
		hides := func(class string) bool { return slices.Contains(hidingClasses, class) }
		// Tailwind's "hidden md:block" shows on wider screens.
		return !strings.Contains(value, ":") && slices.ContainsFunc(strings.Fields(value), hides)
	case "style":
		return styleHides(value)
	}
	return false
}
