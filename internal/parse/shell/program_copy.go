package shell

import (
	"path"
	"slices"
	"strings"
)

// followCopies reports what cp, mv, ln and their kin write.
func (r *invocation) followCopies() {
	destinations := r.withRole(roleDest, roleInto)
	sources := r.copySources()
	linksHere := len(destinations) == 0 && len(sources) == 1 && r.spec.operandRole(0) == roleLink
	if linksHere { // ln -s /x/y makes ./y
		destinations = []value{literal(".")}
	}
	for _, destination := range destinations {
		if r.isOnAnotherMachine(destination.text) {
			continue
		}
		destination = r.expandHome(destination)
		intoFolder := r.copiesInto(destination, len(sources))
		for _, source := range sources {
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
func (r *invocation) copiesInto(destination value, sources int) bool {
	if len(r.withRole(roleInto)) > 0 {
		return true
	}
	if r.has(traitOnto) {
		return false
	}
	spelledAsFolder := strings.HasSuffix(destination.text, "/") || destination.text == "."
	return sources > 1 || spelledAsFolder || r.isDir(r.absolute(destination.text))
}

// copy follows copying, moving or linking one source.
func (r *invocation) copy(source arg, destination value, intoFolder bool) {
	from := r.absolute(source.text)
	name := path.Base(source.text)
	if r.isOnAnotherMachine(source.text) {
		name = name[strings.LastIndexByte(name, ':')+1:]
	}
	isTree := r.has(traitTree) && name != hole

	slashMeansContents := r.has(traitSlashContents) && strings.HasSuffix(source.text, "/") // rsync a/ b
	mergesFolders := isTree && r.has(traitOnto)                                            // cp -rT a b
	if name == "." || name == ".." || slashMeansContents || mergesFolders {
		r.copyContents(from, destination)
		return
	}

	if intoFolder {
		destination = destination.withText(inFolder(destination.text, name))
	}
	content := r.content(source.value)
	// cp writes through a link at the destination, while mv and ln replace it.
	r.touch(destination, File{Access: Write, Tree: isTree, Entry: source.role != roleRead})
	if source.role == roleLink && destination.known() {
		dir, base := path.Split(destination.text)
		delete(r.disk.links, path.Join(r.absolute(dir+"."), base))
	}
	to := r.cleanPath(destination)
	if knowsSomething := content.from != nil || content.text != hole; knowsSomething {
		r.disk.contents[to] = content
	}
	if source.role == roleLink {
		r.makeLink(to, source.value, from)
	}
}

// copyContents follows copying what is in the folder from, and not the folder itself.
// Only the names that it holds are overwritten, unless the others are deleted.
func (r *invocation) copyContents(from string, destination value) {
	how := File{Access: Write}
	if r.has(traitMirrors) {
		how.Tree = true
		how.Exclude = r.filter.Exclude
		how.ExcludeHint = r.filter.ExcludeHint
	}
	r.touch(destination, how)

	names, _ := r.list(from)
	for _, name := range names {
		excluded := slices.ContainsFunc(r.filter.Exclude, func(glob string) bool { return r.matches(glob, name) })
		if !excluded {
			r.touch(destination.withText(destination.text+"/"+name), File{Access: Write, Tree: true})
		}
	}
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
