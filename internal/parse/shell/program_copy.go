package shell

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
)

// followCopies reports what cp, mv, ln and their kin write.
func (r *invocation) followCopies() {
	destinations := r.destinations
	linksHere := len(destinations) == 0 && len(r.sources) == 1 && r.spec.operandRole(0) == roleLink
	if linksHere { // ln -s /x/y makes ./y
		destinations = []value{literal(".")}
	}
	for _, destination := range destinations {
		if r.isOnAnotherMachine(destination.text) {
			continue
		}
		destination = r.expandHome(destination)
		intoFolder := r.copiesInto(destination)
		for _, source := range r.sources {
			r.copy(source, destination, intoFolder)
		}
	}
}

func (r *invocation) copySources() []arg {
	var sources []arg
	for _, x := range r.cmd.args {
		isSource := x.role == roleRead || x.role == roleMove || x.role == roleLink
		if isSource && x.mayBeOperand() {
			sources = append(sources, x)
		}
	}
	return sources
}

// copiesInto reports whether destination is a folder that the copies go into,
// and not the name of the copy.
func (r *invocation) copiesInto(destination value) bool {
	if r.has(traitOnto) {
		return false
	}
	spelledAsFolder := strings.HasSuffix(destination.text, "/") || destination.text == "."
	if len(r.sources) > 1 || spelledAsFolder {
		return true
	}
	return len(r.withRole(roleInto)) > 0 || r.isDir(r.absolute(destination.text))
}

// onlyCopyOf returns the path on this machine that source is copied to, if it goes nowhere else.
func (r *invocation) onlyCopyOf(source value) (value, bool) {
	if len(r.destinations) != 1 || r.isOnAnotherMachine(r.destinations[0].text) {
		return value{}, false
	}
	destination := r.expandHome(r.destinations[0])
	if r.copiesContents(source) {
		return destination, true
	}
	return r.nameOfCopy(source, destination, r.copiesInto(destination)), true
}

// sourceName returns the last part of a path, which may be on another machine.
func (r *invocation) sourceName(source value) string {
	name := path.Base(source.text)
	if r.isOnAnotherMachine(source.text) {
		name = name[strings.LastIndexByte(name, ':')+1:]
	}
	return name
}

func (r *invocation) copiesTree(source value) bool {
	return r.has(traitTree) && r.sourceName(source) != hole
}

// copiesContents reports whether what is in the folder source is copied, and not the folder itself.
func (r *invocation) copiesContents(source value) bool {
	name := r.sourceName(source)
	slashMeansContents := r.has(traitSlashContents) && strings.HasSuffix(source.text, "/")           // rsync a/ b
	mergesFolders := r.copiesTree(source) && r.has(traitOnto|traitContents) && r.mayBeFolder(source) // cp -rT a b
	return name == "." || name == ".." || slashMeansContents || mergesFolders
}

// mayBeFolder reports whether source is anything but a file that is on the disk.
func (r *invocation) mayBeFolder(source value) bool {
	name := r.absolute(source.text)
	return r.isDir(name) || !r.exists(name)
}

func (r *invocation) nameOfCopy(source, destination value, intoFolder bool) value {
	if !intoFolder {
		return destination
	}
	return destination.withText(inFolder(destination.text, r.sourceName(source)))
}

// copy follows copying, moving or linking one source.
func (r *invocation) copy(source arg, destination value, intoFolder bool) {
	from := r.absolute(source.text)
	if r.copiesContents(source.value) {
		r.copyContents(from, destination)
		return
	}

	destination = r.nameOfCopy(source.value, destination, intoFolder)
	content := r.content(source.value)
	// cp writes through a link at the destination, while mv and ln replace it.
	r.overwrite(destination, from, File{Tree: r.copiesTree(source.value), Entry: source.role != roleRead})
	if source.role == roleLink && destination.known() {
		dir, base := path.Split(destination.text)
		delete(r.disk.links, path.Join(r.absolute(dir+"."), base))
	}
	to := r.cleanPath(destination)
	if knowsSomething := content.from != nil || content.text != hole; knowsSomething {
		r.disk.contents[to] = content
		r.store(destination, content.asOrigin())
	}
	if source.role == roleLink {
		r.makeLink(to, source.value, from)
	}
}

// copyContents follows copying what is in the folder from, and not the folder itself.
// Only the names that it holds are overwritten, unless the others are deleted.
func (r *invocation) copyContents(from string, destination value) {
	if r.has(traitMirrors) {
		r.deleteExtras(destination)
	} else {
		r.touch(destination, File{Access: Write})
	}

	// `cp -r . build/ctx` only repeats the folder's own settings and hooks. So it is judged as any
	// copy of a whole folder is, and by name only where it replaces something.
	to := r.cleanPath(destination)
	below, isInside := fspath.Inside(path.Clean(from), to)
	intoItself := isInside && below != "" && !strings.Contains(to, hole)
	if intoItself {
		r.overwrite(destination, from, File{Tree: true})
	}

	names, _ := r.list(from)
	for _, name := range names {
		if intoItself && !r.exists(inFolder(to, name)) {
			continue
		}
		excluded := slices.ContainsFunc(r.filter.Exclude, func(glob string) bool { return r.matches(glob, name) })
		if !excluded {
			r.overwrite(destination.withText(destination.text+"/"+name), inFolder(from, name), File{Tree: true})
		}
	}
}

// overwrite reports writing a copy of from. A copy of a folder replaces only the files that the folder has.
func (r *invocation) overwrite(destination value, from string, how File) {
	how.Access = Write
	how.Change = r.overwriting()
	how.Partly = how.Tree && r.isDir(from)
	r.touch(destination, how)
	if how.Tree && r.has(traitMirrors) && r.mayBeFolder(literal(from)) {
		r.deleteExtras(destination)
	}
}

// deleteExtras reports deleting from a folder what its source lacks, as rsync --delete does.
func (r *invocation) deleteExtras(folder value) {
	r.touch(folder, File{
		Access: Write, Change: Removes, Tree: true, Partly: true,
		Exclude: r.filter.Exclude, ExcludeHint: r.filter.ExcludeHint,
	})
}

// makeLink records a link to source, whose path from the working folder is target.
func (r *invocation) makeLink(link string, source value, target string) {
	if !r.has(traitSymbolic) {
		// Nothing can later tell a hard link from a copy, so making one counts as reading.
		r.touch(source, File{Access: Read})
	} else if isRelative(source.text) {
		target = path.Dir(link) + "/" + source.text // a symbolic link starts from its own folder
	}
	if !strings.Contains(link, hole) {
		r.disk.links[link] = target
	}
}
