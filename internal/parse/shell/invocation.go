package shell

import (
	"cmp"
	"slices"
	"strings"

	"hookpin/internal/parse/weburl"
)

// invocation is one run of a program, being followed.
type invocation struct {
	*analyzer
	spec *spec
	cmd  *Command
	argv []value

	filter File    // how options narrow a folder that is read whole
	base   string  // the folder that operands are relative to, after tar's -C
	inputs *origin // of the files that it reads
	paths  int     // how many operands were paths
	runs   bool    // it runs other commands, which print for it
}

func (r *invocation) has(t trait) bool { return r.spec.traits&t != 0 }

func (r *invocation) hasOption(name string) bool {
	return slices.ContainsFunc(r.cmd.args, func(x arg) bool { return hasName(x.names, name, "|") })
}

// withRole returns the arguments that have one of roles.
func (r *invocation) withRole(roles ...role) (values []value) {
	for _, x := range r.cmd.args {
		for _, role := range roles {
			if x.role == role {
				values = append(values, x.value)
			}
		}
	}
	return values
}

func (r *invocation) follow() {
	if dirs := r.withRole("cd"); len(dirs) > 0 {
		r.subshell(func() {
			for _, dir := range dirs {
				r.enter(r.home(dir), false)
			}
			r.followHere()
		})
		return
	}
	r.followHere()
}

func (r *invocation) followHere() {
	r.cmd.Network, r.cmd.altered = r.has(network), r.altered
	r.narrow()
	for _, x := range r.cmd.args {
		switch {
		case x.implied:
			x.value = r.expand(x.text)
		case x.kind == isValue:
			x.value = r.home(x.value)
		case r.base != "" && x.role != "text" && !isAbsolute(x.text) && r.spendOn(r.base):
			x.value = x.with(r.base + "/" + x.text)
		}
		r.argument(x)
	}
	r.copies()
	r.sed(joinValues(r.withRole("sed"), "\n"))
	if r.has(defaultDot) && r.paths == 0 && (r.stdin == nil || !r.has(skipsHidden)) {
		r.argument(arg{value: literal("."), kind: isOperand, role: r.spec.operands[len(r.spec.operands)-1]})
	}
	if r.has(writesHere) {
		r.alter(literal(cmp.Or(r.base, ".")))
	}
	if r.cmd.Network {
		r.proxies()
		r.disclose(r.cmd, r.received())
	}
	r.report(r.cmd)
	r.delegate()
	r.output()
}

// received returns the origin of everything that the program is handed.
func (r *invocation) received() *origin {
	from := r.inputs
	for _, v := range r.argv[1:] {
		from = from.and(v.trace())
	}
	return from.and(r.input().trace())
}

// home expands a ~ that the shell leaves alone, as in --key=~/x. Many programs do.
func (a *analyzer) home(v value) value {
	if strings.HasPrefix(v.text, "~/") {
		return v.with(a.env.Home + v.text[1:])
	}
	return v
}

// argument reports what the program does with x, unless it runs x.
func (r *invocation) argument(x arg) {
	v, operand := x.value, x.kind >= isOperand
	if operand && r.has(remotePaths) && isRemote(v.text) {
		r.remote(v)
		return
	}
	if operand && r.has(network) && x.role == "mkdir" && strings.Contains(v.text, "://") {
		x.role = "url" // an option that the table lacks has shifted the operands
	}
	switch x.role {
	case "read":
		r.read(v, operand)
	case "write":
		r.file(v, File{Access: Write})
	case "edit":
		r.file(v, File{Access: Read | Write})
	case "list":
		r.file(v, File{Access: List})
	case "use":
		r.file(v, File{Access: Use})
	case "source", "program":
		if r.has(sameShell) {
			r.file(v, File{Access: Use})
			break
		}
		r.file(v, File{Access: Read})
	case "remove":
		r.file(v, File{Access: Write, Tree: r.has(tree), Entry: true})
		put(&r.disk.folders, r.locate(v), false)
	case "move":
		r.file(v, File{Access: Read, Tree: true})
		r.file(v, File{Access: Write, Tree: true, Entry: true})
	case "alter":
		r.alter(v)
	case "mkdir":
		r.file(v, File{Access: Write})
		for dir := r.locate(v); len(dir) > 1 && r.spendOn(dir); dir = parent(dir) {
			put(&r.disk.folders, dir, true)
		}
	case "base":
		if r.base == "" || isAbsolute(v.text) {
			r.base = v.text
		} else if r.spendOn(r.base) {
			r.base += "/" + v.text
		}
	case "guess", "loose", "args", "package":
		if !r.loadsEnvironment(x) {
			r.guess(v, x.role != "loose" && !strings.HasPrefix(v.text, "-"))
		}
	default:
		r.structured(x)
	}
}

func (r *invocation) file(v value, f File) {
	if r.paths++; v.text != "-" {
		r.touch(v, f)
	}
}

func (r *invocation) read(v value, operand bool) {
	paths := r.paths
	f := File{Access: Read}
	if operand && r.has(tree) {
		f = r.filter
		f.Access = Read
	}
	if operand && r.has(namesOnly) {
		f.Access = List
	}
	r.inputs = r.inputs.and(r.content(v).trace())
	r.file(v, f)
	if operand && r.has(edits) {
		// A formatter changes only files of its own language, so not the whole tree.
		r.file(v, File{Access: Write})
	}
	if !operand {
		r.paths = paths
	}
}

// alter reports changing a file, or files of unknown names in a folder. Where the
// script started, in the temp folder and on what a search found, that is ordinary
// work, and is not taken to hit whatever is protected there.
func (r *invocation) alter(dir value) {
	dir.found = slices.Clone(dir.found)
	for i := range dir.found {
		dir.found[i].Tree = false
	}
	at := r.locate(dir)
	elsewhere := dir.text != "." && !isInside(at, r.env.Cwd) && !isInside(at, r.env.Temp) && at != "/tmp"
	r.touch(dir, File{Access: Write, Tree: elsewhere})
}

// loadsEnvironment reports whether x is the value of an option like --env-file or ENV_FILE=.
func (r *invocation) loadsEnvironment(x arg) bool {
	option, _, attached := strings.Cut(r.argv[min(x.index+1, len(r.argv)-1)].text, "=")
	if !attached {
		option = r.argv[x.index].text
	}
	return strings.Contains(strings.ToLower(option), "env") && (attached || strings.HasPrefix(option, "-") && !strings.Contains(option, "="))
}

// guess reads v if it looks like a path on this machine.
func (r *invocation) guess(v value, wholeWord bool) {
	if _, rest, ok := strings.Cut(v.text, "="); ok && !strings.Contains(v.text[:len(v.text)-len(rest)], "/") {
		v, wholeWord = r.home(v.with(rest)), false
	}
	name := strings.TrimPrefix(v.text, "@")
	if file, ok := weburl.FilePath(name, false); ok {
		name = file
	}
	top, _, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	switch {
	case len(v.found) > 0:
	case strings.Contains(name, "://") || strings.Contains(name, "\n") || len(name) > 1024:
		return
	case strings.HasPrefix(name, "/") && r.env.IsDir != nil && !r.isDir("/"+top): // a route such as /api/users
		return
	case strings.Contains(name, " ") && !r.isDir(parent(r.absolute(name))), !v.known() && !strings.Contains(name, "/"):
		return
	case !wholeWord && !strings.ContainsAny(name, "./"):
		return
	}
	r.read(v.with(name), false)
}
