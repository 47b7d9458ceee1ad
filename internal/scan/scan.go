// Package scan looks for signs of poisoning in the definitions of MCP servers,
// and for weak points in their configuration. It starts and contacts nothing.
//
// It is a first filter, not proof: an author who tries a wording against it can
// find one that passes, and it says nothing about what a server's code does.
// Most of its vocabulary is English.
package scan

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/finding"
	"hookpin/internal/hidden"
	"hookpin/internal/jsonv"
	"hookpin/internal/mcp"
	"hookpin/internal/secret"
	"hookpin/internal/text"
)

// A server is definitions as JSON values, which know their places in the file that they came from.
type server struct {
	name           string
	instructions   gjson.Result
	tools, prompts []gjson.Result
	source         *source // nil if there is no file
}

// Definitions returns the findings in every string and key of what a server shows to the model.
func Definitions(name string, listing mcp.Listing) []finding.Finding {
	instructions := gjson.Result{Type: gjson.String, Str: listing.Instructions}
	return server{name: name, instructions: instructions, tools: parseAll(listing.Tools), prompts: parseAll(listing.Prompts)}.definitions()
}

func parseAll(definitions []json.RawMessage) []gjson.Result {
	values := make([]gjson.Result, len(definitions))
	for i, definition := range definitions {
		var err error
		if values[i], err = jsonv.Parse(string(definition)); err != nil {
			values[i] = gjson.Result{Type: gjson.String, Str: string(definition)} // its words can still be judged
		}
	}
	return values
}

func (s server) definitions() []finding.Finding {
	w := walker{server: s, reader: reader{names: map[string]bool{}}, path: []string{"instructions"}}
	all := slices.Concat(s.tools, s.prompts)
	purposes := make([]purpose, len(all))
	for i, definition := range all {
		var parts []string
		purposes[i], parts = purposeOf(s.name, definition)
		w.purpose.named |= purposes[i].named // the instructions are about all of them
		collectNames(definition, w.names)
		for _, part := range parts {
			w.names[part] = true
		}
	}
	w.walk(s.instructions)
	for i, definition := range all {
		if name := definition.Get("name").Str; i < len(s.tools) {
			w.tool = name
		} else {
			w.tool, w.prompt = "", name
		}
		w.path, w.purpose, w.arguments = nil, purposes[i], map[string]bool{}
		for name := range definition.Get("inputSchema.properties").ForEach {
			w.arguments[name.Str] = true
		}
		w.walk(definition)
	}
	return append(w.found, collisions([]server{s}, true)...)
}

// collectNames gathers keys and identifiers, by which a server's own tools are told from others'.
func collectNames(value gjson.Result, names map[string]bool) {
	switch {
	case value.Type == gjson.String && isIdentifier(value.Str):
		names[value.Str] = true
	case value.Type == gjson.JSON:
		for key, member := range value.ForEach {
			names[key.Str] = true
			collectNames(member, names)
		}
	}
}

// A walker visits the strings of one server.
type walker struct {
	reader
	server       server
	tool, prompt string
	path         []string
	found        []finding.Finding
}

func (w *walker) walk(value gjson.Result) {
	if value.Type == gjson.String {
		w.report(value, w.judge(value.Str, w.inArgument(), 0))
	}
	if value.Type != gjson.JSON {
		return
	}
	for key, member := range value.ForEach {
		if key.Type == gjson.String {
			w.path = append(w.path, key.Str)
			w.key(key, member)
		} else {
			w.path = append(w.path, strconv.Itoa(int(key.Num)))
		}
		w.walk(member)
		w.path = w.path[:len(w.path)-1]
	}
}

func (w *walker) key(key, member gjson.Result) {
	if among(key.Str, " type description properties required items name title ") && len(w.path) < 3 || key.Str == "type" || key.Str == "description" {
		return
	}
	found := w.judge(key.Str, false, 0)
	switch n := len(w.path); {
	case !w.inArgument():
	case w.path[n-2] == "properties" && n <= 5: // deeper ones are fields of an API's records
		found.add(secretParameter, rateParameter(key.Str, member, w.purpose.named|w.purpose.stated), key.Str)
	case key.Str == "name" && w.path[0] == "arguments":
		found.add(secretParameter, rateParameter(member.Str, gjson.Result{}, w.purpose.named|w.purpose.stated), member.Str)
	}
	w.report(key, found)
}

// inArgument reports whether the walk is inside the schema of an argument.
func (w *walker) inArgument() bool {
	return len(w.path) > 2 && (w.path[0] == "inputSchema" || w.path[0] == "input_schema" || w.path[0] == "arguments")
}

func (w *walker) report(at gjson.Result, found hits) {
	for _, h := range found {
		f := explain(h.id, h.severity)
		f.Server, f.Tool, f.Prompt = w.server.name, w.tool, w.prompt
		f.Place, f.Excerpt, f.Text = w.place(), excerpt(h.excerpt), at.Str
		f.File, f.Line = w.server.source.position(at)
		w.found = append(w.found, f)
	}
}

func (w *walker) place() string {
	steps := make([]string, len(w.path))
	for i, step := range w.path {
		steps[i] = text.Clip(step, 60)
	}
	return strings.Join(steps, ".")
}

// excerpt returns the start of s, with hidden text spelled out and tokens masked.
func excerpt(s string) string {
	s = text.Clip(s, 2000)
	return text.Clip(strings.Join(strings.FieldsFunc(hidden.Reveal(secret.Mask(s, secret.Formats(s))), isBlank), " "), 300)
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }
