package shell

import (
	"slices"
	"strings"
)

// structured follows the arguments that hold a path or a host in a syntax of
// their program's own, or only at times.
func (r *invocation) structured(x arg) {
	v := x.value
	switch x.role {
	case "url", "host", "remote", "repo":
		r.address(x)
	case "code":
		r.code(v)
	case "sql":
		r.code(v)
		r.dotCommands(v)
	case "awk":
		r.awk(v)
	case "query": // yq takes a lone operand for a file
		if r.stdin == nil && len(r.operands()) == 1 {
			r.guess(v, false)
		}
	case "ref": // no branch's name starts with a dot or a slash
		if r.argv[x.index].text == "--" || strings.IndexAny(strings.ReplaceAll(v.text, "../", ""), "./") == 0 {
			r.alter(v)
		}
	case "store":
		if r.touch(v, File{Access: Read}); r.has(edits) || r.withRole("value") != nil {
			r.touch(v, File{Access: Write})
		}
	case "manifest":
		r.read(v, false)
		for _, name := range items(r.content(v), "\n\x00") {
			r.read(name, true)
		}
	case "via": // it sends the request somewhere that the URL does not say
		r.guess(v, false)
		r.contact(r.cmd, Target{URL: v.word().Text, Unknown: true})
	case "data":
		r.data(v)
	case "mount":
		r.mount(v)
	case "rev": // a revision, a path, or revision:path
		if strings.HasPrefix(v.text, ":!") || strings.HasPrefix(v.text, ":^") || strings.HasPrefix(v.text, ":(") {
			return
		}
		if name := v.text[strings.LastIndexByte(v.text, ':')+1:]; !r.has(namesOnly) {
			r.guess(v.with(name), true)
		}
	case "socket":
		r.socat(v)
	}
}

// data follows curl's @file, name=@file, name@file, name=<file;type=… and %VARIABLE.
func (r *invocation) data(v value) {
	if name, ok := strings.CutPrefix(v.text, "%"); ok {
		r.inputs = r.inputs.and(r.valueOf(name).trace())
	}
	if i := strings.IndexAny(v.text, "@<"); i >= 0 && !strings.ContainsAny(v.text[:i], " {\"&") && !strings.Contains(strings.TrimSuffix(v.text[:i], "="), "=") {
		name, _, _ := strings.Cut(v.text[i+1:], ";")
		r.read(r.home(v.with(strings.Trim(name, `"`))), false)
	}
}

// mount follows docker's source:target and type=bind,source=….
func (r *invocation) mount(v value) {
	source, _, bound := strings.Cut(v.text, ":")
	for field := range strings.SplitSeq(v.text, ",") {
		if key, text, _ := strings.Cut(field, "="); key == "source" || key == "src" {
			source, bound = text, true
		}
	}
	if bound && strings.ContainsAny(source, "./") {
		r.touch(r.home(v.with(source)), File{Access: Read, Tree: true})
	}
}

// socat follows TCP:host:port, FILE:name and so on.
func (r *invocation) socat(v value) {
	kind, rest, ok := strings.Cut(v.text, ":")
	rest, _, _ = strings.Cut(rest, ",")
	switch kind = strings.ToLower(kind); {
	case !ok:
		r.guess(v, false)
	case kind == "exec" || kind == "system":
		r.child(v.with(rest), nil)
	case slices.Contains([]string{"file", "open", "gopen", "create"}, kind):
		r.read(v.with(rest), false)
	case !strings.Contains(kind, "listen") && !strings.Contains(kind, "unix"):
		r.contact(r.cmd, newTarget(v.with(rest), "tcp"))
	}
}
