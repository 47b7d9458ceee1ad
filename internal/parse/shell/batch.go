package shell

import (
	"path"
	"slices"
	"strings"
)

// cmd /c is followed for plain commands with &, &&, || and | between them, redirections, %NAME% and
// `if exist`. Groups, loops and the rest of its language are unreadable.

// batchBuiltins gives the program that does the same as each of cmd's own commands. A ? is unreadable.
const batchBuiltins = `type more: cat
del erase rd rmdir: rm
md mkdir: mkdir
copy: cp
move: mv
ren rename: mv
dir: ls
cd chdir: cd
pushd: pushd
popd: popd
echo: echo
exit cls ver vol title color pause rem setlocal endlocal: true
for goto else mklink path prompt assoc ftype shift: ?
`

// followBatch follows the arguments of cmd.
func (r *invocation) followBatch(words []value) {
	r.runsOthers = true
	for i, word := range words {
		option := strings.ToLower(strings.TrimLeft(word.text, "/"))
		isOption := strings.HasPrefix(word.text, "/")
		if isOption && slices.Contains([]string{"c", "k", "r"}, option) {
			p := r.newPwsh()
			for _, line := range batchLines(words[i+1:]) {
				p.asProcess(func() { p.runBatch(line) })
			}
			return
		}
		if !isOption || !slices.Contains([]string{"d", "s", "q", "a", "u", "?"}, option) {
			r.unreadable("the arguments of cmd are not followed")
			return
		}
	}
	if r.stdin != nil {
		r.unreadable("cmd runs its input")
	}
}

// batchLines returns the lines that cmd may make of words. Those with blanks are quoted, unless there is
// only one. Whether cmd takes off the first and the last quote depends on what is on the disk.
func batchLines(words []value) []value {
	words = slices.Clone(words)
	for i, word := range words {
		if len(words) > 1 && strings.Contains(word.text, " ") && !strings.Contains(word.text, `"`) {
			words[i].text = `"` + word.text + `"`
		}
	}
	line := joinValues(words, " ")
	last := strings.LastIndexByte(line.text, '"')
	if !strings.HasPrefix(line.text, `"`) || last == 0 {
		return []value{line}
	}
	return []value{line, line.withText(line.text[1:last] + line.text[last+1:])}
}

// batchCommand is one command of a line, and the operator before it.
type batchCommand struct {
	after string
	words []value // a redirection is a word of its own, and so is its file
}

func (p *pwsh) runBatch(line value) {
	if strings.TrimSpace(line.text) == hole {
		p.runScript(line)
		return
	}
	commands := p.splitBatch(p.expandPercents(line))
	var input piped
	content := &pipe{}
	for i, c := range commands {
		var output []value
		run := func() {
			p.fromPipe(content, func() { output = p.runBatchCommand(c.words, input) })
		}
		if isPiped := i+1 < len(commands) && commands[i+1].after == "|"; isPiped {
			content = p.intoPipe(run)
			input = piped{output, true}
			continue
		}
		if c.after == "||" {
			p.maybe(func() { p.forEachChoice(run) })
		} else {
			p.forEachChoice(run)
		}
		p.emit(output)
		input, content = piped{}, &pipe{}
	}
}

// expandPercents replaces each %NAME%, which cmd does before it reads the line.
func (p *pwsh) expandPercents(line value) value {
	parts := []value{{from: line.from}}
	for rest := line.text; rest != ""; {
		before, after, _ := strings.Cut(rest, "%")
		name, after, isClosed := strings.Cut(after, "%")
		isName := name != "" && !strings.ContainsAny(name, ` "&|<>`)
		switch {
		case !isClosed:
			parts, after = append(parts, literal(rest)), ""
		case !isName:
			parts, after = append(parts, literal(before+"%"+name)), "%"+after
		case strings.EqualFold(name, "cd"):
			parts = append(parts, literal(before+p.cwd()))
		default:
			parts = append(parts, literal(before), p.environment(name))
		}
		rest = after
	}
	return p.joined(parts, "")[0]
}

