// Package explain puts calls to the policy without their happening, for
// "hookpin explain" and "hookpin test". It decides with the hook's own
// evaluator and facts. It starts no server, so it takes each pinned tool to be
// served as pinned, and it touches neither the log nor a session.
package explain

import (
	"context"
	"path/filepath"

	"hookpin/internal/gather"
	"hookpin/internal/pin/standing"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// A Project is a policy in its place on this machine.
type Project struct {
	machine *machine.Machine
	layers  policy.Layers
}

// NewProject returns the project that m describes, under layers.
func NewProject(m *machine.Machine, layers policy.Layers) *Project {
	return &Project{machine: m, layers: layers}
}

// Decide answers the last of calls, in a new session in which the others came first.
func (p *Project) Decide(calls ...policy.Call) (decision policy.Decision) {
	servers := &standing.Tracker{Machine: p.machine, Layers: p.layers, AsPinned: true}
	history := sessions.NewMemory()
	for _, call := range calls {
		if !filepath.IsAbs(call.Cwd) {
			call.Cwd = filepath.Join(p.machine.Root, call.Cwd)
		}
		cases := gather.Cases(context.Background(), servers, call)
		_, decision = gather.Strictest(p.layers, cases, history)
		history.Record(decision)
	}
	return decision
}
