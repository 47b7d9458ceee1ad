package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxOutput is how much text that several commands print is kept. Of more, only
// the origin is.
const maxOutput = 4096

// print adds v to the output that is being captured, if any.
func (a *analyzer) print(v value) {
	if !a.isSet(keyOutput) {
		return
	}
	var outputs variable
	for _, b := range a.get(keyOutput) {
		old := b.first()
		sum := value{from: old.from.and(v.from), found: slices.Concat(old.found, v.found)}
		switch {
		case old.text == "" || old.text == hole && v.text == hole:
			sum.text = v.text
		case len(old.text)+len(v.text) > maxOutput:
			sum.text, sum.from = hole, old.trace().and(v.trace())
		default:
			sum.text = old.text + v.text
		}
		a.spend(len(sum.found) + len(sum.text)/bytesPerStep/8)
		outputs = outputs.union(variable{bind(sum)})
	}
	a.set(keyOutput, outputs...)
}

// outputs runs code and returns everything that it may have printed.
func (a *analyzer) outputs(code func()) variable {
	outer := a.get(keyOutput)
	a.set(keyOutput, bind(value{}))
	code()
	printed := a.get(keyOutput)
	a.set(keyOutput, outer...)
	return printed
}

// capture runs code and returns what it printed.
func (a *analyzer) capture(code func()) value {
	printed := a.outputs(code)
	return printed[a.choose(len(printed))].first()
}

// input returns what the running command reads from its standard input.
func (a *analyzer) input() value {
	if a.stdin == nil {
		return unknown()
	}
	return *a.stdin
}

func (a *analyzer) withStdin(v value, code func()) {
	outer := a.stdin
	a.stdin = &v
	code()
	a.stdin = outer
}

// sink is where a redirection sends standard output.
type sink struct {
	path   string // empty for another descriptor
	prefix value  // what the file holds already, after >>
	socket *Target
}

// redirected runs code with redirections in force.
func (a *analyzer) redirected(redirs []*syntax.Redirect, code func()) {
	stdin, merged := a.stdin, a.merged
	var out *sink
	for _, r := range redirs {
		if s := a.redirect(r); s != nil && (r.N == nil || r.N.Value == "1") {
			out = s
		}
	}
	if out == nil {
		code()
	} else {
		a.drain(out, a.outputs(code))
	}
	a.stdin, a.merged = stdin, merged
}

func (a *analyzer) drain(out *sink, printed variable) {
	content := printed[0].first()
	for _, b := range printed[1:] {
		content = value{text: hole, from: content.trace().and(b.first().trace())}
	}
	switch {
	case out.socket != nil:
		a.connect(*out.socket, content)
	case len(out.prefix.text) > maxOutput:
		a.disk.store(out.path, value{text: hole, from: out.prefix.trace().and(content.trace())})
	case out.path != "":
		a.disk.store(out.path, joinValues([]value{out.prefix, content}, ""))
	}
}

// redirect follows one redirection, and returns where it sends output, if it does.
func (a *analyzer) redirect(r *syntax.Redirect) *sink {
	read := func(v value) {
		if r.N == nil || r.N.Value == "0" {
			a.stdin = &v
		}
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		read(a.heredoc(r))
		return nil
	case syntax.WordHdoc:
		v := a.text(r.Word)
		if v.text != hole {
			v.text += "\n"
		}
		read(v)
		return nil
	}
	var out *sink
	for _, v := range a.words([]*syntax.Word{r.Word}) {
		fd, err := strconv.Atoi(strings.TrimSuffix(v.text, "-"))
		switch {
		case r.Op == syntax.DplIn:
			read(unknown())
		case r.Op == syntax.DplOut && (err == nil || v.text == "-" || v.text == hole):
			out = a.descriptor(r, fd)
		case strings.HasPrefix(v.text, "/dev/tcp/") || strings.HasPrefix(v.text, "/dev/udp/"):
			host, port, _ := strings.Cut(v.text[len("/dev/tcp/"):], "/")
			target := newTarget(v.with(host+":"+port), v.text[5:8])
			a.socket, out = &target, &sink{socket: &target}
			a.connect(target, v)
			if r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut {
				read(unknown())
			}
		case r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut:
			read(a.content(v))
			if a.touch(v, File{Access: Read}); r.Op == syntax.RdrInOut {
				a.touch(v, File{Access: Write})
			}
		case v.text == "/dev/stdout":
			out = a.descriptor(r, 1)
		case v.text == "/dev/stderr":
			out = a.descriptor(r, 2)
		default:
			out = &sink{path: a.locate(v)}
			if r.Op == syntax.AppOut || r.Op == syntax.AppAll {
				out.prefix = a.content(v)
			}
			a.touch(v, File{Access: Write})
		}
	}
	return out
}

// descriptor follows >&fd. It returns nil if the output may still be captured.
func (a *analyzer) descriptor(r *syntax.Redirect, fd int) *sink {
	switch {
	case fd == 1:
		a.merged = a.merged || r.N != nil && r.N.Value == "2"
	case fd == 2 && !a.merged:
		return &sink{}
	case fd != 2 && a.socket != nil:
		return &sink{socket: a.socket}
	}
	return nil
}

func (a *analyzer) heredoc(r *syntax.Redirect) value {
	if r.Hdoc == nil {
		return value{}
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return a.written(r.Hdoc.Lit()) // a quoted delimiter makes the body literal
	}
	// Bash joins continued lines before it looks for the delimiter. The parser does not.
	body := a.between(r.Word.End(), r.Hdoc.End())
	if strings.Contains(body, "\\\n") && a.spendOn(body) {
		body, end := strings.ReplaceAll(body, "\t", ""), "\n"+r.Word.Lit()+"\n"
		if strings.Contains(strings.ReplaceAll(body, "\\\n", ""), end) {
			a.unreadable("a continued line ends a heredoc")
		}
	}
	return a.joined(r.Hdoc, inHeredoc).result()
}

// connect reports the shell itself sending data through /dev/tcp or /dev/udp.
func (a *analyzer) connect(target Target, data value) {
	c := &Command{Program: "bash", Args: []Word{{Text: target.URL, Known: !target.Unknown}}, Network: true, altered: true}
	a.contact(c, target)
	a.disclose(c, data.trace())
	a.report(c)
}
