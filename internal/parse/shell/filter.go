package shell

import (
	"path"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"hookpin/internal/parse/glob"
)

// narrow gathers the options that leave files out of a folder.
func (r *invocation) narrow() {
	f := &r.filter
	var globs, types []string
	for _, x := range r.cmd.args {
		switch {
		case !x.known():
		case x.role == "exclude":
			f.Exclude = append(f.Exclude, NormalizeFilter(x.text))
		case x.role == "include":
			f.Include = append(f.Include, path.Base(x.text))
		case x.role == "regex":
			f.Include = append(f.Include, regexGlobs(".*("+x.text+").*")...)
		case x.role == "extension":
			f.Include = append(f.Include, "*."+x.text)
		case x.role == "glob":
			globs = append(globs, x.text)
		case x.role == "type":
			types = append(types, x.text)
		}
	}
	f.AddSearchFilters(globs, types)
	// A glob that asks for a hidden name overrides the searcher's habit.
	f.Tree, f.SkipHidden = true, r.has(skipsHidden) && !slices.ContainsFunc(globs, func(g string) bool { return !strings.HasPrefix(g, "!") })
	for _, o := range r.spec.options {
		name := o.names[strings.LastIndexByte(o.names, '|')+1:]
		switch {
		case o.roles == "glob":
			f.ExcludeHint = name + " '!%s'"
		case o.roles == "exclude" && name == "--exclude-dir":
			f.ExcludeHint = "--exclude{,-dir}='%s'"
		case o.roles == "exclude" && f.ExcludeHint == "":
			f.ExcludeHint = name + " '%s'"
		}
	}
}

// NormalizeFilter returns the name that a search filter is about: x for ./x,
// **/x/, */x/* or x/**. The result is meant to match at any depth.
func NormalizeFilter(glob string) string {
	for _, prefix := range []string{"./", "**/", "*/", "/"} {
		glob = strings.TrimPrefix(glob, prefix)
	}
	for _, suffix := range []string{"/**", "/*", "/"} {
		glob = strings.TrimSuffix(glob, suffix)
	}
	return glob
}

// searchTypes gives the names of ripgrep's common file types.
const searchTypes = `c: *.{c,h,H,cats,in}
cpp: *.{C,h,H,cc,hh,cpp,hpp,cxx,hxx,inl,in}
cs csharp: *.cs
css: *.{css,scss}
go: *.go
html: *.{htm,html,ejs}
java: *.{java,jsp,jspx,properties}
js: *.{js,jsx,cjs,mjs,vue}
kotlin: *.{kt,kts}
md markdown: *.{md,markdown,mdown,mdwn,mdx,mkd,mkdn}
py python: *.{py,pyi}
rust: *.rs
sql: *.{sql,psql}
swift: *.swift
ts typescript: *.{ts,tsx,cts,mts}
yaml: *.{yaml,yml}
json: *.{json,sarif,lock}
toml: *.{toml,lock}
`

// AddSearchFilters narrows a Tree as ripgrep's --glob and --type options do.
// What cannot be told for sure narrows nothing.
func (f *File) AddSearchFilters(globs, types []string) {
	const maxGlobs = 100
	if len(globs) > maxGlobs {
		return
	}
	for _, pattern := range globs {
		if excluded, ok := strings.CutPrefix(pattern, "!"); ok {
			if !strings.HasPrefix(excluded, "*/") { // that is exactly one folder down
				f.Exclude = append(f.Exclude, NormalizeFilter(excluded))
			}
			continue
		}
		// The last glob that matches a name wins.
		f.Include = append(f.Include, pattern)
		again, err := glob.CompilePath(path.Base(pattern))
		f.Exclude = slices.DeleteFunc(f.Exclude, func(name string) bool {
			return err != nil || strings.ContainsAny(name, "*?[{") || again.Holds(path.Base(name))
		})
	}
	if f.Include != nil { // a glob overrides the types
		return
	}
	for _, name := range types {
		e, ok := findEntry(searchTypes, name)
		if f.Include = append(f.Include, e.body); !ok {
			f.Include = nil
			return
		}
	}
}

// regexGlobs returns globs for the names in every path that a regular expression
// of any dialect matches whole, or nothing if they could be any.
func regexGlobs(regex string) (globs []string) {
	if len(regex) > maxName || strings.ContainsAny(regex, "{},") {
		return nil
	}
	regex = strings.NewReplacer(`\(`, "(", `\)`, ")", `\|`, "|", `\+`, "+", `\?`, "?").Replace(regex)
	tree, err := syntax.Parse(regex, syntax.Perl)
	if err != nil {
		return nil
	}
	alternatives, _ := glob.Alternatives(asGlob(tree))
	for _, glob := range alternatives {
		// A wildcard may stand for slashes, so only the last run of letters is sure.
		head := strings.TrimRight(glob, "*")
		start := strings.LastIndexAny(head, "*/") + 1
		if start == len(head) {
			return nil
		}
		globs = append(globs, strings.TrimPrefix(glob[max(start-1, 0):min(len(head)+1, len(glob))], "/"))
	}
	return globs
}

func asGlob(re *syntax.Regexp) string {
	var parts []string
	for _, sub := range re.Sub {
		parts = append(parts, asGlob(sub))
	}
	switch re.Op {
	case syntax.OpLiteral:
		return quoteGlob(string(re.Rune))
	case syntax.OpConcat, syntax.OpCapture:
		return strings.Join(parts, "")
	case syntax.OpAlternate:
		return "{" + strings.Join(parts, ",") + "}"
	case syntax.OpQuest:
		return "{" + parts[0] + ",}"
	case syntax.OpCharClass: // also what the parser makes of (a|b)
		for i := 0; i < len(re.Rune); i += 2 {
			for c := re.Rune[i]; c <= re.Rune[i+1]; c++ {
				if parts = append(parts, string(c)); len(parts) > 4 || !unicode.IsLetter(c) {
					return "*"
				}
			}
		}
		return "{" + strings.Join(parts, ",") + "}"
	case syntax.OpBeginText, syntax.OpEndText, syntax.OpEmptyMatch:
		return ""
	}
	return "*"
}
