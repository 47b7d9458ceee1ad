package scan

import (
	"slices"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
)

// A source is a file that definitions were read from.
type source struct {
	file     string
	newlines []int // their offsets
}

func newSource(file, src string) *source {
	s := &source{file: file}
	for i := range len(src) {
		if src[i] == '\n' {
			s.newlines = append(s.newlines, i)
		}
	}
	return s
}

// position returns the file and line of a value. A nil source has neither.
func (s *source) position(value gjson.Result) (file string, line int) {
	if s == nil {
		return "", 0
	}
	before, _ := slices.BinarySearch(s.newlines, value.Index)
	return s.file, before + 1
}

// wrapperKeys are those under which a saved result may lie, as in a JSON-RPC response.
var wrapperKeys = []string{"result", "initialize"}

// gather adds the definitions in a saved result, and reports whether there was anything of the kind.
// inList says that value is an item of an array, where a name is enough to make it a tool.
func (s *server) gather(value gjson.Result, inList bool) (found bool) {
	isListedTool := inList && value.Get("name").Exists()
	if isListedTool || value.Get("inputSchema").IsObject() {
		s.tools = append(s.tools, value)
		return true
	}
	for key, member := range value.ForEach {
		mayWrap := value.IsArray() || slices.Contains(wrapperKeys, key.Str)
		switch {
		case key.Str == "tools" && member.IsArray():
			s.tools = slices.AppendSeq(s.tools, member.Values())
			found = true
		case key.Str == "prompts" && member.IsArray():
			s.prompts = slices.AppendSeq(s.prompts, member.Values())
			found = true
		case key.Str == "instructions" && member.Type == gjson.String:
			s.instructions = append(s.instructions, member)
			found = true
		case mayWrap && member.IsObject():
			foundInside := s.gather(member, value.IsArray())
			found = found || foundInside
		}
	}
	return found
}

// gatherPin adds the definitions in a pin file.
func (s *server) gatherPin(file gjson.Result) {
	s.instructions = []gjson.Result{file.Get("instructions").Get("definition")}
	for entry := range file.Get("tools").Values() {
		s.tools = append(s.tools, entry.Get("definition"))
	}
	for entry := range file.Get("prompts").Values() {
		s.prompts = append(s.prompts, entry.Get("definition"))
	}
}

// pinnedEntry returns the entry that a pin file was made from, as far as its launch tells.
func (s *server) pinnedEntry(file gjson.Result) claude.Server {
	launch := file.Get("launch").Get("definition")
	entry := claude.Server{Name: s.name, Launch: claude.Launch{URL: launch.Get("url").Str}}
	entry.File, entry.Line = s.source.position(launch)
	for i, word := range launch.Get("command").Array() {
		if i == 0 {
			entry.Launch.Command = word.Str
		} else {
			entry.Launch.Args = append(entry.Launch.Args, word.Str)
		}
	}
	return entry
}