// splitBatch splits a line into commands and words. Operators keep a mark, so that no word is taken for one.
func (p *pwsh) splitBatch(line value) []batchCommand {
	commands := []batchCommand{{}}
	var word strings.Builder
	addWords := func() {
		last := &commands[len(commands)-1]
		// To cmd, a backslash before a quote ends a path.
		text := strings.ReplaceAll(word.String(), `\"`, `/"`)
		last.words = append(last.words, splitCommandLine(line.withText(text))...)
		word.Reset()
	}
	inQuotes := false
	for text := line.text; text != ""; {
		length := 1
		switch c := text[0]; {
		case c == '"', inQuotes:
			inQuotes = inQuotes != (c == '"')
			word.WriteByte(c)
		case c == '^' && len(text) > 1:
			word.WriteByte(text[1])
			length = 2
		case strings.HasPrefix(text, "2>&1"), strings.HasPrefix(text, "1>&2"):
			length = len("2>&1")
		case c == '&' || c == '|' || c == '\n':
			addWords()
			length = len(text) - len(strings.TrimLeft(text, text[:1]))
			commands = append(commands, batchCommand{after: text[:length]})
		case c == '<' || c == '>':
			length = len(text) - len(strings.TrimLeft(text, text[:1]))
			before := word.String()
			word.Reset()
			word.WriteString(strings.TrimSuffix(strings.TrimSuffix(before, " 2"), " 1"))
			word.WriteString(" " + redirectionMark + text[:length] + " ")
		default:
			word.WriteByte(c)
		}
		text = text[length:]
	}
	addWords()
	return commands
}

// redirectionMark is a noncharacter, as hole is.
const redirectionMark = "\ufdd1"

// runBatchCommand follows one command with its redirections, and returns its output.
func (p *pwsh) runBatchCommand(all []value, input piped) []value {
	var words []value
	var sinks []*sink
	for i := 0; i < len(all); i++ {
		operator, isRedirection := strings.CutPrefix(all[i].text, redirectionMark)
		if !isRedirection || i+1 == len(all) {
			words = append(words, all[i])
			continue
		}
		i++
		file := p.localPath(all[i])
		if operator == "<" {
			p.touch(file, File{Access: Read})
			input = piped{[]value{p.content(file)}, true}
		} else {
			sinks = append(sinks, p.openForWriting(file, operator == ">>"))
		}
	}
	if sinks == nil {
		return p.runBatchWords(words, input)
	}
	output := p.collect(func() { p.emit(p.runBatchWords(words, input)) })
	for _, to := range sinks {
		p.writeTo(to, joinValues(output, "\n"))
	}
	return output
}

