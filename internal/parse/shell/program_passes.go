package shell

import (
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// Of what a program is handed, some comes out again, as the input of base64 does. The
// rest it consumes, as `deploy --token $T` does the token.

// passedOn returns the origin of what the program puts out, to its output or to its files.
func (r *invocation) passedOn() *origin {
	if r.printsCredential() {
		return r.credential()
	}
	if r.cmd.Network || r.has(traitBlind) || r.printsOnlyKeys() {
		return nil
	}
	from := r.foldersRead.and(r.sedInserts).and(r.environmentPrinted())
	if r.spec.prints == outputFilter || r.takesAny(roleAwk, roleQuery) { // jq --arg, awk -v
		from = from.and(originOfAll(r.argv[1:]))
	}
	switch {
	case r.has(traitFilter) || r.takesAny(roleRead, roleMove, roleAwk):
		return from.and(r.filesRead).and(r.input().asOrigin())
	case r.stdin != nil && r.mayBeFilter():
		return from.and(r.input().asOrigin())
	}
	return from
}

// takesAny reports whether the program has operands of one of roles, whether or not it is given them.
func (r *invocation) takesAny(roles ...role) bool {
	return slices.ContainsFunc(r.spec.operands, func(each role) bool { return slices.Contains(roles, each) })
}

// mayBeFilter reports whether nothing tells what the program does with its input: it is
// an interpreter, or the table only guesses at its operands.
func (r *invocation) mayBeFilter() bool {
	first := r.spec.operandRole(0)
	return slices.Contains([]role{roleGuess, roleProgram, roleArgs}, first) && !r.looksLikeLogin()
}

// looksLikeLogin reports whether the program seems to be handed a credential in order to keep it.
func (r *invocation) looksLikeLogin() bool {
	return r.takesSubcommand() && slices.ContainsFunc(r.cmd.args, func(x arg) bool {
		if x.kind == kindOption {
			return spelling.HasSuffix(x.text, "password-stdin", "token-stdin")
		}
		return x.mayBeOperand() && x.text == "login"
	})
}

// printsOnlyKeys reports whether jq's filter ends in a step that leaves no value, as `.data | keys` does.
func (r *invocation) printsOnlyKeys() bool {
	if r.spec.prints != outputFilter || len(r.operands()) == 0 {
		return false
	}
	filter := r.operands()[0].text
	lastStep := strings.TrimSpace(filter[strings.LastIndexByte(filter, '|')+1:])
	return slices.Contains([]string{"keys", "keys[]", "keys_unsorted", "length", "type"}, lastStep)
}

// environmentPrinted returns the variables that jq's filter names, or a statement of inline code that prints.
func (r *invocation) environmentPrinted() (from *origin) {
	if r.spec.prints == outputFilter && len(r.operands()) > 0 {
		// In jq, env is $ENV, unless it is a field, a variable, a string or a key.
		envToENV := strings.NewReplacer(".env", "", "$env", "", `"env`, "", "env:", "", "env", "ENV")
		return r.environmentIn(envToENV.Replace(r.operands()[0].text))
	}
	for _, code := range r.withRole(roleCode, roleAwk) {
		for _, statement := range code.split(";\n") {
			if r.hasOption("--print") || spelling.Contains(statement.text, "print", ".log", "puts", "echo", "stdout") {
				from = from.and(r.environmentIn(statement.text))
			}
		}
	}
	return from
}

// outputFiles returns the files that the program writes instead of printing, as with tar -f or sed -i.
func (r *invocation) outputFiles() (files []value) {
	for _, x := range r.cmd.args {
		isEdited := x.role == roleRead && x.mayBeOperand() && r.has(traitEdits)
		isWritten := isEdited || x.role == roleWrite || x.role == roleAmend || x.role == roleEdit
		if isWritten && x.text != "-" {
			files = append(files, r.asProgramSeesIt(x))
		}
	}
	return files
}

// followOutputFiles follows what the program passes on into files.
func (r *invocation) followOutputFiles() {
	files := r.outputFiles()
	if len(files) == 0 {
		return
	}
	from := r.passedOn()
	if from == nil {
		return
	}
	for _, file := range files {
		r.store(file, from)
		r.addToContent(file, from)
	}
}

// addToContent records that a file or a folder now holds something more.
func (a *analyzer) addToContent(file value, from *origin) {
	name := a.cleanPath(file)
	a.disk.contents[name] = unknownFrom(a.disk.contents[name].asOrigin().and(from))
}

// foldersIn returns the origin of the content of the trees among reads.
func foldersIn(reads []File) (from *origin) {
	for _, f := range reads {
		if f.Tree {
			from = from.and(&origin{folder: folderKey(f)})
		}
	}
	return from
}
