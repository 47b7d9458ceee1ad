package footprint

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/parse/weburl"
)

// namedFiles finds the arguments that are named like paths, and file: URLs.
func (f *Footprint) namedFiles() (all []File) {
	var folder, fileName string // two top-level arguments, which the server may join
	for n := range f.nodes {
		if n.IsKey || n.Str == "" {
			continue
		}
		value := strings.TrimSpace(n.Str)
		if name, ok := weburl.FilePath(value, namesURL(n.Key())); ok {
			all = append(all, f.argumentFiles(name, n.Key())...)
		}
		sure := certaintyOf(n)
		if sure == notPath || !f.isLocal(value, sure) {
			continue
		}
		all = append(all, f.argumentFiles(value, n.Key())...)
		switch {
		case len(n.Keys) != 1 || f.isElsewhere(n.Key()):
		case strings.HasSuffix(strings.ToLower(n.Key()), "filename"):
			fileName = value
		default:
			folder = value
		}
	}
	if folder != "" && fileName != "" {
		all = append(all, f.alternative(folder+"/"+fileName, f.call.Cwd, f.tool.access))
	}
	return all
}

// argumentFiles returns what a tool may touch through the path in the argument key.
func (f *Footprint) argumentFiles(name, key string) []File {
	if f.isElsewhere(key) {
		if !spelling.HasPrefix(name, "/", "~") {
			return nil
		}
		// It still names a credential here, should the server be closer than it seems.
		return []File{f.locate(shell.File{Path: name, Access: shell.Read, Named: true})}
	}
	access := f.tool.access
	if namesOutput(key) {
		access |= shell.Write
	}
	return f.serverFiles(name, key, access)
}

// isElsewhere reports whether the path in an argument is in a repository, in a pod or on another machine.
func (f *Footprint) isElsewhere(key string) bool {
	if !f.isMCP() {
		return false
	}
	tool := f.machine.Tool()
	if tool.Remote {
		return true
	}
	// A tool that copies to or from such a place has one end here.
	return !namesOutput(key) && slices.ContainsFunc(tool.Required, namesOtherPlace)
}

// certaintyOf says how surely a value is a path, by its own key and the key above that.
func certaintyOf(n strictjson.Node) certainty {
	sure := pathCertainty(n.Key())
	underPath := len(n.Keys) > 1 && strings.EqualFold(n.Keys[len(n.Keys)-2], "path")
	if sure == notPath && underPath {
		return maybePath
	}
	return sure
}

// isLocal tells a path on this machine from a place on a server's side, such as /blog, and from other text.
func (f *Footprint) isLocal(value string, sure certainty) bool {
	scheme, _ := weburl.SplitScheme(value)
	isRegexp := strings.HasSuffix(value, "/.*")
	if scheme != "" || isRegexp {
		// A server that takes it for a path all the same could be led out of its folder.
		return strings.Contains(value, "..")
	}
	abs := f.machine.Space.Abs(value, f.call.Cwd)
	switch {
	case !strings.HasPrefix(value, "/"):
		hasFolders := strings.ContainsAny(value, `/\`) && !strings.ContainsAny(value, " >[")
		return sure == surelyPath || hasFolders || f.namesExisting(value, abs)
	case strings.Trim(value, "/") == "":
		return !f.hasOtherRoot()
	}
	return f.startsHere(abs) || f.startsHere(path.Clean(abs))
}

// hasOtherRoot reports whether "/" is the root of a repository, a site or a cookie.
// A pinned schema says so; without one, the call's other arguments must do.
func (f *Footprint) hasOtherRoot() bool {
	required := f.machine.Tool().Required
	return slices.ContainsFunc(otherRootArguments, func(name string) bool {
		if len(required) > 0 {
			return slices.Contains(required, name)
		}
		return !strictjson.IsEmpty(f.argument(name))
	})
}

// namesExisting reports whether a bare word is the name of something in the working folder.
func (f *Footprint) namesExisting(word, abs string) bool {
	return word != ".." && f.machine.Space.Kind(abs) != fspath.Missing
}

// startsHere reports whether a path starts in a top folder of this machine. /users/42 does so on macOS and Windows
// only by chance, so there it takes more: a second name that exists too, or a tool that is named for files.
func (f *Footprint) startsHere(abs string) bool {
	space := f.machine.Space
	top, rest, _ := strings.Cut(strings.TrimLeft(abs, "/"), "/")
	if top == "" || space.Kind("/"+top) == fspath.Missing {
		return false
	}
	second, _, _ := strings.Cut(rest, "/")
	goesOn := second != "" && space.Kind("/"+top+"/"+second) != fspath.Missing
	own, server := toolWords(f.call.Tool)
	return goesOn || space.IsSurelyTop(top) || hasAny(own, fileNouns) || hasAny(server, fileNouns)
}

// serverFiles returns what a server may touch when it is given a path in the argument key.
func (f *Footprint) serverFiles(name, key string, access shell.Access) []File {
	first, rest, hasRest := strings.Cut(name, "/")
	own, _ := toolWords(f.call.Tool)
	below, change := folderAccess(own)
	switch {
	case change == shell.Removes && hasAny(wordsOf(key), contextWords):
		below, change = 0, shell.Edits
	case namesOutput(key) && hasAny(own, moveVerbs):
		change = shell.Edits // the place to which something is moved stays
	}
	file := shell.File{Path: name, Access: access, Change: change}
	switch {
	case first == "$HOME" || first == "${HOME}":
		file.Path = "~/" + rest // as some servers take it
	case hasRest && first != "~" && strings.HasPrefix(first, "~"):
		return []File{{File: file, Unreadable: "it may be in another user's home folder"}}
	}
	named := f.locate(file)
	all := []File{named}
	if named.Unreadable != "" {
		return all
	}
	// A server runs where Claude Code started, wherever the shell has gone since.
	if f.machine.Start != f.call.Cwd {
		all = append(all, f.alternative(file.Path, f.machine.Start, access))
	}
	if below != 0 {
		tree := named
		tree.Tree = true
		tree.Access = below
		all = append(all, tree)
	}
	return all
}

// alternative returns name as a server would read it that starts from another folder.
func (f *Footprint) alternative(name, from string, access shell.Access) File {
	file := f.locate(shell.File{Path: f.machine.Space.Abs(name, from), Access: access})
	file.Alternative = true
	return file
}