func (p *pwsh) runBatchWords(words []value, input piped) (output []value) {
	if len(words) == 0 {
		return nil
	}
	name := strings.ToLower(strings.TrimLeft(words[0].text, "@"))
	builtin, isBuiltin := findEntry(batchBuiltins, name)
	// cmd also ends the name of a command of its own at a sign, as in type.\x and dir/s.
	start := name[:len(name)-len(strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz"))]
	_, startsAsBuiltin := findEntry(batchBuiltins, start)
	isJoined := startsAsBuiltin && !isBuiltin && strings.IndexAny(name[len(start):], `./\,;=+:[(`) == 0
	switch {
	case name == "call":
		p.nested(func() { output = p.runBatchWords(words[1:], input) })
	case name == "start":
		p.subshell(func() { p.nested(func() { output = p.runBatchWords(p.afterStart(words[1:]), input) }) })
	case name == "if":
		p.maybe(func() { p.nested(func() { output = p.runBatchWords(p.afterCondition(words[1:]), input) }) })
	case name == "set":
		assignment := stringOf(words[1:])
		variable, text, sets := strings.Cut(assignment.text, "=")
		if !sets {
			return []value{p.environmentLike(literal(variable + "*"))}
		}
		p.setEnvironment(literal(variable), assignment.withText(text))
	case name == "echo.":
	case isJoined, builtin.body == "?", strings.IndexAny(name, "(,;=") == 0:
		p.unreadable("cmd's " + starForHoles(start) + " is not followed")
	case isBuiltin:
		argv := p.batchProgram(name, builtin.body, words[1:])
		return p.output(input, func() { p.runProgram(argv) })
	default:
		return p.runNative(words[0].withText(strings.TrimLeft(words[0].text, "@")), positional(words[1:]), input)
	}
	return output
}

// afterStart returns the command of `start "" /b COMMAND`. An unknown program cannot be told from a title.
func (p *pwsh) afterStart(words []value) []value {
	plain := []string{"", "b", "min", "max", "wait"}
	for len(words) > 0 && slices.Contains(plain, strings.ToLower(strings.TrimLeft(words[0].text, "/"))) {
		words = words[1:]
	}
	if len(words) > 0 && !p.specOf(ProgramName(words[0].text)).unlisted {
		return words
	}
	p.unreadable("cmd's start is not followed")
	return nil
}

// afterCondition returns the command after `[not] exist FILE`, `errorlevel N` or `defined NAME`.
func (p *pwsh) afterCondition(words []value) []value {
	if len(words) > 0 && strings.EqualFold(words[0].text, "not") {
		words = words[1:]
	}
	tests := []string{"exist", "errorlevel", "defined"}
	if len(words) < 2 || !slices.Contains(tests, strings.ToLower(words[0].text)) {
		p.unreadable("cmd's if is not followed")
		return nil
	}
	return words[2:]
}

// batchProgram returns the command of a program that does the same as one of cmd's own.
func (p *pwsh) batchProgram(name, program string, words []value) []value {
	argv := []value{literal(program)}
	if program == "echo" {
		return append(argv, words...)
	}
	names, isDeep := batchOperands(words)
	operands := p.matchAll(names)
	switch {
	case program == "cd" && operands == nil:
		return []value{literal("pwd")}
	case program == "cd" || program == "pushd": // the name may have blanks without quotes
		operands = []value{stringOf(operands)}
	case strings.HasPrefix(name, "ren") && len(operands) == 2:
		operands[1].text = dirname(operands[0].text) + "/" + operands[1].text
	case name == "del" || name == "erase":
		operands = p.deleted(names, isDeep)
	case program == "rm" && isDeep:
		argv = append(argv, literal("-r"))
	case len(operands) == 1 && slices.Contains([]string{"cp", "mv"}, program):
		operands = append(operands, literal("."))
	}
	return append(argv, operands...)
}

// batchOperands returns the words that are no options, and whether /s is among those. Git Bash needs //s for it.
func batchOperands(words []value) (operands []value, isDeep bool) {
	isLong := func(letter string) bool { return len(strings.TrimPrefix(letter, "-")) > 2 && letter[1] != ':' }
	for _, word := range words {
		letters := strings.Split(strings.ToLower(strings.TrimLeft(word.text, "/")), "/")
		if strings.HasPrefix(word.text, "/") && !slices.ContainsFunc(letters, isLong) {
			isDeep = isDeep || slices.Contains(letters, "s")
			continue
		}
		for _, part := range word.split(",;+") {
			operands = append(operands, asOperand(part))
		}
	}
	return operands, isDeep
}

// deleted returns the files that del removes: those in a folder, and with /s those of that name at any depth.
func (p *pwsh) deleted(names []value, isDeep bool) (files []value) {
	for _, name := range names {
		name = p.localPath(name)
		if p.isDir(p.absolute(name.text)) {
			name.text += "/*"
		}
		if path.Base(name.text) == "*.*" { // to cmd, that is also a name without a dot
			name.text = strings.TrimSuffix(name.text, ".*")
		}
		if !isDeep {
			files = append(files, p.match(name)...)
			continue
		}
		tree := File{Path: p.absolute(dirname(name.text)), Tree: true}
		if glob := starForHoles(path.Base(name.text)); glob != "*" {
			tree.Include = []string{glob}
		}
		files = append(files, value{text: hole, found: []File{tree}})
	}
	return files
}
