package shell

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// selection is the files that the tests of a find expression let through.
type selection struct {
	include     []string // globs on names; nil lets every name through
	exclude     []string
	under       string // the folder in -path ./folder/*
	contentless bool   // only empty files or links, which no rule is about
	partly      bool   // a test on something other than the name, such as the age, leaves some out
	shallow     bool   // it has -maxdepth
	onlyFiles   bool   // it has -type f
}

// finder reads find's expression, which is a small language that the table cannot describe.
type finder struct {
	*invocation
	roots     []value // the folders that are searched
	words     []value // the part of the expression that is still to be read
	hasAction bool    // without one, find prints what it finds
}

// findOptions may stand before find's folders.
var findOptions = []string{"-H", "-L", "-P", "-E", "-x", "-s", "-d", "-X", "-f", "--"}

func (r *invocation) followFind(args []value) {
	r.runsOthers = true
	f := finder{invocation: r, words: args}
	for len(f.words) > 0 && slices.Contains(findOptions, f.words[0].text) {
		f.nextWord()
	}
	for len(f.words) > 0 && !startsExpression(f.words[0].text) {
		f.roots = append(f.roots, f.nextWord())
	}
	if len(f.roots) == 0 {
		f.roots = []value{literal(".")}
	}
	for _, root := range f.roots {
		r.touch(root, File{Access: List})
	}

	selected := f.readAlternatives(selection{})
	for len(f.words) > 0 { // after a stray )
		if !r.spend(1) {
			break
		}
		f.readAlternatives(selection{})
	}
	if !f.hasAction {
		r.print(f.foundName(selected))
	}
}

func startsExpression(word string) bool {
	return strings.HasPrefix(word, "-") || word == "(" || word == "!"
}

// nextWord takes one word of the expression, or an empty one at its end.
func (f *finder) nextWord() value {
	if len(f.words) == 0 {
		return value{}
	}
	word := f.words[0]
	f.words = f.words[1:]
	return word
}

// readAlternatives reads `a -o b -o c` up to a closing parenthesis. It returns
// what any of them lets through of outer.
func (f *finder) readAlternatives(outer selection) selection {
	var union *selection
	for f.spend(1 + len(outer.exclude)) {
		alt := f.readAlternative(outer)
		switch {
		case alt.prunes && alt.hasNext: // -name x -prune -o … leaves x out of what follows
			outer.exclude = slices.Concat(outer.exclude, alt.include)
			if alt.under != "" {
				outer.exclude = append(outer.exclude, NormalizeFilter(alt.under))
			}
		case union == nil:
			union = &alt.selection
		case union.include == nil || alt.include == nil:
			union = &selection{include: outer.include, exclude: outer.exclude, partly: union.partly && alt.partly}
		default:
			include := append(slices.Clip(union.include), alt.include...)
			union = &selection{include: include, exclude: outer.exclude, partly: union.partly && alt.partly}
			f.spend(len(union.include))
		}
		if !alt.hasNext {
			break
		}
	}
	if union == nil {
		return outer
	}
	return *union
}

// alternative is the tests and actions between one -o and the next.
type alternative struct {
	selection
	prunes  bool // it has -prune
	hasNext bool // it ends at -o
}

// readAlternative reads one alternative, each of whose tests narrows outer further.
func (f *finder) readAlternative(outer selection) alternative {
	alt := alternative{selection: outer}
	negated := false
	for len(f.words) > 0 {
		if !f.spend(1 + len(alt.exclude)) {
			break
		}
		word := f.nextWord().text
		switch word {
		case "!", "-not":
			negated = !negated
			continue
		case ")":
			return alt
		case "-o", "-or", ",":
			alt.hasNext = true
			return alt
		case "-prune":
			alt.prunes = true
		default:
			alt.selection = f.readPrimary(word, alt.selection, negated)
		}
		negated = false
	}
	return alt
}

// attributeTests start the names of the tests on a file's age, size, owner and mode.
var attributeTests = []string{
	"-mtime", "-mmin", "-atime", "-amin", "-ctime", "-cmin", "-Btime", "-Bmin", "-newer", "-anewer", "-cnewer", "-used",
	"-size", "-user", "-group", "-uid", "-gid", "-nouser", "-nogroup", "-perm", "-executable", "-links", "-inum",
	"-samefile", "-lname",
}

// readPrimary reads the test, action or group that starts with word, and returns what is left of s.
func (f *finder) readPrimary(word string, s selection, negated bool) selection {
	switch word {
	case "(":
		var group selection
		f.nested(func() { group = f.readAlternatives(s) })
		if !negated {
			return group
		}
		s.partly = true
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		return s.narrowedByName(word, f.nextWord(), negated)
	case "-regex", "-iregex":
		regex := f.nextWord()
		if !negated && regex.known() && s.include == nil {
			s.include = regexGlobs(regex.text)
		}
		s.partly = true
	case "-maxdepth":
		s.shallow = true
	case "-empty":
		s.partly = true
		if !negated {
			s.contentless = true
		}
	case "-type", "-xtype":
		kind := f.nextWord().text
		if kind == "l" && !negated {
			s.contentless = true
		}
		s.onlyFiles = kind == "f" && !negated
	default:
		s.partly = s.partly || spelling.HasPrefix(word, attributeTests...)
		f.readAction(word, s)
	}
	return s
}

// narrowedByName returns s after a test such as -name or -path.
func (s selection) narrowedByName(test string, glob value, negated bool) selection {
	if !glob.known() {
		s.partly = true
		return s
	}
	name := NormalizeFilter(glob.text)
	if ignoresCase := strings.HasPrefix(test, "-i"); ignoresCase {
		name = strings.ToLower(name)
	}
	dir, isAllInFolder := strings.CutSuffix(glob.text, "/*")
	switch {
	case negated:
		s.exclude = append(slices.Clip(s.exclude), name)
	case isAllInFolder && !hasWildcard(dir):
		s.under = dir
	case s.include == nil || strings.HasSuffix(test, "name"):
		// A file must pass every test, so any one will do. One on the name says the most.
		s.include = []string{path.Base(name)}
	}
	return s
}

// readAction follows word if it is an action on the files in s.
func (f *finder) readAction(word string, s selection) {
	switch word {
	case "-print", "-print0", "-printf", "-ls":
		f.print(f.foundName(s))
	case "-delete":
		f.touch(f.foundName(s), File{Access: Write, Change: Removes})
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		f.touch(f.nextWord(), File{Access: Write, Change: Replaces})
	case "-exec", "-execdir", "-ok", "-okdir":
		end := slices.IndexFunc(f.words, func(v value) bool { return v.text == ";" || v.text == "+" })
		if end < 0 {
			end = len(f.words)
		}
		argv := f.fillMarker(f.words[:end], "{}", f.foundName(s))
		f.words = f.words[end:]
		if len(argv) > 0 {
			f.runWrapped(argv)
		}
	default:
		return
	}
	f.hasAction = true
}

// foundName returns an unknown name that stands for every file in s.
func (f *finder) foundName(s selection) value {
	roots := f.roots
	if s.under != "" {
		roots = []value{literal(s.under)}
	}
	sparesFolders := s.shallow && s.onlyFiles
	name := unknown()
	for _, root := range roots {
		if root.text == "" { // find "" fails
			continue
		}
		name.found = append(name.found, File{
			Path:        f.absolute(root.text),
			Tree:        !s.contentless,
			Partly:      s.partly || s.contentless || sparesFolders,
			Include:     s.include,
			Exclude:     s.exclude,
			ExcludeHint: "-not -path '*/%s*'",
		})
	}
	f.spend(len(roots))
	return name
}
