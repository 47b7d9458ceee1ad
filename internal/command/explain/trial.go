// Package explain puts calls to the policy without their happening, for
// "hookpin explain" and "hookpin test". It decides with the hook's own
// evaluator and facts. It starts no server, so it takes each pinned tool to be
// served as pinned, and it touches neither the log nor a session.
package explain

import (
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/gather"
	"hookpin/internal/pin"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// A Bench holds a project's policy and what is known of its servers.
type Bench struct {
	machine *machine.Machine
	layers  policy.Layers
	servers []server
}

// A server is configured, pinned or both.
type server struct {
	policy.Server
	launch policy.Launch
	pin    *pin.Pin
}

func (s server) prefix() string { return claude.ToolName(s.Name, "") }

// New reads the servers' configuration and pins.
func New(m *machine.Machine, layers policy.Layers) (*Bench, error) {
	b := &Bench{machine: m, layers: layers}
	for _, s := range claude.Load(m).Servers {
		if launch, _ := s.Expand(m); !s.Disabled {
			b.servers = append(b.servers, server{Server: policy.Server{Name: s.Name, Source: s.Source}, launch: policy.Launch{Command: launch.Words(), URL: launch.URL}})
		}
	}
	for _, slot := range pin.Slots(m, claude.Project) {
		if !slices.ContainsFunc(b.servers, func(s server) bool { return s.Name == slot.Server }) {
			b.servers = append(b.servers, server{Server: policy.Server{Name: slot.Server, Source: claude.Project}})
		}
	}
	for i := range b.servers {
		s := &b.servers[i]
		var err error
		if s.pin, err = pin.SlotOf(m, s.Name, s.Source).Load(); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// Decide answers the last of calls, in a new session in which the others came first.
func (b *Bench) Decide(calls ...policy.Call) (d policy.Decision) {
	history := sessions.NewMemory()
	for _, call := range calls {
		facts := gather.Facts(b.machine)
		facts.History = history
		if !filepath.IsAbs(call.Cwd) {
			call.Cwd = filepath.Join(b.machine.Root, call.Cwd)
		}
		if call.IsMCP() {
			call.Server, facts.Pin = b.pinOf(call.Tool)
		}
		d = b.layersFor(facts.Pin.Launch).Decide(call, facts)
		history.Record(d)
	}
	return d
}

// layersFor leaves out the allow lists of [servers] for a server that is not
// configured here, as most are not where an organisation's policy is written.
func (b *Bench) layersFor(launch policy.Launch) policy.Layers {
	layers := slices.Clone(b.layers)
	for i, l := range layers {
		if launch.Command == nil && launch.URL == "" && l.Policy.Servers != nil {
			p, servers := *l.Policy, *l.Policy.Servers
			servers.Allow, p.Servers, layers[i].Policy = nil, &servers, &p
		}
	}
	return layers
}

// pinOf finds the server of an MCP tool, which the hook is told by Claude Code.
func (b *Bench) pinOf(tool string) (policy.Server, policy.PinFacts) {
	name, _, _ := strings.Cut(strings.TrimPrefix(tool, "mcp__"), "__")
	owner := policy.Server{Name: name, Source: claude.Project}
	facts := policy.PinFacts{Status: policy.PinUnpinned}
	for _, s := range b.servers {
		facts.Others = append(facts.Others, s.Name)
		if !strings.HasPrefix(tool, s.prefix()) || facts.Status == policy.PinOK {
			continue
		}
		owner, facts.Launch = s.Server, s.launch
		switch {
		case s.pin == nil:
		case slices.ContainsFunc(s.pin.Of(pin.KindTool), func(it pin.Item) bool { return claude.ToolName(s.Name, it.Name) == tool }):
			facts.Status, facts.Detail = policy.PinOK, ""
		default:
			facts.Status, facts.Detail = policy.PinChanged, "its pin has no such tool"
		}
	}
	return owner, facts
}
