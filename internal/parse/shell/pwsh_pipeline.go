package shell

import (
	"slices"

	"hookpin/internal/parse/powershell"
)

// While PowerShell runs, the bindings of keyOutput hold a list of items, and not one text.

// maxEmitted is how many items that several statements emit are told apart.
const maxEmitted = 256

// emit adds items to the output that is being captured, or else to the call's own.
func (p *pwsh) emit(items []value) {
	if len(items) == 0 {
		return
	}
	if !p.isSet(keyOutput) {
		p.show(items)
		return
	}
	var outputs variable
	for _, b := range p.get(keyOutput) {
		p.spend((len(b.items) + len(items)) / arrayItemsPerStep)
		outputs = outputs.union(variable{bind(appendItems(b.items, items)...)})
	}
	p.set(keyOutput, outputs...)
}

// show follows items that reach the call's own output.
func (p *pwsh) show(items []value) {
	p.outlets++
	from := originOfAll(items)
	p.reveal(from)
	// It takes no command to print a variable, but a list of allowed commands must see that as it does in bash.
	if held := p.sourcesOf(from, heldOnly); held.wholeEnv || held.variables != nil {
		p.reportCommand(p.newCommand([]value{literal("echo"), unknown()}, 0))
	}
}

// appendItems joins two lists. It makes one of unknown items that follow each other, so that the
// branches of a loop do not each give a list of another length.
func appendItems(old, more []value) []value {
	isBlank := func(v value) bool { return v.text == hole && v.found == nil && v.object == nil && v.surplus == nil }
	all := slices.Clone(old)
	if len(all) > maxEmitted {
		all = []value{anyOf(all)}
	}
	for _, v := range more {
		v.inArray = false
		if last := len(all) - 1; last >= 0 && isBlank(v) && isBlank(all[last]) {
			all[last].from = all[last].from.and(v.from)
		} else {
			all = append(all, v)
		}
	}
	return all
}

// captureItems runs code and chooses one of the lists that it may have emitted.
func (p *pwsh) captureItems(code func()) []value {
	outer := p.get(keyOutput)
	p.set(keyOutput, bind())
	code()
	emitted := p.get(keyOutput)
	p.set(keyOutput, outer...)
	return emitted[p.choose(len(emitted))].items
}

// collect is captureItems for a list that may go anywhere, so the files that went into it count as read.
func (p *pwsh) collect(code func()) []value {
	inPipe, outPipe := p.inPipe, p.outPipe
	p.inPipe, p.outPipe = nil, nil
	items := p.captureItems(code)
	p.inPipe, p.outPipe = inPipe, outPipe
	return items
}

// evaluateHolding is evaluate, but leaves it to the caller to report the files whose content is in the result.
func (p *pwsh) evaluateHolding(n powershell.Node) (items []value, reads []File) {
	if group, ok := n.(*powershell.Group); ok && len(group.Statements) == 1 {
		n = group.Statements[0]
	}
	pipeline, ok := n.(*powershell.Pipeline)
	if !ok {
		return p.evaluate(n), nil
	}
	items = p.collect(func() {
		p.nested(func() { reads = p.intoPipe(func() { p.runPipeline(pipeline) }).reads })
	})
	return items, reads
}

// piped is what a stage gets from the one before it.
type piped struct {
	items []value
	given bool
}

func (p *pwsh) runPipeline(pipeline *powershell.Pipeline) {
	if pipeline.Background {
		inForeground := *pipeline
		inForeground.Background = false
		p.subshell(func() { p.runPipeline(&inForeground) })
		return
	}
	var input piped
	content := &pipe{}
	last := len(pipeline.Stages) - 1
	for i, stage := range pipeline.Stages {
		run := func() {
			p.fromPipe(content, func() { p.runStage(stage, input) })
		}
		if i == last {
			run()
			return
		}
		var items []value
		content = p.intoPipe(func() { items = p.captureItems(run) })
		input = piped{items: items, given: true}
	}
}

// runStage follows a stage with its redirections.
func (p *pwsh) runStage(stage powershell.Stage, input piped) {
	run := func() {
		if c, ok := stage.Node.(*powershell.Command); ok {
			p.runCommand(c, input)
		} else {
			p.emit(p.evaluate(stage.Node))
		}
	}
	outerStderr := p.stderrToStdout
	var output *sink
	for _, r := range stage.Redirections {
		if r.File == nil {
			p.stderrToStdout = true
		} else if to := p.openFile(r); r.Stream == '1' || r.Stream == '*' {
			output = to
		}
	}
	if output == nil {
		run()
	} else {
		var items []value
		content := p.intoPipe(func() { items = p.captureItems(run) })
		p.writeTo(output, asLine(joinValues(items, "\n")))
		p.reportCopied(content.reads, output.name)
	}
	p.stderrToStdout = outerStderr
}

// openFile follows > and >>. As with Out-File, a wildcard in the name stands for a file that exists.
func (p *pwsh) openFile(r powershell.Redirection) *sink {
	name := stringOf(p.evaluate(r.File))
	if name.text == "" { // as in > $null
		name = literal("/dev/null")
	} else {
		p.outlets++
	}
	var to *sink
	for _, file := range p.matchAll([]value{name}) {
		to = p.openForWriting(file, r.Appends)
	}
	return to
}

// output follows code that starts a program, and returns the lines that it prints.
func (p *pwsh) output(input piped, code func()) []value {
	outer := p.stdin
	if input.given {
		p.stdin = new(asLine(joinValues(input.items, "\n")))
	}
	printed := p.capture(code)
	p.stdin = outer
	if printed.text == hole {
		printed.isList = true
		return []value{printed}
	}
	return printed.split("\r\n")
}
