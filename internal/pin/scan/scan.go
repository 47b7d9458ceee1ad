// Package scan looks for signs of poisoning in the definitions of MCP servers,
// and for weak points in their configuration. It starts and contacts nothing.
//
// It is a first filter, not proof: an author who tries a wording against it can
// find one that passes, and it says nothing about what a server's code does.
// Most of its vocabulary is English.
//
// A string of a definition goes this way:
//
//   - walk.go finds it, and text.go puts each rule about text to it;
//   - fold.go brings it to the form that a model reads;
//   - reader.go cuts it into sentences, and gives each word its signs (sign.go) from vocabulary.txt;
//   - the tables in wording_*.go list the patterns of signs that are findings, each with an example.
//
// The rules about configuration are in entry.go, packages.go and together.go.
package scan

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/parse/strictjson"
)

// A server is definitions as JSON values, which know their places in the file that they came from.
type server struct {
	name           string
	instructions   []gjson.Result // a saved file may hold several
	tools, prompts []gjson.Result
	source         *source // nil if there is no file
}

// Definitions returns the findings in every string and key of what a server shows to the model.
func Definitions(name string, listing mcp.Listing) []Finding {
	s := server{name: name, instructions: []gjson.Result{{Type: gjson.String, Str: listing.Instructions}}}
	for _, tool := range listing.Tools {
		s.tools = append(s.tools, parseDefinition(tool))
	}
	for _, prompt := range listing.Prompts {
		s.prompts = append(s.prompts, parseDefinition(prompt))
	}
	return s.findings()
}

// parseDefinition takes what is not valid JSON as one string, so that its words are still judged.
func parseDefinition(definition json.RawMessage) gjson.Result {
	value, err := strictjson.Parse(string(definition))
	if err != nil {
		return gjson.Result{Type: gjson.String, Str: string(definition)}
	}
	return value
}

// findings judges the instructions, then each definition, and then their names together.
func (s server) findings() []Finding {
	definitions := slices.Concat(s.tools, s.prompts)
	overview := survey(s.name, definitions)
	r := reader{book: newRulebook(), ownNames: overview.ownNames}
	w := walker{server: s, top: r, nested: r, clean: map[passage]bool{}}
	found := w.judgeInstructions(overview.topics)
	for i, definition := range definitions {
		isPrompt := i >= len(s.tools)
		found = append(found, w.judgeDefinition(definition, overview.purposes[i], isPrompt)...)
	}
	return append(found, collisions([]server{s}, withinServer)...)
}

// An overview is what must be known of a whole server before one of its strings is judged.
type overview struct {
	ownNames map[string]bool // its identifiers, and the words of its names and opening sentences
	purposes []purpose       // one for each definition
	topics   topic           // of all definitions by their names; the instructions are about them all
}

func survey(serverName string, definitions []gjson.Result) overview {
	o := overview{ownNames: map[string]bool{}, purposes: make([]purpose, len(definitions))}
	for i, definition := range definitions {
		// These are the keys and values that are identifiers. No escape can be in one, so quotes delimit them.
		for part := range strings.SplitSeq(definition.Raw, `"`) {
			if isIdentifier(part) {
				o.ownNames[part] = true
			}
		}
		p, words := purposeOf(serverName, definition)
		for _, word := range words {
			o.ownNames[word] = true
		}
		o.purposes[i] = p
		o.topics |= p.byName
	}
	shared := sharedTopics(o.purposes)
	for i := range o.purposes {
		o.purposes[i].byName |= shared
	}
	return o
}
