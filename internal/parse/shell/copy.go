package shell

import (
	"path"
	"strings"
)

// copies reports what cp, mv, ln and their kin write.
func (r *invocation) copies() {
	targets := r.withRole("dest", "into")
	sources := r.sources()
	if len(targets) == 0 && len(sources) == 1 && r.spec.operandRole(0) == "link" {
		targets = []value{literal(".")}
	}
	for _, target := range targets {
		if r.has(remotePaths) && isRemote(target.text) {
			continue
		}
		target = r.home(target)
		into := len(r.withRole("into")) > 0 || !r.has(noTarget) &&
			(len(sources) > 1 || strings.HasSuffix(target.text, "/") || target.text == "." || r.isDir(r.absolute(target.text)))
		for _, source := range sources {
			r.copy(source, target, into)
		}
	}
}

func (r *invocation) sources() (sources []arg) {
	for _, x := range r.cmd.args {
		if x.kind >= isOperand && (x.role == "read" || x.role == "move" || x.role == "link") {
			sources = append(sources, x)
		}
	}
	return sources
}

func (r *invocation) copy(source arg, target value, into bool) {
	from := r.absolute(source.text)
	name := path.Base(source.text)
	if r.has(remotePaths) && isRemote(source.text) {
		name = name[strings.LastIndexByte(name, ':')+1:]
	}
	whole := r.has(tree) && name != hole
	contents := name == "." || name == ".." || r.has(slashContents) && strings.HasSuffix(source.text, "/") || whole && r.has(noTarget)
	switch {
	case contents:
		// Only what the source holds is overwritten, unless the rest is deleted.
		f := File{Access: Write}
		if r.has(mirrors) {
			f.Tree, f.Exclude, f.ExcludeHint = true, r.filter.Exclude, r.filter.ExcludeHint
		}
		r.touch(target, f)
		names, _ := r.list(from)
		for _, name := range names {
			if !r.excludes(name) {
				r.touch(target.with(target.text+"/"+name), File{Access: Write, Tree: true})
			}
		}
		return
	case into:
		target = target.with(strings.TrimSuffix(target.text, "/") + "/" + name)
	}
	content := r.content(source.value)
	r.touch(target, File{Access: Write, Tree: whole, Entry: source.role != "read"})
	if source.role == "link" && !strings.Contains(target.text, hole) {
		dir, base := path.Split(target.text)
		delete(r.disk.links, path.Join(r.absolute(dir+"."), base)) // ln -f replaces it
	}
	to := r.locate(target)
	if content.from != nil || content.text != hole {
		r.disk.store(to, content)
	}
	if source.role != "link" {
		return
	}
	if !r.has(symbolic) {
		r.touch(source.value, File{Access: Read}) // a hard link is a copy that nothing resolves later
	} else if !isAbsolute(source.text) && !strings.HasPrefix(source.text, hole) {
		from = path.Dir(to) + "/" + source.text
	}
	if literal(to).known() {
		put(&r.disk.links, to, from)
	}
}

func (r *invocation) excludes(name string) bool {
	for _, glob := range r.filter.Exclude {
		if r.matches(glob, name) {
			return true
		}
	}
	return false
}
