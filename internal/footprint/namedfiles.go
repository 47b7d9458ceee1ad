package footprint

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/parse/weburl"
)

// namedFiles finds the arguments that are named like paths, and file: URLs.
func (f *Footprint) namedFiles() (all []File) {
	access := f.tool.access
	var folder, fileName string // two top-level arguments, which the server may join
	for n := range strictjson.Walk(f.call.Input) {
		if n.IsKey || n.Str == "" {
			continue
		}
		value := strings.TrimSpace(n.Str)
		if name, ok := fileURL(value, n.Key()); ok {
			all = append(all, f.serverFiles(name, access)...)
		}
		sure := certaintyOf(n)
		if sure == notPath || !f.isLocal(value, sure) {
			continue
		}
		all = append(all, f.serverFiles(value, access)...)
		switch {
		case len(n.Keys) != 1:
		case strings.HasSuffix(strings.ToLower(n.Key()), "filename"):
			fileName = value
		default:
			folder = value
		}
	}
	if folder != "" && fileName != "" {
		all = append(all, f.alternative(folder+"/"+fileName, f.call.Cwd, access))
	}
	return all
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

// fileURL returns the path in an argument that is a file: URL.
func fileURL(value, key string) (string, bool) {
	// A long text is told from a URL by its start, without copying all of it.
	const start = 64
	if _, ok := weburl.FilePath(value[:min(len(value), start)], true); !ok && !NamesPath(key) {
		return "", false
	}
	return weburl.FilePath(value, namesURL(key))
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
		given := func(name string) bool { return !strictjson.IsEmpty(f.argument(name)) }
		return !slices.ContainsFunc(otherRootArguments, given)
	}
	return f.topFolderExists(abs) || f.topFolderExists(path.Clean(abs))
}

// namesExisting reports whether a bare word is the name of something in the working folder.
func (f *Footprint) namesExisting(word, abs string) bool {
	return word != ".." && f.machine.Space.Kind(abs) != fspath.Missing
}

func (f *Footprint) topFolderExists(abs string) bool {
	top, _, _ := strings.Cut(strings.TrimLeft(abs, "/"), "/")
	return top != "" && f.machine.Space.Kind("/"+top) != fspath.Missing
}

// serverFiles returns what a server may touch when it is given a path.
func (f *Footprint) serverFiles(name string, access shell.Access) []File {
	first, rest, hasRest := strings.Cut(name, "/")
	file := shell.File{Path: name, Access: access}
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
	if below := folderAccess(f.call.Tool); below != 0 {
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
