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
	for _, cmd := range script.Commands {
		switch {
		case cmd.Program == "git" && len(cmd.Args) > 0 && slices.Contains(gitViewers, cmd.Args[0].Text):
			shown = append(shown, f.locate(shell.File{Path: f.call.Cwd, Access: shell.Read}))
		case !cmd.Neutral && !slices.Contains(viewers, cmd.Program):
			return nil, false
		case cmd.Program == "env" || cmd.Program == "set": // with no command to run, they print the environment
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

// A QuotedLine is a line of a file as a search prints it: "./.env:3:PORT=1", or "./.env-3-PORT=1" around a match.
type QuotedLine struct {
	Path  string // absolute, as far as the working folder tells
	Start int    // where in the line the file's own text starts
}

// longestQuotedPath keeps the work on a long line small.
const longestQuotedPath = 1024

// QuotedIn returns the ways in which a line of a result could start with a file's name.
func (f *Footprint) QuotedIn(line string) (readings []QuotedLine) {
	head := line[:min(len(line), longestQuotedPath)]
	if end := strings.IndexAny(head, "= \t\"'"); end >= 0 {
		head = head[:end]
	}
	nameStart := 0
	for i := range len(head) {
		name := head[nameStart:i]
		endsName := head[i] == ':' || head[i] == '-'
		if endsName && strings.ContainsAny(path.Base("/"+name), "._") {
			abs := path.Clean(f.machine.Space.Abs(name, f.call.Cwd))
			readings = append(readings, QuotedLine{Path: abs, Start: afterLineNumber(line, i)})
		}
		if head[i] == ':' {
			nameStart = i + 1 // git grep puts a revision first, as in "HEAD:.env:PORT=1"
		}
	}
	return readings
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
