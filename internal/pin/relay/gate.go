package relay

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// A gate holds what a connection has served against the pin and the policy as they are now.
type gate struct {
	machine *machine.Machine
	server  claude.Server
	session []string // the names of all its servers
	slot    pin.Slot
	places  *pin.Places
	launch  pin.Item

	stamp     string // of the files that the next fields come from
	layers    policy.Layers
	policyErr error
	denial    string // why [servers] denies the launch
	pinned    *pin.Pin
	pinErr    error

	opened       bool // the server has given its instructions, or none
	instructions pin.Item
	served       map[pin.Kind]catalogue // the last whole listing, and all seen since
	failure      error                  // why the server cannot be reached or read
}

// A catalogue holds tools or prompts by name. Those that cannot be read have the name "".
type catalogue map[string][]pin.Item

func newGate(m *machine.Machine, server claude.Server, config claude.Config) *gate {
	g := &gate{
		machine: m, server: server, session: standing.Names(config.Servers),
		slot: pin.SlotOf(m, server.Name, server.Source), places: pin.PlacesOf(m, m.Env), launch: pin.Launch(m, server.Launch),
		served: map[pin.Kind]catalogue{},
	}
	g.reload()
	return g
}

// stale reports whether the pin or a policy has changed since the last reload.
func (g *gate) stale() bool { return g.stamp != g.currentStamp() }

func (g *gate) currentStamp() string {
	stamp := []byte(g.slot.Stamp())
	for _, dir := range []string{g.machine.OrgDir, g.machine.ConfigDir, g.machine.ProjectDir} {
		if info, err := os.Stat(filepath.Join(dir, machine.PolicyName)); err == nil {
			stamp = fmt.Appendln(stamp, dir, info.Size(), info.ModTime().UnixNano())
		}
	}
	return string(stamp)
}

func (g *gate) reload() {
	g.stamp = g.currentStamp() // first, so that a write during the reads is noticed later
	g.pinned, g.pinErr = g.slot.Load()
	// A broken policy leaves the last good one in force, or else the defaults, which withhold.
	layers, err := policyfile.Layers(g.machine)
	if g.policyErr = err; err == nil {
		g.layers = layers
	}
	// The layers that can be read still deny a launch, or a project could lift their denial by breaking its own.
	g.denial = standing.Objection(slices.Concat(g.layers, layers), standing.Launch(g.machine, g.server), g.session)
}

// status says what a difference from the pin amounts to.
func (g *gate) status() standing.Status {
	switch {
	case g.denial != "":
		return standing.Denied
	case g.pinErr != nil:
		return standing.Unverified
	case g.pinned == nil:
		return standing.Unpinned
	}
	return standing.Changed
}

// effect is the policy's answer to a difference from the pin.
func (g *gate) effect() policy.Effect {
	server := standing.Subject(g.machine, policy.Server{Name: g.server.Name, Source: g.server.Source})
	effect := func(status policy.PinStatus) policy.Effect { return g.layers.PinEffect(server, status) }
	switch g.status() {
	case standing.Denied:
		return policy.Deny
	case standing.Unpinned:
		return effect(policy.PinUnpinned)
	case standing.Unverified:
		// Patience with servers that cannot be listed must not let a damaged pin stand for any text.
		return max(effect(policy.PinUnverified), effect(policy.PinChanged))
	default:
		return effect(policy.PinChanged)
	}
}

// strict reports whether what differs is withheld. The relay cannot ask: on "ask" the hook does, at the call.
func (g *gate) strict() bool { return g.effect() == policy.Deny }

// serverDrift returns the differences that put every tool in doubt.
func (g *gate) serverDrift() (drift pin.Drift) {
	if change, differs := g.pinned.Judge(g.launch); differs {
		drift = append(drift, change)
	}
	if g.instructions.Hash != "" {
		if change, differs := g.pinned.Judge(g.instructions); differs {
			drift = append(drift, change)
		}
	} else if pinned, ok := g.pinned.Find(pin.KindInstructions, ""); ok && g.opened {
		drift = append(drift, pin.Change{How: pin.Removed, Pinned: pinned})
	}
	return drift
}

