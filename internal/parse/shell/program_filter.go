package shell

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/spelling"
)

// folderFilter returns a tree without a path, narrowed by the options that leave
// files out of a folder.
func (r *invocation) folderFilter() File {
	f := File{Tree: true, ExcludeHint: r.spec.excludeHint()}
	var globs, types []string
	for _, x := range r.cmd.args {
		if !x.known() {
			continue
		}
		switch x.role {
		case roleExclude:
			f.Exclude = append(f.Exclude, NormalizeFilter(x.text))
		case roleRule:
			f.Exclude = append(f.Exclude, excludedByRule(x.text)...)
		case roleInclude:
			f.Include = append(f.Include, path.Base(x.text))
		case roleRegex:
			f.Include = append(f.Include, regexGlobs(".*("+x.text+").*")...)
		case roleExtension:
			f.Include = append(f.Include, "*."+x.text)
		case roleGlob:
			globs = append(globs, x.text)
		case roleType:
			types = append(types, x.text)
		}
	}
	f.AddSearchFilters(globs, types)

	// ripgrep searches a hidden file if a glob asks for it.
	asksForNames := slices.ContainsFunc(globs, func(g string) bool { return !strings.HasPrefix(g, "!") })
	f.SkipHidden = r.has(traitSkipsHidden) && !asksForNames
	return f
}

// excludedByRule returns what rsync's --filter or gsutil's -x is taken to leave out: the .env
// files, if it names them or a list such as .gitignore, which nearly always holds them.
func excludedByRule(rule string) []string {
	isInclusion := spelling.HasPrefix(rule, "+", "include")
	if isInclusion || !spelling.Contains(rule, ".env", "ignore") {
		return nil
	}
	return []string{".env*"}
}

// excludeHint returns the program's option that leaves a name out, with %s for the name.
func (s *spec) excludeHint() string {
	hint := ""
	for _, o := range s.options {
		name := o.names[len(o.names)-1] // the long one
		switch {
		case o.takes(roleGlob):
			hint = name + " '!%s'"
		case o.takes(roleExclude) && name == "--exclude-dir":
			hint = "--exclude{,-dir}='%s'"
		case o.takes(roleExclude) && hint == "":
			hint = name + " '%s'"
		}
	}
	return hint
}

// NormalizeFilter returns the name that a search filter is about: x for ./x,
// **/x/, */x/* or x/**. The result is meant to match at any depth.
func NormalizeFilter(filter string) string {
	for _, prefix := range []string{"./", "**/", "*/", "/"} {
		filter = strings.TrimPrefix(filter, prefix)
	}
	for _, suffix := range []string{"/**", "/*", "/"} {
		filter = strings.TrimSuffix(filter, suffix)
	}
	return filter
}

// AddSearchFilters narrows a Tree as ripgrep's --glob and --type options do.
// What cannot be told for sure narrows nothing.
func (f *File) AddSearchFilters(globs, types []string) {
	const maxGlobs = 100
	if len(globs) > maxGlobs {
		return
	}
	for _, pattern := range globs {
		excluded, isExclusion := strings.CutPrefix(pattern, "!")
		switch {
		case !isExclusion:
			f.Include = append(f.Include, pattern)
			f.dropOverriddenExclusions(pattern)
		case strings.HasPrefix(excluded, "*/"):
			// This holds only exactly one folder down, and Exclude holds at any depth.
		default:
			f.Exclude = append(f.Exclude, NormalizeFilter(excluded))
		}
	}
	if f.Include == nil { // a glob overrides the types
		f.Include = typeGlobs(types)
	}
}

// dropOverriddenExclusions removes the exclusions that a later glob may take
// back. In ripgrep, the last glob that matches a name wins.
func (f *File) dropOverriddenExclusions(included string) {
	later, err := glob.CompilePath(path.Base(included))
	f.Exclude = slices.DeleteFunc(f.Exclude, func(excluded string) bool {
		cannotTell := err != nil || strings.ContainsAny(excluded, "*?[{")
		return cannotTell || later.Holds(path.Base(excluded))
	})
}

// typeGlobs returns the globs for ripgrep's file types, or nothing if one is not listed.
func typeGlobs(types []string) []string {
	var globs []string
	for _, name := range types {
		e, ok := findEntry(searchTypes, name)
		if !ok {
			return nil
		}
		globs = append(globs, e.body)
	}
	return globs
}

// searchTypes gives ripgrep's common file types, in the form of the table of programs.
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
