package footprint

import (
	"path"
	"slices"
	"strings"

	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/shell"
)

// This file says where the text of a call's result can come from.

// viewers print only what is in the files that they are given, or in their input, or their names.
var viewers = []string{
	"cat", "head", "tail", "nl", "bat", "less", "more", "tac", "sed", "awk", "grep", "egrep", "fgrep", "rg", "ag",
	"sort", "uniq", "cut", "tr", "wc", "jq", "yq", "diff", "ls", "find", "xargs", "echo",
	"cd", "pwd", "true", "test", "[",
	"select-object", "where-object", "foreach-object", "sort-object", "measure-object", "out-string",
}

// gitViewers show the content of tracked files.
var gitViewers = []string{"diff", "show", "log", "grep", "blame", "status"}

// ShowsOneFile reports whether the call's result is about one file that it names, as Read's and Edit's are.
func (f *Footprint) ShowsOneFile() bool { return f.tool.paths == inOneArgument }

// ShowsOnlyFiles returns the files whose content is all that the call's result can hold, if that is known.
func (f *Footprint) ShowsOnlyFiles() (shown []File, ok bool) {
	switch {
	case f.tool.role != 0 || f.ShowsOneFile():
		shown = f.Files()
	case f.IsShell():
		shown, ok = f.viewedFiles()
		if !ok {
			return nil, false
		}
	case f.isMCP() && f.tool.access == shell.Read && len(f.Links()) == 0:
		// A server that takes a path need not mean one on this machine.
		isMissing := func(file File) bool { return f.machine.Space.Kind(file.Path) == fspath.Missing }
		shown = slices.DeleteFunc(slices.Clone(f.Files()), func(file File) bool { return file.Alternative })
		if slices.ContainsFunc(shown, isMissing) {
			return nil, false
		}
	}
	return shown, len(shown) > 0
}

// viewedFiles returns what a script reads, if all its commands are viewers.
func (f *Footprint) viewedFiles() (shown []File, ok bool) {
	script := f.Script()
	changesFolder := slices.ContainsFunc(script.Commands, func(cmd shell.Command) bool { return cmd.Program == "cd" })
	for _, cmd := range script.Commands {
		switch {
		case isGitViewer(cmd) && !changesFolder:
			shown = append(shown, f.locate(shell.File{Path: f.call.Cwd, Access: shell.Read}))
		case !slices.Contains(viewers, cmd.Program):
			return nil, false
		}
	}
	for _, file := range f.Files() {
		if file.Does(shell.Read | shell.Use) {
			shown = append(shown, file)
		}
	}
	return shown, len(script.Unreadable) == 0
}

func isGitViewer(cmd shell.Command) bool {
	args := slices.DeleteFunc(slices.Clone(cmd.Args), func(word shell.Word) bool { return word.Text == "--no-pager" })
	return cmd.Program == "git" && len(args) > 0 && slices.Contains(gitViewers, args[0].Text)
}

// A QuotedLine is a line of a file as a search prints it: "./.env:3:PORT=1", or "./.env-3-PORT=1" around a match.
type QuotedLine struct {
	Path  string // absolute, as far as the working folder tells
	Start int    // where in the line the file's own text starts
}

// longestQuotedPath keeps the work on a long line small.
const longestQuotedPath = 1024

// QuotedIn returns the file that a line of a result is quoted from, if it is one of those wanted.
func (f *Footprint) QuotedIn(line string, wanted func(name string) bool) (QuotedLine, bool) {
	head := line[:min(len(line), longestQuotedPath)]
	if end := strings.IndexAny(head, "=\t\"'"); end >= 0 {
		head = head[:end]
	}
	if quoted, ok := f.quotedFrom(line, head, 0, wanted); ok {
		return quoted, true
	}
	// git grep puts a revision first, as in "HEAD:.env:PORT=1".
	if colon := strings.IndexByte(head, ':'); colon > 0 {
		return f.quotedFrom(line, head, colon+1, wanted)
	}
	return QuotedLine{}, false
}

// quotedFrom is QuotedIn for a name that starts at from. Names have dashes too, so the longest one that exists
// counts: ".env-example:1:A" is not a line of .env. If none exists here, a colon still ends a name.
func (f *Footprint) quotedFrom(line, head string, from int, wanted func(string) bool) (QuotedLine, bool) {
	var readings []QuotedLine // the longest first
	endsInColon := false
	for i := from; i < len(head) && !endsInColon; i++ {
		endsName := head[i] == ':' || head[i] == '-'
		if endsName && mayBeFileName(head[from:i]) && mayBeQuoted(line, i) {
			abs := path.Clean(f.machine.Space.Abs(head[from:i], f.call.Cwd))
			readings = slices.Insert(readings, 0, QuotedLine{Path: abs, Start: afterLineNumber(line, i)})
			endsInColon = head[i] == ':'
		} else if head[i] == ':' {
			break
		}
	}
	if !slices.ContainsFunc(readings, func(r QuotedLine) bool { return wanted(r.Path) }) {
		return QuotedLine{}, false
	}
	for _, reading := range readings {
		if kind := f.machine.Space.Kind(reading.Path); kind != fspath.Missing {
			return reading, kind == fspath.File && wanted(reading.Path)
		}
	}
	return readings[0], endsInColon && wanted(readings[0].Path)
}

func mayBeFileName(name string) bool {
	base := name[strings.LastIndexByte(name, '/')+1:]
	return !strings.Contains(base, " ") && strings.ContainsAny(base, "._")
}

// mayBeQuoted reports whether what follows a name in a line could be a file's text, and not a program's
// message (".env: No such file", ".env:3: bad key"), a count (".env:3") or the rest of a name (".env-local").
func mayBeQuoted(line string, separator int) bool {
	rest := strings.TrimRight(line[separator+1:], "\r\n")
	hasLineNumber := afterLineNumber(line, separator) > separator+1
	afterPlace := strings.TrimLeft(rest, "0123456789:")
	switch {
	case strings.Contains(rest, "=") || strings.HasPrefix(afterPlace, "  "):
		return true
	case strings.HasPrefix(afterPlace, " "):
		return false
	case hasLineNumber:
		return true
	case line[separator] == '-':
		return strings.HasPrefix(rest, "#")
	}
	return afterPlace != ""
}

// afterLineNumber returns where a quoted line's text starts, given the separator that follows the file's name.
func afterLineNumber(line string, separator int) int {
	rest := line[separator+1:]
	afterDigits := strings.TrimLeft(rest, "0123456789")
	if afterDigits != rest && strings.HasPrefix(afterDigits, line[separator:separator+1]) {
		return len(line) - len(afterDigits) + 1
	}
	return separator + 1
}
