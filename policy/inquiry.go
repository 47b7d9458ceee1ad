package policy

import (
	"cmp"
	"sync"

	"github.com/tidwall/gjson"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/fspath"
	"hookpin/internal/parse/secret"
)

// An inquiry is one call as it is put to the rules. They only read it.
type inquiry struct {
	call  Call
	input gjson.Result // the call's arguments
	facts Facts
	rules []activeRule // of all layers

	space     *fspath.Space
	footprint *footprint.Footprint

	// These are read when a rule first needs them.
	liveSecrets  func() *secret.Live
	addedFolders func() []string
	searchPath   func() []string
}

// newInquiry takes facts that have passed Check.
func newInquiry(call Call, input gjson.Result, facts Facts, rules []activeRule) *inquiry {
	call.Cwd = cmp.Or(call.Cwd, facts.Places.Project)
	space := facts.space()
	machine := footprint.Machine{
		Space: space,
		Env:   facts.Env,
		Start: facts.Places.Start,
		Temp:  facts.Places.Temp[0],
		Tool:  sync.OnceValue(facts.toolFacts),
	}
	parsed := footprint.Call{Tool: call.Tool, Input: input, Cwd: call.Cwd, Removes: call.Removes}
	q := &inquiry{
		call:      call,
		input:     input,
		facts:     facts,
		rules:     rules,
		space:     space,
		footprint: footprint.Of(parsed, machine),
	}
	q.liveSecrets = sync.OnceValue(func() *secret.Live { return findLiveSecrets(facts, space, call.Cwd) })
	q.addedFolders = sync.OnceValue(q.findAddedFolders)
	q.searchPath = sync.OnceValue(q.findSearchPath)
	return q
}

func (f Facts) toolFacts() footprint.ToolFacts {
	if f.Tool == nil {
		return footprint.ToolFacts{}
	}
	return footprint.ToolFacts(f.Tool())
}
