package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"hookpin/internal/parse/spelling"
)

const (
	stdinDescriptor = iota
	stdoutDescriptor
	stderrDescriptor
)

// sink is where a redirection sends output. The zero sink is the call's errors.
type sink struct {
	name     value   // a file, as the script names it
	path     string  // the same, as the disk knows it
	existing value   // what the file holds already, after >>
	socket   *Target // or else a connection
}

// redirected runs code with redirections in force.
func (a *analyzer) redirected(redirections []*syntax.Redirect, code func()) {
	outerStdin := a.stdin
	outerStderr := a.stderrToStdout
	var outputs []*sink
	var input *pipe
	for _, r := range redirections {
		earlier := a.input()
		to, reads := a.redirect(r)
		isForStdin := !isOutput(r) && appliesTo(r, stdinDescriptor)
		switch {
		case isForStdin && input == nil:
			input = &pipe{reads: reads}
		case isForStdin && a.zsh: // it reads one after the other
			a.stdin = new(appendOutput(earlier, a.input()))
			a.reportShown(reads)
		case isForStdout(r):
			outputs = append(outputs, to)
			a.reportShown(reads)
		default:
			a.reportShown(reads)
		}
	}

	run := func() { a.withOutput(outputs, code) }
	if input == nil {
		run()
	} else {
		a.fromPipe(input, run)
	}
	a.stdin = outerStdin
	a.stderrToStdout = outerStderr
}

// withOutput runs code after the redirections of its output. Each leads to a sink, or is nil
// if it leaves the output where it was. Bash writes to the last sink, and zsh to all.
func (a *analyzer) withOutput(outputs []*sink, code func()) {
	if len(outputs) > 0 && a.outPipe != nil {
		a.outPipe.leaks = true
	}
	sinks := slices.DeleteFunc(slices.Clone(outputs), func(to *sink) bool { return to == nil })
	if len(sinks) == 0 {
		code()
		return
	}
	if !a.zsh {
		sinks = sinks[len(sinks)-1:]
	}
	p := a.intoPipe(func() {
		printed := mergeOutputs(a.captureAll(code))
		for _, to := range sinks {
			a.writeTo(to, printed)
		}
		if a.zsh && outputs[0] == nil {
			a.print(printed)
		}
	})
	if len(outputs) > 1 {
		a.reportShown(p.reads)
	} else {
		a.reportCopied(p.reads, sinks[0].name)
	}
}

// inputOperators are the redirections that are for standard input by default.
var inputOperators = []syntax.RedirOperator{
	syntax.RdrIn, syntax.RdrInOut, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc,
}

func isOutput(r *syntax.Redirect) bool { return !slices.Contains(inputOperators, r.Op) }

func isForStdout(r *syntax.Redirect) bool { return isOutput(r) && appliesTo(r, stdoutDescriptor) }

// appliesTo reports whether r is for the descriptor that its operator has by default.
func appliesTo(r *syntax.Redirect, byDefault int) bool {
	return r.N == nil || r.N.Value == strconv.Itoa(byDefault)
}

// mergeOutputs returns what was printed. If branches printed different things, it is unknown.
func mergeOutputs(printed variable) value {
	content := printed[0].first()
	for _, b := range printed[1:] {
		content = unknownFrom(content.asOrigin().and(b.first().asOrigin()))
	}
	return content
}

// writeTo sends what was printed to a sink.
func (a *analyzer) writeTo(to *sink, content value) {
	switch {
	case to.socket != nil:
		a.sendThroughSocket(*to.socket, content)
		return
	case to.path == "":
		a.reveal(content.from)
		return
	case len(to.existing.text) > maxOutput:
		a.disk.contents[to.path] = unknownFrom(to.existing.asOrigin().and(content.asOrigin()))
	default:
		a.disk.contents[to.path] = joinValues([]value{to.existing, content}, "")
	}
	a.store(to.name, content.asOrigin())
}

// redirect follows one redirection. It returns where it sends output, if it does, and
// the files that it reads, which the caller must report.
func (a *analyzer) redirect(r *syntax.Redirect) (to *sink, reads []File) {
	if !isOutput(r) {
		a.reportShown(a.takeInput()) // as in 3<&0, the earlier input may live on
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		a.redirectInput(r, a.heredoc(r))
		return nil, nil
	case syntax.WordHdoc:
		text := a.expandString(r.Word)
		if text.text != hole {
			text.text += "\n"
		}
		a.redirectInput(r, text)
		return nil, nil
	}

	opensForReading := r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut
	copiesToStdin := r.Op == syntax.DplOut && r.N != nil && r.N.Value == "0" // 0>&1 is 0<&1
	for _, word := range a.expandWords(r.Word) {
		descriptor, isDescriptor := parseDescriptor(word.text)
		switch {
		case r.Op == syntax.DplIn || copiesToStdin:
			a.redirectInput(r, unknown())
		case r.Op == syntax.DplOut && isDescriptor:
			to = a.redirectToDescriptor(r, descriptor)
		case spelling.HasPrefix(word.text, "/dev/tcp/", "/dev/udp/"):
			to = a.openSocket(word)
			if opensForReading {
				a.redirectInput(r, downloaded())
			}
		case opensForReading:
			a.redirectInput(r, a.content(word))
			reads = append(reads, a.gather(func() { a.touch(word, File{Access: Read}) })...)
			if r.Op == syntax.RdrInOut {
				a.touch(word, File{Access: Write})
			}
		case word.text == "/dev/stdout":
			to = a.redirectToDescriptor(r, stdoutDescriptor)
		case word.text == "/dev/stderr":
			to = a.redirectToDescriptor(r, stderrDescriptor)
		default:
			to = a.redirectToFile(r.Op, word)
		}
	}
	return to, reads
}

