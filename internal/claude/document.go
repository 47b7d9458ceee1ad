package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

// MaxFile bounds each of Claude Code's files. ~/.claude.json grows with use.
const MaxFile = 256 << 20

// A Problem is something wrong in one of Claude Code's files. Its text quotes
// no value that could be a secret.
type Problem struct {
	File    string
	Line    int    // 0 if it is about the whole file
	Server  string // the entry that it is about, if any
	Message string
	Hint    string
	// Broken is set if the file or entry could not be used; otherwise this is a warning.
	Broken bool
}

func (p Problem) Error() string {
	where := p.File
	if p.Line > 0 {
		where = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	if p.Server != "" {
		where += ": server " + show.Line(p.Server)
	}
	return where + ": " + p.Message + "\nhint: " + p.Hint
}

// NextStep makes a Problem a show.HintedError.
func (p Problem) NextStep() string { return p.Hint }

// The byte order marks of UTF-16.
const (
	utf16LE = "\xff\xfe"
	utf16BE = "\xfe\xff"
)

// A document is one JSON file. If that is missing, empty or broken, its root does not exist.
type document struct {
	file     string
	src      string
	root     gjson.Result
	problems []Problem

	// notPlainJSON is set if the file has comments or is in UTF-16. The client takes no server from it.
	notPlainJSON bool
	encoding     string // utf16LE, utf16BE, or empty for UTF-8

	// lineAt has counted this many line ends before this offset.
	countedNewlines, countedOffset int
}

// exists reports whether the file is there and not empty. It may be broken.
func (d *document) exists() bool { return d.root.Exists() || d.problems != nil }

func readDocument(file string) *document {
	data, err := files.Read(file, MaxFile)
	if err == nil {
		return parseDocument(file, data)
	}
	d := &document{file: file}
	if !files.Missing(err) {
		d.fail(0, err.Error(), "make it a readable file")
	}
	return d
}

// parseDocument also reads what Claude Code refuses, such as comments, and
// says so: another client may start the servers in it.
func parseDocument(file string, data []byte) *document {
	d := &document{file: file}
	src, err := files.Decode(data)
	if strings.TrimSpace(src) == "" && err == nil {
		return d
	}
	if mark := string(data[:min(len(data), len(utf16LE))]); mark == utf16LE || mark == utf16BE {
		d.encoding = mark
		d.notPlainJSON = true
		d.warn(1, "it is in UTF-16, and Claude Code takes no server from such a file", "save it as UTF-8")
	}
	d.src = src
	d.root, err = strictjson.Parse(src)
	if err != nil {
		d.readLeniently(err)
	}
	if d.root.Exists() && !d.root.IsObject() {
		d.root = gjson.Result{}
		d.fail(1, "it is not a JSON object", "enclose its keys in { }")
	}
	return d
}

// readLeniently reads a file that is not JSON, for the reason cause, as JSON with comments and trailing commas.
func (d *document) readLeniently(cause error) {
	line, message := d.locateFault(cause)
	root, ok := parseWithComments(d.src)
	if !ok {
		d.fail(line, message, "repair the JSON")
		return
	}
	d.root = root
	d.notPlainJSON = true
	d.warn(line, "comments and trailing commas are not JSON, so Claude Code rejects the file", "remove them")
}

// parseWithComments keeps every value at its offset in src.
func parseWithComments(src string) (root gjson.Result, ok bool) {
	// hujson recurses without a bound, and a text cannot nest deeper than it has brackets.
	const maxBrackets = 100_000
	if strings.Count(src, "[")+strings.Count(src, "{") >= maxBrackets {
		return gjson.Result{}, false
	}
	plain, err := hujson.Standardize([]byte(src))
	if err != nil {
		return gjson.Result{}, false
	}
	root, err = strictjson.Parse(string(plain))
	return root, err == nil
}

// locateFault asks encoding/json where the syntax goes wrong, since gjson does not say. The line is 0 if it is sound.
// The message names the character, because a no-break space or a typographic quote is hard to see.
func (d *document) locateFault(cause error) (line int, message string) {
	err := json.Unmarshal([]byte(d.src), new(json.RawMessage))
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return 0, cause.Error()
	}
	offset := int(max(syntax.Offset-1, 0))
	if mayBeCutShort := offset >= len(d.src)-1; mayBeCutShort {
		return d.lineAt(offset), cause.Error()
	}
	character, _ := utf8.DecodeRuneInString(d.src[offset:])
	return d.lineAt(offset), fmt.Sprintf("it is not valid JSON: unexpected %q", character)
}

func (d *document) warn(line int, message, hint string) {
	d.problems = append(d.problems, Problem{File: d.file, Line: line, Message: message, Hint: hint})
}

func (d *document) fail(line int, message, hint string) {
	d.problems = append(d.problems, Problem{File: d.file, Line: line, Message: message, Hint: hint, Broken: true})
}

// lineAt returns the line that holds the byte at offset. It counts on from the
// last call, so that a file with many entries does not take quadratic time.
func (d *document) lineAt(offset int) int {
	if offset < d.countedOffset {
		d.countedOffset = 0
		d.countedNewlines = 0
	}
	d.countedNewlines += strings.Count(d.src[d.countedOffset:offset], "\n")
	d.countedOffset = offset
	return d.countedNewlines + 1
}
