package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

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

	harmlessInSettings bool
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

// A document is one JSON file. The zero document stands for a missing or broken one.
type document struct {
	file     string
	src      string
	root     gjson.Result
	problems []Problem

	offset, newlines int // how far line has counted
}

func readDocument(file string) *document {
	data, err := files.Read(file, MaxFile)
	if err == nil {
		return parseDocument(file, data)
	}
	d := &document{file: file}
	if !files.Missing(err) {
		d.problems = []Problem{{File: file, Message: err.Error(), Hint: "make it a readable file", Broken: true}}
	}
	return d
}

// parseDocument also reads what Claude Code may refuse, such as comments, and
// says so: a server that might start must not go unseen.
func parseDocument(file string, data []byte) *document {
	d := &document{file: file}
	src, err := files.Decode(data)
	if strings.TrimSpace(src) == "" && err == nil {
		return d
	}
	if len(src) != len(data) {
		d.warn(1, "it starts with a byte order mark, which Claude Code may reject", "save it as UTF-8 without a BOM")
		d.problems[0].harmlessInSettings = bytes.HasPrefix(data, []byte("\ufeff"))
	}
	d.src = src
	if d.root, err = strictjson.Parse(src); err != nil {
		d.readLeniently(err)
	}
	if d.root.Exists() && !d.root.IsObject() {
		d.root = gjson.Result{}
		d.fail(1, "it is not a JSON object", "enclose its keys in { }")
	}
	return d
}

func (d *document) readLeniently(cause error) {
	line := 0
	// The standard decoder bounds nesting, which hujson does not, and gives a position.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(d.src), new(json.RawMessage))); ok {
		line = d.line(int(max(syntax.Offset-1, 0)))
	}
	if strings.Count(d.src, "[")+strings.Count(d.src, "{") < 100_000 {
		if plain, err := hujson.Standardize([]byte(d.src)); err == nil {
			if d.root, err = strictjson.Parse(string(plain)); err == nil {
				d.warn(line, "comments and trailing commas are not JSON, and Claude Code may reject the file", "remove them")
				return
			}
		}
	}
	d.fail(line, cause.Error(), "repair the JSON")
}

func (d *document) warn(line int, message, hint string) {
	d.problems = append(d.problems, Problem{File: d.file, Line: line, Message: message, Hint: hint})
}

func (d *document) fail(line int, message, hint string) {
	d.problems = append(d.problems, Problem{File: d.file, Line: line, Message: message, Hint: hint, Broken: true})
}

// line returns the line that holds the byte at offset. Rising offsets cost one pass in all.
func (d *document) line(offset int) int {
	if offset < d.offset {
		d.offset, d.newlines = 0, 0
	}
	d.newlines += strings.Count(d.src[d.offset:offset], "\n")
	d.offset = offset
	return d.newlines + 1
}

// stringsOf returns the strings in an array.
func stringsOf(array gjson.Result) (all []string) {
	if array.IsArray() {
		for _, item := range array.ForEach {
			if item.Type == gjson.String {
				all = append(all, item.Str)
			}
		}
	}
	return all
}

// members iterates over an object, and over nothing else.
func members(object gjson.Result) func(func(key, value gjson.Result) bool) {
	if !object.IsObject() {
		return gjson.Result{}.ForEach
	}
	return object.ForEach
}

// field returns the value at path. Of two equal keys it takes the last, as Claude Code does.
func field(value gjson.Result, path ...string) gjson.Result {
	for _, name := range path {
		var found gjson.Result
		for key, member := range members(value) {
			if key.Str == name {
				found = member
			}
		}
		value = found
	}
	return value
}