// redirectToFile follows > and >> with the name of a file.
func (a *analyzer) redirectToFile(op syntax.RedirOperator, name value) *sink {
	if strings.HasPrefix(op.String(), "&") {
		a.stderrToStdout = true
	}
	return a.openForWriting(name, strings.Contains(op.String(), ">>"))
}

func (a *analyzer) openForWriting(name value, appends bool) *sink {
	to := &sink{name: name.withText(a.absolute(name.text)), path: a.cleanPath(name)}
	how := File{Access: Write, Change: Replaces}
	if appends {
		to.existing, how.Change = a.content(name), Edits
	}
	a.touch(name, how)
	return to
}

// redirectInput makes v the standard input, unless r is for another descriptor.
func (a *analyzer) redirectInput(r *syntax.Redirect, v value) {
	if appliesTo(r, stdinDescriptor) {
		a.stdin = &v
	}
}

// parseDescriptor reads the word after >&, and reports whether it is a descriptor
// and not a file. A dash or an unknown word is a descriptor without a number.
func parseDescriptor(word string) (descriptor int, ok bool) {
	descriptor, err := strconv.Atoi(strings.TrimSuffix(word, "-"))
	return descriptor, err == nil || word == "-" || word == hole
}

// redirectToDescriptor follows >&descriptor. It returns nil if the output may still be captured.
func (a *analyzer) redirectToDescriptor(r *syntax.Redirect, descriptor int) *sink {
	switch descriptor {
	case stdoutDescriptor:
		if r.N != nil && r.N.Value == "2" {
			a.stderrToStdout = true
		}
	case stderrDescriptor:
		if !a.stderrToStdout {
			return &sink{}
		}
	default: // any other is taken for the last socket that was opened
		if a.socket != nil {
			return &sink{socket: a.socket}
		}
	}
	return nil
}

// openSocket follows a redirection to /dev/tcp/host/port or /dev/udp/host/port.
func (a *analyzer) openSocket(name value) *sink {
	protocol, address, _ := strings.Cut(strings.TrimPrefix(name.text, "/dev/"), "/")
	host, port, _ := strings.Cut(address, "/")
	target := newTarget(name.withText(host+":"+port), protocol)
	a.socket = &target
	a.sendThroughSocket(target, name)
	return &sink{socket: &target}
}

// sendThroughSocket reports the shell itself as a command that sends data to target.
func (a *analyzer) sendThroughSocket(target Target, data value) {
	c := &Command{
		Program: "bash",
		Args:    []Word{{Text: target.URL, Known: !target.Unknown}},
		altered: true, // so that no entry approves it
	}
	a.reportTarget(c, target)
	a.recordSent(c, data.asOrigin())
	a.reportCommand(c)
}

// heredoc returns the text of <<DELIMITER.
func (a *analyzer) heredoc(r *syntax.Redirect) value {
	if r.Hdoc == nil {
		return value{}
	}
	delimiter := r.Word.Lit() // empty if any of it is in quotes
	if isQuoted := delimiter == "" || strings.Contains(delimiter, `\`); isQuoted {
		return a.fromSource(r.Hdoc.Lit()) // nothing in the body is expanded
	}
	if a.continuedLineEnds(a.sourceBetween(r.Word.End(), r.Hdoc.End()), delimiter) {
		a.unreadable("a continued line ends a heredoc")
	}
	return a.expandStringIn(r.Hdoc, inHeredoc)
}

// continuedLineEnds reports whether bash would end a heredoc before the parser does.
// Bash joins continued lines before it looks for the delimiter, and the parser does not.
func (a *analyzer) continuedLineEnds(body, delimiter string) bool {
	const continuation = "\\\n"
	if !strings.Contains(body, continuation) {
		return false
	}
	if !a.spendOn(body) {
		return false
	}
	body = strings.ReplaceAll(body, "\t", "") // <<- drops leading tabs
	body = strings.ReplaceAll(body, continuation, "")
	return strings.Contains(body, "\n"+delimiter+"\n")
}
