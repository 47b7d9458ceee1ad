package shell

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// Past these limits the wildcard or sequence counts as unknown text.
const (
	maxMatches  = 10_000 // of one glob
	maxFolders  = 2_000  // listed for one script
	maxSequence = 256    // items of {1..n}
	maxGlob     = 1024   // bytes of one pattern

	compileSteps = 20
)

func hasWildcard(s string) bool { return strings.ContainsAny(s, "*?[(") }

func quoteGlob(s string) string {
	const special = `*?[(\`
	if !strings.ContainsAny(s, special) {
		return s
	}
	var b strings.Builder
	for i := range len(s) {
		if strings.IndexByte(special, s[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

// compileGlob returns a shell pattern as a regexp, which matches in linear
// time, or nil if it has none.
func compileGlob(glob string, entire bool) *regexp.Regexp {
	if len(glob) > maxGlob {
		return nil
	}
	mode := pattern.ExtendedOperators
	if entire {
		mode |= pattern.EntireString
	}
	expr, err := pattern.Regexp(glob, mode)
	if err != nil {
		return nil
	}
	re, _ := regexp.Compile(expr)
	return re
}

// matcher returns a test for a shell pattern. A malformed one matches itself.
func matcher(glob string) func(string) bool {
	if before, after, one := strings.Cut(glob, "*"); !strings.ContainsAny(before+after, `*?[(\`) {
		return func(s string) bool {
			rest, ok := strings.CutPrefix(s, before)
			return ok && (rest == "" && !one || one && strings.HasSuffix(rest, after))
		}
	}
	if inner, ok := strings.CutPrefix(glob, "!("); ok {
		if re := compileGlob("@("+inner, true); re != nil {
			return func(s string) bool { return !re.MatchString(s) }
		}
	}
	if re := compileGlob(glob, true); re != nil {
		return re.MatchString
	}
	return func(s string) bool { return s == glob }
}

func (a *analyzer) matches(glob, s string) bool {
	match := a.matchers[glob]
	if match == nil {
		a.spend(compileSteps)
		match = matcher(glob)
		put(&a.matchers, glob, match)
	}
	return a.spend(len(s)/16) && match(s)
}

// expandGlob returns the names that glob matches, or v if there are none, as bash does.
func (a *analyzer) expandGlob(v value, glob string) []value {
	if !v.known() || v.text == "[" {
		return []value{v}
	}
	paths, exact := []string{""}, true
	segments := strings.Split(glob, "/")
	for i, segment := range segments {
		var next []string
		for _, dir := range paths {
			names, ok := a.matching(dir, segment, len(paths) > 1 || i > 0 && hasWildcard(segments[i-1]))
			if !ok || len(next) > maxMatches {
				next, exact = []string{commonFolder(literals(paths)).text}, false
				break
			}
			for _, name := range names {
				if i == len(segments)-1 {
					next = append(next, dir+name)
				} else if !hasWildcard(segment) || a.isDir(a.absolute(dir+name)) {
					next = append(next, dir+name+"/")
				}
			}
		}
		if paths = next; !exact {
			break
		}
	}
	if len(paths) == 0 {
		return []value{v}
	}
	matches := literals(paths)
	for i := range matches {
		matches[i].from = v.from
	}
	return matches
}

// matching returns the names in dir that one segment of a glob matches.
func (a *analyzer) matching(dir, segment string, mustExist bool) (names []string, ok bool) {
	if !hasWildcard(segment) && (!mustExist || strings.Trim(segment, ".") == "") {
		return []string{strings.ReplaceAll(segment, `\`, "")}, true
	}
	all, ok := a.list(a.absolute(dir + "."))
	dots := a.isSet(keyOption+"dotglob") || a.isSet("GLOBIGNORE") || strings.HasPrefix(strings.TrimLeft(segment, `\@+?(`), ".") && segment[0] != '?' || strings.HasPrefix(segment, "?(.")
	fold := a.isSet(keyOption + "nocaseglob")
	a.spend(len(all) / 16)
	for _, name := range all {
		if (dots || !strings.HasPrefix(name, ".")) && (a.matches(segment, name) || fold && a.matches(strings.ToLower(segment), strings.ToLower(name))) {
			names = append(names, name)
		}
	}
	return names, ok && len(names) <= maxMatches
}

func literals(texts []string) []value {
	values := make([]value, len(texts))
	for i, text := range texts {
		values[i].text = text
	}
	return values
}

// commonFolder returns one unknown name in the folder that all of values are in.
func commonFolder(values []value) value {
	dir, _ := path.Split(values[0].text)
	var from *origin
	for _, v := range values {
		for !strings.HasPrefix(v.text, dir) {
			dir, _ = path.Split(dir[:len(dir)-1])
		}
		from = from.and(v.from)
	}
	return value{text: dir + hole, from: from}
}

// braces returns the words that a{b,c} and {1..3} stand for.
func (a *analyzer) braces(w *syntax.Word) [][]syntax.WordPart {
	split := syntax.Word{Parts: w.Parts}
	if !syntax.SplitBraces(&split) {
		return [][]syntax.WordPart{w.Parts}
	}
	words := a.product(split.Parts)
	for i, parts := range words {
		// Bash expands ~ after braces, so {~,x}/y starts with one literal.
		for len(parts) > 1 {
			first, ok1 := parts[0].(*syntax.Lit)
			second, ok2 := parts[1].(*syntax.Lit)
			if !ok1 || !ok2 || !a.spendOn(first.Value) {
				break
			}
			parts = parts[1:]
			parts[0] = &syntax.Lit{Value: first.Value + second.Value}
		}
		words[i] = parts
	}
	return words
}

func (a *analyzer) product(parts []syntax.WordPart) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		choices := [][]syntax.WordPart{{part}}
		if brace, ok := part.(*syntax.BraceExp); ok {
			choices = nil
			a.nested(func() { choices = a.alternatives(brace) })
		}
		var longer [][]syntax.WordPart
		for _, word := range words {
			for _, choice := range choices {
				if !a.spend(2 + len(word)) {
					return nil
				}
				longer = append(longer, slices.Concat(word, choice))
			}
		}
		words = longer
	}
	return words
}

func (a *analyzer) alternatives(brace *syntax.BraceExp) (choices [][]syntax.WordPart) {
	if !brace.Sequence {
		for _, elem := range brace.Elems {
			choices = append(choices, a.product(elem.Parts)...)
		}
		return choices
	}
	items := sequence(brace.Elems)
	if a.passes > 1 && a.passes*len(items) > maxPasses {
		items = []string{hole}
	}
	for _, item := range items {
		choices = append(choices, []syntax.WordPart{&syntax.Lit{Value: item}})
	}
	return choices
}

// sequence returns the items of {a..z} or {1..9}. Padded, stepped and long
// sequences of numbers are one unknown item.
func sequence(ends []*syntax.Word) (items []string) {
	first, last := ends[0].Lit(), ends[1].Lit()
	from, err := strconv.Atoi(first)
	to, _ := strconv.Atoi(last)
	format := strconv.Itoa
	if err != nil && len(first) == 1 && len(last) == 1 {
		from, to, format = int(first[0]), int(last[0]), func(n int) string { return string(rune(n)) }
	} else if len(ends) > 2 || format(from) != first || format(to) != last || uint(max(from, to)-min(from, to)) >= maxSequence {
		return []string{hole}
	}
	for n := range max(from, to) - min(from, to) + 1 {
		items = append(items, format(min(from, to)+n))
	}
	if from > to {
		slices.Reverse(items)
	}
	return items
}
