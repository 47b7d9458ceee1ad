package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// delegate follows the commands and scripts that the program runs.
func (r *invocation) delegate() {
	outer := r.wrapper
	r.wrapper = r.cmd
	defer func() { r.wrapper = outer }()
	for _, x := range r.cmd.args {
		if x.role == "" || x.role == "text" {
			continue
		}
		rest := r.argv[min(x.index+2, len(r.argv)):]
		switch x.role {
		case "cmd":
			r.wrap(append([]value{x.value}, rest...))
		case "line":
			r.runs = true
			r.child(joinValues(append([]value{x.value}, rest...), " "), nil)
		case "script":
			if r.runs = true; x.kind == isValue {
				rest = nil
			}
			r.child(x.value, rest)
		case "source":
			r.shellFile(x.value, rest)
		case "package":
			r.glimpse(func() { r.built(x.value, rest) })
		case "setting":
			r.setting(x.value)
		case "find":
			r.find(r.argv[1:])
			return
		}
	}
	if r.stdin == nil || len(r.spec.operands) == 0 || r.spec.operands[0] == "rest" {
		return
	}
	// Without a script of its own, a shell or an interpreter runs its input.
	switch scripts := r.withRole("source", "program", "code", "script"); {
	case len(scripts) > 0 && scripts[0].text != "-" && scripts[0].text != "/dev/stdin":
	case r.spec.operands[0] == "program":
		r.code(r.input())
	case len(scripts) == 0 && (r.spec.operands[0] == "source" || r.spec.prints == "shell"):
		r.shellFile(literal("-"), r.withRole("param"))
	}
}

// built reports the program that go run builds, for the rules that forbid it by
// name. It may be anything, so the table is not asked what it touches.
func (r *invocation) built(source value, args []value) {
	_, c := r.identify(append([]value{literal(r.locate(source))}, args...))
	c.Neutral = true
	r.report(c)
}

// shellFile follows bash FILE and source FILE.
func (r *invocation) shellFile(file value, params []value) {
	run := func(script value) {
		r.runs = true
		if r.has(sameShell) {
			r.script(script)
			return
		}
		r.withStdin(value{}, func() { r.child(script, append([]value{file}, params...)) })
	}
	if file.text == "-" || isStream(file.text) {
		run(r.content(file))
	} else {
		r.runWritten(file, run)
	}
}

// wrap follows the command that a wrapper runs, after any NAME=value words.
func (r *invocation) wrap(argv []value) {
	r.runs = true
	run := func() {
		for len(argv) > 0 {
			name, text, ok := strings.Cut(argv[0].text, "=")
			if ok && syntax.ValidName(name) {
				r.export(name, bind(argv[0].with(text)))
			} else if argv[0].text != "-" && argv[0].text != "--" {
				break
			}
			argv = argv[1:]
		}
		switch {
		case len(argv) == 0:
			r.runs = false
		case r.has(eachInput):
			r.xargs(argv)
		default:
			r.run(argv)
		}
	}
	if r.has(sameShell) {
		r.nested(run)
	} else {
		r.subshell(func() { r.nested(run) })
	}
}

// xargs runs argv on the words of the input.
func (r *invocation) xargs(argv []value) {
	in := r.input()
	if lists := r.withRole("read"); len(lists) > 0 {
		in = r.content(lists[0])
	} else if r.spec.prints == "names" {
		in = r.names()
	}
	markers := r.withRole("marker")
	if len(markers) == 0 && (r.hasOption("--replace") || r.spec.prints == "names" && strings.Contains(joinValues(argv, " ").text, "{}")) {
		markers = []value{literal("{}")}
	}
	separators := " \t\n\x00"
	if len(markers) > 0 {
		separators = "\n\x00"
	}
	words := items(in, separators)
	for i, v := range words {
		words[i].text = strings.Trim(v.text, `"'`)
	}
	r.withStdin(value{}, func() {
		if len(markers) == 0 || markers[0].text == "" {
			r.run(slices.Concat(argv, words))
			return
		}
		for _, item := range words {
			r.run(r.fill(argv, markers[0].text, item))
		}
	})
}

// fill returns argv with item in the place of marker.
func (a *analyzer) fill(argv []value, marker string, item value) []value {
	filled := slices.Clone(argv)
	for i, v := range argv {
		if n := strings.Count(v.text, marker); n > 0 && a.spend(n*len(item.text)/bytesPerStep) {
			filled[i] = value{text: strings.ReplaceAll(v.text, marker, item.text), spelling: v.text, from: v.from.and(item.from), found: item.found}
		}
	}
	return filled
}

// setting follows a key=value of git -c or ssh -o, which may hold a command or a host.
func (r *invocation) setting(v value) {
	i := strings.IndexAny(v.text, "= ")
	if i < 0 {
		return
	}
	key, text := strings.ToLower(v.text[:i]), v.text[i+1:]
	script, shell := strings.CutPrefix(text, "!")
	switch {
	case shell || namesCommand(key):
		r.child(v.with(script), nil)
	case hasName("hostname proxyjump http.proxy", key, " ") && text != "none" && text != "":
		r.contact(r.cmd, newTarget(v.with(text), "ssh"))
	case strings.HasPrefix(key, "alias."):
		words := r.argv[1:]
		if at := slices.IndexFunc(words, func(w value) bool { return w.text == key[len("alias."):] }); at >= 0 {
			r.subshell(func() {
				r.nested(func() { r.run(slices.Concat(r.argv[:1], literals(strings.Fields(text)), words[at+1:])) })
			})
		}
	}
}
