package shell

import (
	"path"
	"slices"
	"strings"
)

// selection is the files that the tests of a find expression let through.
type selection struct {
	include, exclude []string
	under            string // from -path ./folder/*
	contentless      bool   // only empty files or links, which no rule is about
}

// finder reads find's expression, the one argument list that is a language.
type finder struct {
	*invocation
	roots []value
	words []value
	acted bool
}

func (r *invocation) find(words []value) {
	f := finder{invocation: r}
	for len(words) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x", "-s", "--"}, words[0].text) {
		words = words[1:]
	}
	for len(words) > 0 && !strings.HasPrefix(words[0].text, "-") && words[0].text != "(" && words[0].text != "!" {
		f.roots, words = append(f.roots, words[0]), words[1:]
	}
	if len(f.roots) == 0 {
		f.roots = []value{literal(".")}
	}
	for _, root := range f.roots {
		r.touch(root, File{Access: List})
	}
	f.words, r.runs = words, true
	s := f.either(selection{})
	for len(f.words) > 0 && r.spend(1) { // after a stray )
		f.either(selection{})
	}
	if !f.acted {
		r.print(f.matches(s))
	}
}

func (f *finder) next() value {
	if len(f.words) == 0 {
		return value{}
	}
	v := f.words[0]
	f.words = f.words[1:]
	return v
}

// either reads alternatives up to a closing parenthesis, and returns their union.
func (f *finder) either(outer selection) selection {
	var union *selection
	for more := true; more && f.spend(1+len(outer.exclude)); {
		var s selection
		var pruned bool
		s, pruned, more = f.all(outer)
		switch {
		case pruned && more:
			outer.exclude = slices.Concat(outer.exclude, s.include)
			if s.under != "" {
				outer.exclude = append(outer.exclude, NormalizeFilter(s.under))
			}
		case union == nil:
			union = &s
		case union.include == nil || s.include == nil:
			union = &selection{include: outer.include, exclude: outer.exclude}
		default:
			union = &selection{include: append(slices.Clip(union.include), s.include...), exclude: outer.exclude}
			f.spend(len(union.include))
		}
	}
	if union == nil {
		return outer
	}
	return *union
}

// all reads tests and actions up to -o, and reports whether it stopped there.
func (f *finder) all(s selection) (_ selection, pruned, more bool) {
	for negated := false; len(f.words) > 0 && f.spend(1+len(s.exclude)); {
		word := f.next().text
		switch word {
		case "!", "-not":
			negated = !negated
			continue
		case ")":
			return s, pruned, false
		case "-o", "-or", ",":
			return s, pruned, true
		case "(":
			var inner selection
			if f.nested(func() { inner = f.either(s) }); !negated {
				s = inner
			}
		case "-prune":
			pruned = true
		case "-name", "-iname", "-path", "-ipath", "-wholename":
			s = s.named(word, f.next(), negated)
		case "-regex", "-iregex":
			if regex := f.next(); !negated && regex.known() && s.include == nil {
				s.include = regexGlobs(regex.text)
			}
		case "-empty":
			s.contentless = s.contentless || !negated
		case "-type", "-xtype":
			s.contentless = f.next().text == "l" && !negated || s.contentless
		default:
			f.action(word, s)
		}
		negated = false
	}
	return s, pruned, false
}

func (s selection) named(test string, glob value, negated bool) selection {
	name := NormalizeFilter(glob.text)
	if test[1] == 'i' {
		name = strings.ToLower(name)
	}
	switch dir := strings.TrimSuffix(glob.text, "/*"); {
	case !glob.known():
	case negated:
		s.exclude = append(slices.Clip(s.exclude), name)
	case dir != glob.text && !hasWildcard(dir):
		s.under = dir
	case s.include == nil || strings.HasSuffix(test, "name"):
		s.include = []string{path.Base(name)}
	}
	return s
}

func (f *finder) action(word string, s selection) {
	switch word {
	case "-print", "-print0", "-printf", "-ls":
		f.print(f.matches(s))
	case "-delete":
		f.touch(f.matches(s), File{Access: Write})
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		f.touch(f.next(), File{Access: Write})
	case "-exec", "-execdir", "-ok", "-okdir":
		end := slices.IndexFunc(f.words, func(v value) bool { return v.text == ";" || v.text == "+" })
		if end < 0 {
			end = len(f.words)
		}
		argv := f.fill(f.words[:end], "{}", f.matches(s))
		if f.words = f.words[end:]; len(argv) > 0 {
			f.wrap(argv)
		}
	default:
		return
	}
	f.acted = true
}

// matches returns a name that stands for every file in s.
func (f *finder) matches(s selection) value {
	v, roots := unknown(), f.roots
	if s.under != "" {
		roots = []value{literal(s.under)}
	}
	for _, root := range roots {
		v.found = append(v.found, File{
			Path: f.absolute(root.text), Tree: !s.contentless,
			Include: s.include, Exclude: s.exclude, ExcludeHint: "-not -path '*/%s*'",
		})
	}
	f.spend(len(roots))
	return v
}
