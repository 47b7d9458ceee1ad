package shell

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/weburl"
)

// followArgument reports what the program does with x, unless it runs x.
func (r *invocation) followArgument(x arg) {
	v := x.value
	if x.mayBeOperand() && r.isOnAnotherMachine(v.text) {
		r.contactRemote(v)
		return
	}
	// In `git clone --new-option value URL`, an option that the table lacks shifts
	// the URL to the place of the new folder.
	isNewFolder := x.mayBeOperand() && x.role == roleMkdir
	if isNewFolder && r.has(traitNetwork) && strings.Contains(v.text, "://") {
		x.role = roleURL
	}

	switch x.role {
	case roleRead:
		if x.mayBeOperand() {
			r.readOperand(v)
		} else {
			r.readFile(v)
		}
	case roleFolder:
		r.readOperand(v)
	case roleWrite:
		r.touchPath(v, File{Access: Write, Change: r.overwriting()})
	case roleAmend:
		r.touchPath(v, File{Access: Write})
	case roleDomain:
		if !strings.Contains(v.text, "/") {
			v = v.withText(r.env.Home + "/Library/Preferences/" + v.text + ".plist")
		}
		r.touchPath(v, File{Access: Write})
	case roleEdit:
		r.touchPath(v, File{Access: Read | Write})
	case roleList:
		r.touchPath(v, File{Access: List})
	case roleUse:
		r.touchPath(v, File{Access: Use})
	case roleSource, roleProgram:
		if r.has(traitSameShell) { // source .env loads the file, and does not show it
			r.touchPath(v, File{Access: Use})
		} else {
			r.touchPath(v, File{Access: Read})
		}
	case roleRemove:
		r.touchPath(v, File{Access: Write, Change: Removes, Tree: r.has(traitTree), Entry: true})
		r.disk.folders[r.cleanPath(v)] = false
	case roleMove:
		r.readSource(v, File{Access: Read, Tree: true})
		r.touchPath(v, File{Access: Write, Change: Removes, Tree: true, Entry: true})
	case roleSweep:
		r.paths++
		r.alter(v, File{Change: Removes, Partly: true, Exclude: r.filter.Exclude})
	case roleAlter:
		r.alter(v, File{})
	case roleMkdir:
		r.makeFolder(v)
	case roleAddTree:
		r.touchPath(v, File{Access: Write, Change: AddsWorktree, Repository: starForHoles(r.cwd())})
		r.makeFolders(r.cleanPath(v))
	case roleDropTree:
		r.touchPath(v, File{Access: List, Change: RemovesWorktree})
		r.disk.folders[r.cleanPath(v)] = false
	case roleBase:
		r.changeBase(v.text)
	case roleGuess, roleLoose, roleArgs, rolePackage:
		r.guessArgument(x)
	case roleURL, roleHost, roleRemote, roleRepo:
		r.followAddress(x)
	default:
		r.followStructured(x)
	}
}

// touchPath counts v among the program's paths, and touches it unless it is
// the dash that stands for standard input or output.
func (r *invocation) touchPath(v value, how File) {
	r.paths++
	if v.text != "-" {
		r.touch(v, how)
	}
}

// readOperand reads one of the things that the program works on, in the way that its traits say.
func (r *invocation) readOperand(v value) {
	var how File
	if r.has(traitTree) {
		how = r.filter
	}
	how.Access = Read
	r.filesRead = r.filesRead.and(r.content(v).asOrigin())
	if r.has(traitNamesOnly) {
		how.Access = List
		r.touchPath(v, how)
	} else {
		r.readSource(v, how)
	}
	if r.has(traitEdits) {
		// A formatter changes only files of its own language, so not the whole tree.
		r.touchPath(v, File{Access: Write})
	}
}

// readSource reads an operand. Its content goes to the program's destination, if it has one.
func (r *invocation) readSource(v value, how File) {
	reads := r.gather(func() { r.touchPath(v, how) })
	folders := foldersIn(reads)
	copied, staysHere := r.onlyCopyOf(v)
	if !staysHere {
		r.reads = append(r.reads, reads...)
		r.foldersRead = r.foldersRead.and(folders)
		return
	}
	r.reportCopied(reads, copied)
	if folders != nil {
		r.addToContent(copied, folders)
	}
}

// readFile reads one file that the program needs on the side, as with grep -f.
// It does not count among the paths, so grep -r still searches the working folder.
func (r *invocation) readFile(v value) {
	r.filesRead = r.filesRead.and(r.content(v).asOrigin())
	if v.text != "-" {
		r.touch(v, File{Access: Read})
	}
}

// overwriting returns what the program does to a file that it writes from its start.
func (r *invocation) overwriting() Change {
	isAnsweredFor := r.hasOption("-i") && r.stdin != nil // yes | cp -i
	if r.has(traitKeeps) && !isAnsweredFor {
		return Edits
	}
	return Replaces
}

