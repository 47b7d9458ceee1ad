package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/powershell"
	"hookpin/internal/parse/spelling"
)

// localPath returns a path as PowerShell takes it on any system, with slashes and without a ~.
func (a *analyzer) localPath(v value) value {
	name := strings.ReplaceAll(v.text, `\`, "/")
	name = strings.TrimPrefix(strings.Replace(name, "//?/UNC/", "//", 1), "//?/") // that ? is no wildcard
	if name == "~" || strings.HasPrefix(name, "~/") {
		name = a.env.Home + name[1:]
	}
	if strings.EqualFold(name, "nul") {
		name = "/dev/null"
	}
	return v.withText(name)
}

// textRoles are those in which a backslash does not part folders.
var textRoles = []role{
	"", roleText, roleRest, roleValue, roleName, roleRegex, roleCmd, roleMarker, roleScript, roleLine, roleParam,
	roleSetting, roleCode, roleSed, roleAwk, roleSQL, roleStatement, roleQuery, rolePowerShell, roleBatch,
}

// takeBackslashes rewrites the paths among a program's arguments.
func (a *analyzer) takeBackslashes(args []arg) {
	for i, x := range args {
		if !slices.Contains(textRoles, x.role) {
			args[i].value = a.localPath(x.value)
		}
	}
}

func hasPathWildcard(name string) bool { return strings.ContainsAny(name, "*?[") }

// match returns the paths that a name with wildcards stands for. As on Windows, letter
// case does not count and a leading dot hides nothing. Brackets may also stand for themselves.
func (p *pwsh) match(name value) []value { return p.matchNames(name, true) }

func (p *pwsh) matchNames(name value, withHidden bool) []value {
	if !hasPathWildcard(name.text) {
		return []value{name}
	}
	const option = keyOption + "nocaseglob"
	p.set(option, bind())
	matches := p.expandGlob(name, strings.ReplaceAll(name.text, "(", `\(`), withHidden)
	p.unset(option)
	if strings.Contains(name.text, "[") {
		matches = append(matches, name)
	}
	return matches
}

func (p *pwsh) matchAll(names []value) (matches []value) {
	for _, name := range names {
		matches = append(matches, p.match(p.localPath(name))...)
	}
	return matches
}

// findPaths turns the values of a call's parameters into paths, and follows those that name no file.
// It returns the output for those, and whether anything is left to do.
func (p *pwsh) findPaths(c *cmdletCall) (output []value, hasWork bool) {
	hasWork = true
	wasNeutral := c.neutral
	for _, x := range c.parameters {
		if !x.kind.isPath() {
			continue
		}
		names := c.namesFor(x)
		var files []value
		for _, name := range names {
			name.inArray = false
			if file, isFile := p.onFileDrive(name); !isFile {
				output = append(output, p.followOtherDrive(c, name)...)
			} else if file.text != "" {
				files = append(files, p.filesNamed(c, x, file)...)
			}
		}
		if names != nil {
			c.bound[x.name()] = files
			hasWork = hasWork && files != nil
		}
	}
	if hasWork { // a call that loads a variable is neutral only if it names no file besides
		c.neutral = wasNeutral
	}
	return output, hasWork
}

// namesFor returns the values of a parameter for paths, which may come from the pipeline.
func (c *cmdletCall) namesFor(x cmdletParameter) []value {
	takesFiles := x.kind == asFiles && slices.ContainsFunc(c.input.items, value.isFile)
	takesAny := x.kind == asGlob && c.action != actWrite && c.action != actTee
	switch {
	case x.kind == asGlob && !c.open && c.action != actList: // as in `del a b`, which PowerShell refuses
		if c.has(x.name()) {
			return append(slices.Clip(c.bound[x.name()]), c.rest...)
		}
	case c.has(x.name()):
		return c.bound[x.name()]
	case x.kind == asDest:
		return []value{literal(".")}
	}
	if takesFiles {
		return filesAmong(c.input.items)
	}
	if takesAny && c.input.given {
		return append([]value{{}}, c.input.items...) // not nil: an empty pipe names no path, and not the default one
	}
	return nil
}

func filesAmong(items []value) []value {
	return slices.DeleteFunc(slices.Clone(items), func(v value) bool { return !v.isFile() })
}

// filesNamed returns the files that one value of a parameter stands for.
func (p *pwsh) filesNamed(c *cmdletCall, x cmdletParameter, name value) []value {
	isNarrowed := c.has("Filter") || c.has("Include") || c.has("Exclude")
	switch {
	case c.isMethod && isRelative(name.text) && p.cwd() != p.env.Cwd:
		// .NET stays in the folder where the process started, whatever Set-Location does.
		if p.chooseBool() {
			return []value{name.withText(inFolder(p.env.Cwd, name.text))}
		}
		return []value{name}
	case x.kind == asPath, x.kind == asDest, c.action == actList, name.isFile() && !isNarrowed:
		return []value{name}
	case isNarrowed && c.mayBeOn("Recurse"):
		return p.listFolder(c, name)
	}
	return p.narrow(p.match(name), filterOf(c))
}

// otherDrives are the drives and providers that hold no files.
var otherDrives = []string{
	"env", "environment", "variable", "function", "alias", "hklm", "hkcu", "registry", "cert", "wsman",
}

// onFileDrive returns name as a path, and false if its drive holds something else, as Env: does.
func (p *pwsh) onFileDrive(name value) (value, bool) {
	if _, rest, ok := strings.Cut(strings.ToLower(name.text), "filesystem::"); ok && len(rest) < len(name.text) {
		name = name.withText(name.text[len(name.text)-len(rest):])
	}
	drive, rest, hasColon := strings.Cut(name.text, ":")
	drive = strings.ToLower(drive[strings.LastIndexByte(drive, '\\')+1:])
	switch {
	case hasColon && drive == "temp":
		name = name.withText(p.env.Temp + "/" + rest)
	case hasColon && slices.Contains(otherDrives, drive):
		return name, false
	}
	return p.localPath(name), true
}

// followOtherDrive follows reading or setting the environment, and looking at the registry.
func (p *pwsh) followOtherDrive(c *cmdletCall, name value) []value {
	drive, rest, _ := strings.Cut(name.text, ":")
	drive = strings.ToLower(drive)
	variable := name.withText(strings.TrimLeft(rest, `:/\`))
	onlyReads := spelling.HasPrefix(c.name, "get-", "test-")
	isEnvironment := spelling.HasSuffix(drive, "env", "environment")
	switch {
	case isEnvironment && c.action == actTest, onlyReads && !isEnvironment:
		return derived()
	case isEnvironment && onlyReads:
		return []value{p.environmentLike(variable)}
	case isEnvironment && spelling.HasPrefix(c.name, "set-item", "set-content", "new-item", "remove-", "clear-"):
		c.neutral = c.neutral || !variable.known()
		p.setEnvironment(variable, stringOf(c.input.items))
	default:
		p.unreadable(c.name + " on the drive " + starForHoles(drive) + ": is not followed")
	}
	return nil
}

// filterOf returns the names that a call takes and leaves out. A filter with an unknown part narrows nothing.
func filterOf(c *cmdletCall) (filter File) {
	globsOf := func(name string) (globs []string) {
		for _, v := range c.bound[name] {
			if !v.known() {
				return nil
			}
			globs = append(globs, v.text)
		}
		return globs
	}
	filter.Include, filter.Exclude = globsOf("Include"), globsOf("Exclude")
	if filter.Include == nil {
		filter.Include = globsOf("Filter")
	}
	if slices.Contains(filter.Include, "*") || slices.Contains(filter.Include, "*.*") {
		filter.Include = nil
	}
	return filter
}

// narrow returns those of files that a filter on their names lets through.
func (p *pwsh) narrow(files []value, filter File) (kept []value) {
	fitsAny := func(globs []string, file string) bool {
		base := strings.ToLower(path.Base(file))
		return slices.ContainsFunc(globs, func(glob string) bool { return p.matches(strings.ToLower(glob), base) })
	}
	for _, v := range files {
		isLeftOut := fitsAny(filter.Exclude, v.text)
		isMissed := filter.Include != nil && !fitsAny(filter.Include, v.text)
		switch {
		case v.found != nil:
			kept = append(kept, p.narrowFound(v, filter)...)
		case !v.known(), !isLeftOut && !isMissed:
			kept = append(kept, v)
		}
	}
	return kept
}

// narrowFound is narrow for what a listing found.
func (p *pwsh) narrowFound(v value, filter File) (kept []value) {
	var found []File
	for _, f := range v.found {
		switch {
		case f.Tree:
			if f.Include == nil {
				f.Include = filter.Include
			}
			f.Exclude = slices.Concat(f.Exclude, filter.Exclude)
			found = append(found, f)
		case f.Access == Read && filter.Include != nil:
			kept = append(kept, p.narrow([]value{fileValue(f.Path)}, filter)...)
		case f.Access == Read && p.narrow([]value{literal(f.Path)}, filter) == nil:
			// The filter leaves this entry out.
		case filter.Include == nil:
			f.Partly = f.Partly || filter.Exclude != nil
			found = append(found, f)
		}
	}
	if found != nil || kept == nil {
		v.found = found
		kept = append(kept, v)
	}
	return kept
}

func fileValue(name string) value { return value{text: name, object: fileObject} }

// listFolder returns what Get-ChildItem gives for one path.
func (p *pwsh) listFolder(c *cmdletCall, name value) (files []value) {
	filter := filterOf(c)
	isDeep := c.mayBeOn("Recurse") || c.has("Depth")
	if name.found != nil { // what lies in some of the folders that were found
		return p.narrow(someOf([]value{deeper(name)}), filter)
	}
	dir, base := path.Split(name.text)
	if isDeep && hasPathWildcard(base) { // the last part is looked for at any depth
		name = name.withText(cmp.Or(dir, "."))
		if filter.Include == nil && base != "*" {
			filter.Include = []string{base}
		}
	}
	for _, match := range p.match(name) {
		full := strings.TrimSuffix(p.absolute(match.text), "/")
		mayBeFile := p.exists(full) || path.Ext(full) != ""
		isPlainFile := mayBeFile && !p.isDir(full)
		switch {
		case !isDeep && hasPathWildcard(base), isPlainFile:
			files = append(files, value{text: full, object: fileObject, surplus: match.surplus})
		case isDeep:
			// Folders alone, or only the upper levels, are a part of the tree.
			tree := File{Path: full, Tree: true, Partly: c.has("Depth"), ExcludeHint: "-Exclude '%s'"}
			files = append(files, value{text: hole, found: []File{tree}, object: fileObject})
		default:
			files = append(files, p.entriesOf(full, c))
		}
	}
	return p.narrow(files, filter)
}

// entriesOf returns one value for all that is in a folder. Its entries count only if they are read.
func (p *pwsh) entriesOf(dir string, c *cmdletCall) value {
	found := []File{{Path: dir, Partly: c.has("File") || c.has("Directory")}}
	names, _ := p.list(dir + "/")
	if !p.spend(len(names)) {
		return unknown()
	}
	for _, name := range names {
		entry := dir + "/" + name
		if !c.has("Directory") || p.isDir(entry) {
			found = append(found, File{Path: entry, Access: Read})
		}
	}
	return value{text: hole, found: found, object: fileObject}
}

// deeper returns what lies under the files that v stands for.
func deeper(v value) value {
	v.found = slices.DeleteFunc(slices.Clone(v.found), func(f File) bool { return f.Access == Read })
	for i := range v.found {
		v.found[i].Tree = true
	}
	return v
}

// someOf returns what a filter leaves of items, if it is not known which it takes.
func someOf(items []value) []value {
	items = slices.Clone(items)
	for i := range items {
		items[i].found = someFiles(items[i].found)
	}
	return items
}

// namesTaken returns globs for the names of all files that pass a test, as in { $_.Name -like '*.log' }.
// It returns nothing if the names could be any.
func (p *pwsh) namesTaken(test powershell.Node) (globs []string) {
	if group, ok := test.(*powershell.Group); ok && len(group.Statements) == 1 {
		test = group.Statements[0]
	}
	operation, ok := test.(*powershell.Operation)
	if !ok || len(operation.Operands) != 2 {
		return nil
	}
	left, right := operation.Operands[0], operation.Operands[1]
	if operation.Operator == "-and" || operation.Operator == "-or" {
		var others []string
		p.nested(func() { globs, others = p.namesTaken(left), p.namesTaken(right) })
		hasFreeSide := globs == nil || others == nil
		if operation.Operator == "-or" && hasFreeSide {
			return nil
		}
		return append(globs, others...)
	}
	property, ok := left.(*powershell.Member)
	if !ok || property.IsCall {
		return nil
	}
	if of, ok := property.Of.(*powershell.Variable); !ok || of.Name != "_" {
		return nil
	}
	return globsFor(stringOf(p.evaluate(property.Name)).text, operation.Operator, p.evaluate(right))
}

// globsFor returns globs for the names of the files whose property compares so with any of values.
func globsFor(property, operator string, values []value) (globs []string) {
	start, isOfName := map[string]string{"name": "", "extension": "*"}[strings.ToLower(property)]
	if !isOfName || !stringOf(values).known() {
		return nil
	}
	for _, v := range values {
		switch strings.ToLower(operator) {
		case "-eq", "-in", "-like":
			globs = append(globs, start+v.text)
		case "-match":
			if !strings.HasPrefix(v.text, "^") {
				globs = append(globs, regexGlobs(".*("+v.text+").*")...)
			}
		}
	}
	return globs
}
