// Package scan looks for signs of poisoning in the definitions of MCP servers,
// and for weak points in their configuration. It starts and contacts nothing.
//
// It is a first filter, not proof: an author who tries a wording against it can
// find one that passes, and it says nothing about what a server's code does.
// Most of its vocabulary is English.
package scan

import (
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/parse/strictjson"
)

// A server is definitions as JSON values, which know their places in the file that they came from.
type server struct {
	name           string
	instructions   gjson.Result
	tools, prompts []gjson.Result
	source         *source // nil if there is no file
}

// Definitions returns the findings in every string and key of what a server shows to the model.
func Definitions(name string, listing mcp.Listing) []Finding {
	instructions := gjson.Result{Type: gjson.String, Str: listing.Instructions}
	return server{name: name, instructions: instructions, tools: parseAll(listing.Tools), prompts: parseAll(listing.Prompts)}.definitions()
}

func parseAll(definitions []json.RawMessage) []gjson.Result {
	values := make([]gjson.Result, len(definitions))
	for i, definition := range definitions {
		var err error
		if values[i], err = strictjson.Parse(string(definition)); err != nil {
			values[i] = gjson.Result{Type: gjson.String, Str: string(definition)} // its words can still be judged
		}
	}
	return values
}

// survey returns the server's own names and words, each definition's purpose, and that of the instructions, which are about them all.
func (s server) survey(all []gjson.Result) (names map[string]bool, purposes []purpose, whole purpose) {
	names, purposes = map[string]bool{}, make([]purpose, len(all))
	var group sync.WaitGroup
	group.Go(func() {
		for _, definition := range all {
			collectNames(definition, names)
		}
	})
	var stated []string
	for i, definition := range all {
		var parts []string
		purposes[i], parts = purposeOf(s.name, definition)
		whole.named |= purposes[i].named
		stated = append(stated, parts...)
	}
	group.Wait()
	for _, part := range stated {
		names[part] = true
	}
	shared := sharedTopics(purposes)
	for i := range purposes {
		purposes[i].named |= shared
	}
	return names, purposes, whole
}

func (s server) definitions() []Finding {
	all := slices.Concat(s.tools, s.prompts)
	names, purposes, whole := s.survey(all)
	newWalker := func() *walker {
		return &walker{server: s, reader: reader{names: names, purpose: whole}, path: []string{"instructions"}, clean: map[passage]bool{}}
	}
	found := make([][]Finding, 1+len(all))
	found[0] = newWalker().judgeWhole(s.instructions)
	var group sync.WaitGroup
	var taken atomic.Int64
	for range min(runtime.GOMAXPROCS(0), len(all)) {
		group.Go(func() {
			w := newWalker()
			for i := int(taken.Add(1)) - 1; i < len(all); i = int(taken.Add(1)) - 1 {
				found[1+i] = w.definition(all[i], purposes[i], i >= len(s.tools))
			}
		})
	}
	group.Wait()
	return append(slices.Concat(found...), collisions([]server{s}, true)...)
}

// collectNames gathers the keys and values of a definition that are identifiers,
// by which a server's own tools are told from others'. No escape can be in one.
func collectNames(definition gjson.Result, names map[string]bool) {
	for part := range strings.SplitSeq(definition.Raw, `"`) {
		if isIdentifier(part) {
			names[part] = true
		}
	}
}
