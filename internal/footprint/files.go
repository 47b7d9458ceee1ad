package footprint

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/parse/weburl"
)

// A File is a path that a call reads, writes or lists.
type File struct {
	shell.File
	At         fspath.Location // its forms on the disk, if it is Located
	Unreadable string          // why the value is no path, if it is none

	// Alternative marks a second way in which a server could read a value. A
	// rule's lists can object to it, but it need not be on an allow list.
	Alternative bool
}

// Located reports whether it is known which file this is.
func (f File) Located() bool { return f.At.Resolved != nil }

// Does reports whether the call touches the file in any of these ways.
func (f File) Does(access shell.Access) bool { return f.Access&access != 0 }

// Removed reports whether the call deletes the file, or moves it away.
func (f File) Removed() bool { return f.Does(shell.Write) && f.Change == shell.Removes }

// LosesContent reports whether the call removes or replaces the file.
func (f File) LosesContent() bool {
	isReplaced := f.Does(shell.Write) && f.Change == shell.Replaces
	return isReplaced || f.Removed()
}

// ReadsFiles reports whether the call surely reads the content of a file.
func (f *Footprint) ReadsFiles() bool {
	return slices.ContainsFunc(f.Files(), func(file File) bool { return file.Does(shell.Read) && !file.Named })
}

func (f *Footprint) findFiles() (all []File) {
	switch f.tool.paths {
	case inOneArgument:
		if value := f.argument(f.tool.file); !strictjson.IsEmpty(value) {
			file := shell.File{Access: f.tool.access, Change: f.tool.change, Texts: f.writtenTexts()}
			if f.call.Removes {
				file.Change, file.Entry = shell.Removes, true
			}
			all = append(all, f.locateValue(value, file))
		}
	case inGlobPattern:
		all = f.globFiles()
	case inGrepSearch:
		all = append(all, f.grepFolder())
	case inScript:
		for _, file := range f.Script().Files {
			all = append(all, f.locate(file))
		}
	case inNamedArguments:
		all = f.namedFiles()
	}
	return all
}

// contentArguments hold the text that a file tool writes, at any depth.
var contentArguments = []string{"content", "new_string", "new_source"}

func (f *Footprint) writtenTexts() (texts []string) {
	if f.tool.access&shell.Write == 0 {
		return nil
	}
	for n := range f.nodes {
		if !n.IsKey && n.IsString() && slices.Contains(contentArguments, n.Key()) {
			texts = append(texts, n.Str)
		}
	}
	return texts
}

// FilesIn reads an argument as a path.
func (f *Footprint) FilesIn(n strictjson.Node) []File {
	isFileTool := !f.isMCP() && !f.IsShell() && len(f.Files()) > 0
	if isFileTool {
		// The tool touches this argument as it does its usual one.
		return []File{f.locateValue(n.Result, f.Files()[0].File)}
	}
	value := strings.TrimSpace(n.Text())
	unreadable := func(why string) []File {
		return []File{{File: shell.File{Path: value, Access: readWrite}, Unreadable: why}}
	}
	if !n.IsString() {
		return unreadable("it is not text")
	}
	if name, isFileURL := weburl.FilePath(value, false); isFileURL {
		// A server may take it for a URL, or for a relative path.
		return append(f.serverFiles(name, n.Key(), readWrite), f.alternative(value, f.call.Cwd, readWrite))
	}
	if scheme, _ := weburl.SplitScheme(value); scheme != "" {
		return unreadable("it is a URL")
	}
	return f.serverFiles(value, n.Key(), readWrite)
}

// locate finds a path on the disk.
func (f *Footprint) locate(file shell.File) File {
	switch {
	case file.Unknown:
		return File{File: file}
	case strings.ContainsRune(file.Path, 0):
		return File{File: file, Unreadable: "it holds a NUL character"}
	}
	space := f.machine.Space
	file.Path = space.Abs(file.Path, f.call.Cwd)
	if file.Entry {
		// Removing or replacing a link leaves its target alone.
		if at, isLink := space.LocateLink(file.Path); isLink {
			file.Tree = false
			return File{File: file, At: at}
		}
	}
	return File{File: file, At: space.Locate(file.Path)}
}

// locateValue finds the path in an argument, which is touched as file says.
func (f *Footprint) locateValue(value gjson.Result, file shell.File) File {
	file.Path = strings.TrimSpace(strictjson.Text(value))
	if value.Type != gjson.String {
		return File{File: file, Unreadable: "it is not text"}
	}
	if name, isFileURL := weburl.FilePath(file.Path, false); isFileURL {
		file.Path = name
	}
	return f.locate(file)
}

// searchStart returns the folder or file that Glob or Grep starts from.
func (f *Footprint) searchStart(file shell.File) File {
	if value := f.argument("path"); !strictjson.IsEmpty(value) {
		return f.locateValue(value, file)
	}
	file.Path = "."
	return f.locate(file)
}

func (f *Footprint) globFiles() (all []File) {
	start := f.searchStart(shell.File{Access: shell.List})
	patterns, err := glob.Alternatives(f.argument("pattern").Str)
	if start.Unreadable != "" || err != nil {
		return []File{start}
	}
	for _, pattern := range patterns {
		// An absolute pattern, or one with "..", leaves the folder.
		listed := f.machine.Space.Abs(pattern, start.Path)
		all = append(all, f.locate(shell.File{Path: listed, Access: shell.List}))
	}
	return all
}

func (f *Footprint) grepFolder() File {
	// Grep splits its globs at spaces, and at commas unless there are braces.
	var globs []string
	for field := range strings.FieldsSeq(f.argument("glob").Str) {
		if strings.Contains(field, "{") {
			globs = append(globs, field)
		} else {
			globs = append(globs, strings.FieldsFunc(field, func(r rune) bool { return r == ',' })...)
		}
	}
	folder := shell.File{Access: shell.Read, Tree: true, ExcludeHint: `glob "!%s"`}
	if mode := f.argument("output_mode").Str; mode == "files_with_matches" || mode == "count" {
		folder.Access = shell.Use // it shows no content
	}
	folder.AddSearchFilters(globs, strings.Fields(f.argument("type").Str))
	return f.searchStart(folder)
}