// closed reports whether all of the server is withheld.
func (g *gate) closed() bool { return g.denial != "" || len(g.serverDrift()) > 0 && g.strict() }

// mayStart reports whether the launch may run. One with no pin may: the client
// would have started it, and what it serves is what the person must review.
func (g *gate) mayStart() bool {
	_, differs := g.pinned.Judge(g.launch)
	return g.denial == "" && (g.pinned == nil || !differs || !g.strict())
}

func (g *gate) open(opening mcp.Opening) {
	g.opened, g.instructions = true, pin.Item{}
	if opening.Instructions != "" {
		g.instructions = pin.Instructions(opening.Instructions, g.places)
	}
}

// admit adds a page to listing, and returns the definitions on it that the client may see.
func (g *gate) admit(kind pin.Kind, listing catalogue, page []json.RawMessage) (shown []json.RawMessage) {
	if g.served[kind] == nil {
		g.served[kind] = catalogue{}
	}
	items := make([]pin.Item, len(page))
	for i, definition := range page {
		items[i], _ = pin.Definition(kind, definition, g.places) // the zero Item matches no pin
		items[i].Kind = kind
		name := items[i].Name
		listing[name] = append(listing[name], items[i])
		g.served[kind][name] = listing[name]
	}
	closed, strict := g.closed(), g.strict()
	for i, item := range items {
		if _, differs := g.judge(listing[item.Name]); !closed && (!differs || !strict) {
			shown = append(shown, page[i])
		}
	}
	return shown
}

// judge compares what was served under one name with the pin.
func (g *gate) judge(namesakes []pin.Item) (pin.Change, bool) {
	change, differs := g.pinned.Judge(namesakes[len(namesakes)-1])
	if len(namesakes) > 1 {
		change.How, differs = pin.Duplicated, true
	}
	return change, differs
}

// withholds reports whether a call to the named tool or prompt is refused.
func (g *gate) withholds(kind pin.Kind, name string) bool {
	differs := false
	if namesakes := g.served[kind][name]; namesakes != nil {
		_, differs = g.judge(namesakes)
	} else if _, pinned := g.pinned.Find(kind, name); !pinned {
		// A server may answer to a name that it never lists.
		differs = g.pinned == nil || !g.pinned.Script || kind == pin.KindTool
	}
	return differs && g.strict() || g.closed()
}

// drift returns all that has been served and is not as it was pinned.
func (g *gate) drift() pin.Drift {
	drift := g.serverDrift()
	for _, kind := range listed {
		for _, name := range slices.Sorted(maps.Keys(g.served[kind])) {
			if change, differs := g.judge(g.served[kind][name]); differs {
				drift = append(drift, change)
			}
		}
	}
	return drift
}

// view is equal for two states of the gate in which the client may see the same tools or prompts.
func (g *gate) view(kind pin.Kind) string {
	var shown []string
	for name := range g.served[kind] {
		if !g.withholds(kind, name) {
			shown = append(shown, name)
		}
	}
	slices.Sort(shown)
	return strings.Join(shown, "\n")
}

// asServed returns what the connection has served, for the pin history.
func (g *gate) asServed() *pin.Pin {
	p := &pin.Pin{Server: g.server.Name, Items: []pin.Item{g.launch}}
	if g.instructions.Hash != "" {
		p.Items = append(p.Items, g.instructions)
	}
	for _, catalogue := range g.served {
		for name, namesakes := range catalogue {
			if name != "" {
				p.Items = append(p.Items, namesakes...)
			}
		}
	}
	p.Sort()
	return p
}

// why says in hookpin's own words what is wrong with the server as a whole, if anything.
func (g *gate) why() string {
	switch drift := g.serverDrift(); {
	case g.denial != "":
		return g.denial
	case g.pinErr != nil:
		return "its pin cannot be read"
	case g.pinned == nil:
		return "it has no pin"
	default:
		return drift.String()
	}
}
