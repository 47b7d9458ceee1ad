package shell

import (
	"strings"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/spelling"
)

// followStructured follows the arguments that hold a path or a host in a syntax of
// their program's own, or only at times.
func (r *invocation) followStructured(x arg) {
	v := x.value
	switch x.role {
	case roleCode:
		r.interpret(v)
	case roleSQL:
		r.followCode(v)
		r.followDotCommands(v)
	case roleAwk:
		r.followAwk(v)
	case roleQuery: // yq takes a lone operand for a file
		if r.stdin == nil && len(r.operands()) == 1 {
			r.guessPath(v, needsDotOrSlash)
		}
	case roleRef:
		if r.wordBefore(x) == "--" || cannotBeBranch(v.text) {
			r.alter(v, File{})
		}
	case roleRev:
		r.followRevision(v)
	case roleStore:
		r.touch(v, File{Access: Read})
		if r.has(traitEdits) || len(r.withRole(roleValue)) > 0 {
			r.touch(v, File{Access: Write})
		}
	case roleManifest:
		r.readFile(v)
		for _, name := range r.content(v).split("\n\x00") {
			r.readOperand(name)
		}
	case roleVia:
		r.guessPath(v, needsDotOrSlash)
		r.contact(unknownTarget(v))
	case roleData:
		r.followCurlData(v)
	case roleUpload:
		r.readCurlGlob(v)
	case roleMount:
		r.followMount(v)
	case roleSocket:
		r.followSocatAddress(x)
	}
}

// cannotBeBranch reports whether name, after any ../, starts with a dot or a
// slash. No branch of git does.
func cannotBeBranch(name string) bool {
	return spelling.HasPrefix(strings.ReplaceAll(name, "../", ""), ".", "/")
}

// followRevision follows git's revision, path or revision:path.
func (r *invocation) followRevision(v value) {
	isMagicPathspec := spelling.HasPrefix(v.text, ":!", ":^", ":(") // as for leaving a path out
	if isMagicPathspec || r.has(traitNamesOnly) {
		return
	}
	name := v.text[strings.LastIndexByte(v.text, ':')+1:]
	r.guessPath(v.withText(name), anyPlainName)
}

// followDotCommands follows the lines of SQL that are commands of SQLite's shell. The
// table lists those that touch a file as if they were programs, with the trait neutral.
func (r *invocation) followDotCommands(sql value) {
	for line := range strings.Lines(sql.text) {
		words := strings.Fields(line)
		isDotCommand := strings.HasPrefix(line, ".") && len(words) > 1 && words[0] != "."
		if isDotCommand && r.specOf(words[0]).traits.has(traitNeutral) {
			r.nested(func() { r.runProgram(literals(words)) })
		}
	}
}

// followCurlData follows curl's @file, name=@file, name@file, name=<file;type=… and %VARIABLE.
func (r *invocation) followCurlData(v value) {
	if name, ok := strings.CutPrefix(v.text, "%"); ok {
		r.filesRead = r.filesRead.and(r.valueOf(name).asOrigin())
	}
	sign := strings.IndexAny(v.text, "@<")
	if sign < 0 {
		return
	}
	// In to=a@example.com or in JSON, the sign is part of the data.
	field := strings.TrimSuffix(v.text[:sign], "=")
	if strings.ContainsAny(field, ` {"&=`) {
		return
	}
	name, _, _ := strings.Cut(v.text[sign+1:], ";")
	r.readFile(r.expandHome(v.withText(strings.Trim(name, `"`))))
}

// readCurlGlob reads the files that curl makes of a name with {a,b} or [a-z] in it.
func (r *invocation) readCurlGlob(v value) {
	r.readFile(v)
	if !strings.ContainsAny(v.text, "{[") {
		return
	}
	pattern := v.text
	if !strings.Contains(pattern, ",") { // to curl, {a} is a list too
		pattern = strings.NewReplacer("{", "", "}", "").Replace(pattern)
	}
	names, err := glob.Alternatives(pattern)
	if err != nil {
		r.unreadable("the braces in a file's name for curl cannot be followed")
	}
	for _, name := range names {
		r.readFile(v.withText(name))
		if strings.Contains(name, "[") {
			for _, match := range r.expandGlob(v.withText(name), name, false) {
				r.readFile(match)
			}
		}
	}
}

// followMount follows docker's source:target and type=bind,source=….
func (r *invocation) followMount(v value) {
	source, _, hasSource := strings.Cut(v.text, ":")
	for field := range strings.SplitSeq(v.text, ",") {
		if key, text, _ := strings.Cut(field, "="); key == "source" || key == "src" {
			source, hasSource = text, true
		}
	}
	isNamedVolume := !strings.ContainsAny(source, "./")
	if hasSource && !isNamedVolume {
		r.touch(r.expandHome(v.withText(source)), File{Access: Read, Tree: true})
	}
}

// followSocatAddress follows TCP:host:port, FILE:name and so on.
func (r *invocation) followSocatAddress(x arg) {
	v := x.value
	kind, rest, hasKind := strings.Cut(v.text, ":")
	if !hasKind {
		r.guessPath(v, needsDotOrSlash)
		return
	}
	kind = strings.ToLower(kind)
	withoutOptions, options, _ := strings.Cut(rest, ",")
	address := v.withText(withoutOptions)
	switch kind {
	case "exec", "system":
		r.withStdin(downloaded(), func() { r.runInNewShell(address) })
	case "create", "creat":
		r.touch(address, File{Access: Write, Change: Replaces})
	case "file", "open", "gopen":
		r.readFile(address)
		operands := r.operands()
		isDestination := operands[len(operands)-1].text == v.text && !strings.Contains(options, "rdonly")
		if strings.Contains(options, "trunc") {
			r.touch(address, File{Access: Write, Change: Replaces})
		} else if isDestination || spelling.Contains(options, "creat", "append", "wronly") {
			r.touch(address, File{Access: Write})
		}
	default:
		if !spelling.Contains(kind, "listen", "unix") {
			r.contact(newTarget(address, "tcp"))
		}
	}
}
