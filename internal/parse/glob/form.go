package glob

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gobwas/glob"
)

// A form is a glob without braces: the pieces that its stars separate.
type form []piece

// A piece matches a fixed number of characters.
type piece struct {
	text  string
	glob  *glob.Pattern // nil if text is plain
	runes int
}

func compileForm(source string) (f form, err error) {
	start, runes, inClass := 0, 0, false
	for i := 0; i <= len(source); i++ {
		if i == len(source) || source[i] == '*' && !inClass {
			p := piece{text: source[start:i], runes: runes}
			if strings.ContainsAny(p.text, `?[}\`) {
				// The library would take the "^" as a member of the class.
				p.glob, err = glob.Compile(strings.ReplaceAll(p.text, "[^", "[!"))
			}
			if syntax, ok := errors.AsType[*glob.SyntaxError](err); ok {
				return nil, fmt.Errorf("%s (a class is one range, such as [a-z], or a set, such as [abc])", syntax.Reason)
			} else if err != nil {
				return nil, err
			}
			f, start, runes = append(f, p), i+1, 0
			continue
		}
		if !inClass && utf8.RuneStart(source[i]) {
			runes++
		}
		if source[i] == '\\' && i+1 < len(source) {
			i++
		} else {
			inClass = source[i] == '[' || inClass && source[i] != ']'
		}
	}
	return f, nil
}

// match gives each piece its leftmost place, which is never a choice to regret.
func (f form) match(s string) bool {
	s, ok := f[0].cutPrefix(s)
	if !ok || len(f) == 1 {
		return ok && s == ""
	}
	for _, p := range f[1 : len(f)-1] {
		if s, ok = p.cutFirst(s); !ok {
			return false
		}
	}
	last, start := f[len(f)-1], len(s)
	for range last.runes {
		_, size := utf8.DecodeLastRuneInString(s[:start])
		start -= size
	}
	rest, ok := last.cutPrefix(s[start:])
	return ok && rest == ""
}

func (p piece) cutPrefix(s string) (rest string, ok bool) {
	if p.glob == nil {
		return strings.CutPrefix(s, p.text)
	}
	end := 0
	for range p.runes {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	return s[end:], p.glob.Match(s[:end])
}

// cutFirst returns what follows the first match of p in s.
func (p piece) cutFirst(s string) (rest string, ok bool) {
	if p.glob == nil {
		_, rest, ok = strings.Cut(s, p.text)
		return rest, ok
	}
	for i := range s {
		if rest, ok = p.cutPrefix(s[i:]); ok {
			return rest, true
		}
	}
	return "", false
}
