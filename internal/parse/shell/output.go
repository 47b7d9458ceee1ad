package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// output works out what the program prints, for the few whose output a script
// turns into paths or commands.
func (r *invocation) output() {
	switch r.spec.prints {
	case "read", "lines":
		r.readInto(r.withRole("name"), r.spec.prints == "lines")
		return
	case "printf":
		if names := r.withRole("name"); len(names) > 0 {
			r.evaluates = true
			if syntax.ValidName(names[0].text) {
				r.assign(names[0].text, bind(r.printf(r.withRole("rest"))))
			}
			return
		}
	case "tee":
		for _, file := range r.withRole("write") {
			r.disk.store(r.locate(file), r.input())
		}
	}
	if !r.runs && (r.isSet(keyOutput) || r.spec.prints == "mktemp") {
		r.print(r.printed())
	}
}

func (r *invocation) printed() value {
	operands := r.operands()
	lines := func(edit func(string) string) value {
		out := slices.Clone(operands)
		for i, v := range out {
			out[i] = v.with(edit(v.text))
		}
		return line(joinValues(out, "\n"))
	}
	switch r.spec.prints {
	case "setup":
		return value{text: hole, from: &origin{setup: true}}
	case "nothing":
		return value{}
	case "echo":
		flags, words := r.argv[1:], r.argv[1:]
		for len(words) > 0 && len(words[0].text) > 1 && words[0].text[0] == '-' && strings.Trim(words[0].text[1:], "neE") == "" {
			words = words[1:]
		}
		v, letters := joinValues(words, " "), joinValues(flags[:len(flags)-len(words)], "").text
		if strings.Contains(letters, "e") {
			v = v.with(unescape(v.text))
		}
		if strings.Contains(letters, "n") {
			return v
		}
		return line(v)
	case "printf":
		return r.printf(r.withRole("rest"))
	case "tee":
		return r.input()
	case "cat":
		if len(operands) == 0 {
			return r.input()
		} else if len(operands) == 1 {
			return r.content(operands[0])
		}
	case "pwd":
		return line(literal(r.cwd()))
	case "dirname":
		return lines(func(name string) string {
			if strings.HasPrefix(name, hole) && !strings.Contains(name, "/") {
				return hole
			}
			return path.Dir(strings.TrimSuffix(name, "/"))
		})
	case "basename":
		if len(operands) == 2 {
			return line(operands[0].with(strings.TrimSuffix(path.Base(operands[0].text), operands[1].text)))
		}
		return lines(path.Base)
	case "realpath":
		return lines(r.absolute)
	case "which":
		return lines(func(name string) string { return hole + "/" + name })
	case "mktemp":
		return line(r.temporary(operands))
	case "toplevel":
		return line(literal(r.repository()))
	case "user":
		name, _ := r.environment("USER")
		return line(literal(name))
	case "env":
		return r.variables(operands)
	case "names":
		return r.names()
	}
	if r.cmd.Network {
		return unknown() // the answer does not hold what was sent
	}
	v := value{text: hole, from: r.received()}
	for _, x := range r.cmd.args {
		if x.role == "code" || x.role == "awk" {
			v.from = v.from.and(r.environmentIn(x.text))
		}
	}
	if r.spec.prints == "filter" && len(operands) > 0 {
		// In jq, env is $ENV, unless it is a field, a key, a variable or a string.
		spelled := strings.NewReplacer(".env", "", "$env", "", `"env`, "", "env:", "", "env", "ENV")
		v.from = v.from.and(r.environmentIn(spelled.Replace(operands[0].text)))
	}
	if r.has(keepsNames) && r.paths == 0 {
		v.found = r.input().found
	}
	return v
}

// line ends v with a line feed, unless it is wholly unknown anyway.
func line(v value) value {
	if v.text == hole {
		return v
	}
	return v.with(v.text + "\n")
}

func (r *invocation) operands() (operands []value) {
	for _, x := range r.cmd.args {
		if x.kind >= isOperand {
			operands = append(operands, x.value)
		}
	}
	return operands
}

// temporary returns a name like the one that mktemp makes.
func (r *invocation) temporary(operands []value) value {
	dir, name := cmp.Or(r.env.Temp, "/tmp"), "tmp.XXXXXX"+strconv.Itoa(len(r.Commands))
	if r.isSet("TMPDIR") {
		dir = r.valueOf("TMPDIR").text
	}
	if len(operands) > 0 {
		if name = operands[0].text; !r.hasOption("-t") && !r.hasOption("--tmpdir") {
			dir = "."
		}
	}
	for _, v := range r.withRole("list") {
		dir = v.text
	}
	if !isAbsolute(name) && !strings.HasPrefix(name, hole) {
		name = r.absolute(strings.TrimSuffix(dir, "/") + "/" + name)
	}
	r.touch(literal(name), File{Access: Write})
	if r.hasOption("-d") {
		put(&r.disk.folders, path.Clean(name), true)
	}
	return literal(name)
}

// repository returns the nearest folder that holds .git.
func (a *analyzer) repository() string {
	for dir := a.cwd(); dir != ""; dir = parent(dir) {
		if names, _ := a.list(dir); slices.Contains(names, ".git") {
			return dir
		}
	}
	return hole
}

// variables returns what env or printenv prints.
func (r *invocation) variables(names []value) value {
	if len(names) == 0 || strings.Contains(names[0].text, "=") {
		return value{text: hole, from: &origin{wholeEnv: true}}
	}
	values := make([]value, len(names))
	for i, name := range names {
		values[i] = r.valueOf(name.text)
	}
	return line(joinValues(values, "\n"))
}

// names returns what ls, fd or grep -l prints: the names of its operands, or some in them.
func (r *invocation) names() value {
	roots := r.withRole("list", "read")
	if len(roots) == 0 {
		roots = []value{literal(".")}
	}
	v := unknown()
	for _, root := range roots {
		name := r.absolute(root.text)
		if !r.isDir(name) {
			return line(joinValues(roots, "\n"))
		}
		f := r.filter
		// The files that hold some text are few, and not taken to be protected ones.
		f.Path, f.Tree = name, r.has(tree) && r.spec.operandRole(1) != "read"
		v.found = append(v.found, f)
	}
	return v
}
