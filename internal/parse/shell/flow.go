package shell

// Reading a file shows it, unless its content goes only somewhere harmless: to wc,
// to /dev/null or to another file. That is known only when the rest of the pipeline
// has been followed. So the reads of a filter such as cat or grep wait in a pipe,
// and whoever made the pipe reports them.

// pipe holds the reads whose content has been printed into it.
type pipe struct {
	reads []File
	leaks bool // something has redirected the output, so it may have gone elsewhere
	taken bool // a program has had it for its input, and has answered for the reads
}

// gather runs code, and returns the files that it touches instead of reporting them.
func (a *analyzer) gather(code func()) []File {
	var files []File
	outer := a.gathered
	a.gathered = &files
	code()
	a.gathered = outer
	return files
}

// intoPipe runs code with a new pipe for its output, and returns that pipe.
func (a *analyzer) intoPipe(code func()) *pipe {
	outer := a.outPipe
	p := &pipe{}
	a.outPipe = p
	code()
	a.outPipe = outer
	if p.leaks {
		a.reportShown(p.reads)
		return &pipe{}
	}
	return p
}

// fromPipe runs code with p for its input.
func (a *analyzer) fromPipe(p *pipe, code func()) {
	outer := a.inPipe
	a.inPipe = p
	code()
	a.inPipe = outer
	if !p.taken {
		a.reportShown(p.reads)
	}
}

// takeInput returns the reads whose content is the running command's input. The caller must report them.
func (a *analyzer) takeInput() []File {
	if a.inPipe == nil {
		return nil
	}
	a.inPipe.taken = true
	return a.inPipe.reads
}

// printContent follows printing the content of files to standard output.
func (a *analyzer) printContent(reads []File) {
	if a.outPipe == nil {
		a.reportShown(reads)
		return
	}
	if a.spend(len(reads)) {
		a.outPipe.reads = append(a.outPipe.reads, reads...)
	}
}

// reportShown reports reads whose content may go anywhere.
func (a *analyzer) reportShown(reads []File) {
	for _, f := range reads {
		a.reportFile(f)
	}
}

// reportUsed reports reads whose content nobody sees.
func (a *analyzer) reportUsed(reads []File) {
	for _, f := range reads {
		f.Access = Use
		a.reportFile(f)
	}
}

// reportCopied reports reads whose content goes only to the file called to.
func (a *analyzer) reportCopied(reads []File, to value) {
	if to.text == "/dev/null" {
		a.reportUsed(reads)
		return
	}
	if len(reads) == 0 {
		return
	}
	name := literal(a.absolute(to.text))
	isKnownFile := to.text != "" && name.known() && !isStream(name.text)
	for _, f := range reads {
		if isKnownFile {
			f.CopyTo = name.text
		}
		a.reportFile(f)
	}
}