// alter reports changing a file, or files of unknown names in a folder, as how says.
//
// That is ordinary work at the top of a project, in the temp folder, and on what a
// search found. There it is not taken to hit whatever is protected underneath.
func (r *invocation) alter(v value, how File) {
	v.found = slices.Clone(v.found)
	for i := range v.found {
		v.found[i].Tree = false
	}
	how.Access = Write
	how.Tree = !r.isWorkplace(r.cleanPath(v))
	r.touch(v, how)
}

// isWorkplace reports whether dir is where the session started, the top of a repository or the temp folder.
func (a *analyzer) isWorkplace(dir string) bool {
	if dir == a.env.Start || dir == a.env.Temp || dir == "/tmp" {
		return true
	}
	// People keep their home folder or ~/.claude in git too, and those hold settings.
	_, holdsHome := fspath.Inside(dir, a.env.Home)
	isHidden := strings.HasPrefix(path.Base(dir), ".")
	return !holdsHome && !isHidden && a.exists(inFolder(dir, ".git"))
}

// makeFolder follows making a folder, which the program may go on to fill.
func (r *invocation) makeFolder(v value) {
	how := File{Access: Write}
	if r.has(traitEmptyFolders) {
		how.Change = MakesFolder
	}
	how.Tree = r.has(traitTree) && v.text != "." // a clone can bring any file, such as a plugin's hooks
	r.touchPath(v, how)
	r.makeFolders(r.cleanPath(v))
}

// makeFolders records that dir and the folders above it exist.
func (a *analyzer) makeFolders(dir string) {
	for ; len(dir) > len("/"); dir = parent(dir) {
		if !a.spendOn(dir) {
			return
		}
		a.disk.folders[dir] = true
	}
}

// changeBase follows tar's -C, which starts from any earlier -C.
func (r *invocation) changeBase(dir string) {
	if r.base == "" || isAbsolute(dir) {
		r.base = dir
		return
	}
	if r.spendOn(r.base) {
		r.base += "/" + dir
	}
}

// guessArgument reads an argument that the table knows nothing about, if it looks like a path.
func (r *invocation) guessArgument(x arg) {
	switch {
	case strings.Contains(r.labelOf(x), "env"):
		// The program loads the file of --env-file or ENV_FILE=, and does not show it.
	case spelling.Contains(r.labelOf(x), keyFileLabels...):
		name := x.text[strings.LastIndexByte(x.text, '=')+1:]
		if r.looksLikePath(name, x.known(), needsDotOrSlash) {
			r.touch(r.expandHome(x.withText(name)), File{Access: Use})
		}
	case x.role == roleLoose || strings.HasPrefix(x.text, "-"):
		r.guessPath(x.value, needsDotOrSlash)
	default:
		r.guessPath(x.value, anyPlainName)
	}
}

// keyFileLabels are in the names of the options and variables by which a program is given its own key.
var keyFileLabels = []string{
	"credential", "keyfile", "key-file", "key_file", "key-path", "key_path", "private-key", "private_key",
	"service-account", "service_account", "serviceaccount", "json-key", "json_key",
}

// labelOf returns, in lower case, the name of the option or the NAME= that x is the value of, if any.
func (r *invocation) labelOf(x arg) string {
	if name, _, attached := strings.Cut(r.wordOf(x), "="); attached {
		return strings.ToLower(name)
	}
	before := r.wordBefore(x)
	if awaitsValue := strings.HasPrefix(before, "-") && !strings.Contains(before, "="); awaitsValue {
		return strings.ToLower(before)
	}
	return ""
}

// guessing says which words guessPath takes for paths.
type guessing uint8

const (
	needsDotOrSlash guessing = iota
	anyPlainName
)

// guessPath reads v if it looks like a path on this machine. The path may be
// spelled key=path, @path or file://path.
func (r *invocation) guessPath(v value, accept guessing) {
	if key, rest, ok := strings.Cut(v.text, "="); ok && !strings.Contains(key, "/") {
		v = r.expandHome(v.withText(rest))
		accept = needsDotOrSlash
	}
	name := strings.TrimPrefix(v.text, "@")
	name = strings.TrimPrefix(name, "fileb://") // aws's spelling for a binary file
	if file, ok := weburl.FilePath(name, false); ok {
		name = file
	}
	wasFoundOnDisk := len(v.found) > 0
	if wasFoundOnDisk || r.looksLikePath(name, v.known(), accept) {
		r.readFile(v.withText(name))
	}
}

func (r *invocation) looksLikePath(name string, known bool, accept guessing) bool {
	const maxPathBytes = 1024
	if spelling.Contains(name, "://", "\n") || len(name) > maxPathBytes {
		return false
	}
	if rest, ok := strings.CutPrefix(name, "/"); ok && r.env.IsDir != nil {
		top, _, _ := strings.Cut(rest, "/")
		if !r.isDir("/" + top) {
			return false // a route such as /api/users
		}
	}
	if strings.Contains(name, " ") && !r.isDir(parent(r.absolute(name))) {
		return false // a sentence with a slash in it
	}
	if !known && !strings.Contains(name, "/") {
		return false
	}
	return accept == anyPlainName || strings.ContainsAny(name, "./")
}
