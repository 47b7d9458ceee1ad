package relay

import (
	"encoding/json"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// A gate compares what a connection has served with the pin, and says what the
// policy withholds. It follows the pin and the policy as they are edited.
type gate struct {
	// These are fixed.
	machine *machine.Machine
	server  claude.Server
	others  []string // the names of all the session's servers
	slot    pin.Slot
	places  *pin.Places
	launch  pin.Item

	// These are set by reload.
	stamp     string        // of the pin and the policy files
	layers    policy.Layers // the last ones that were not broken
	lastRead  policy.Layers // broken or not
	policyErr error
	pinned    *pin.Pin
	pinErr    error
	// ifDifferent is the answer that anything would get which differs from the pin. It is
	// asked for beforehand, whether or not something differs. Its Denial is of the real launch.
	ifDifferent policy.ServerDecision

	// These are what the server has served.
	opened       bool                            // it has given its instructions, or none
	instructions pin.Item                        // zero if there are none
	served       map[pin.Kind]standing.Catalogue // the last whole listing, and all seen since
	wholeDrift   pin.Drift                       // of the launch and the instructions, which puts every tool in doubt
}

func newGate(m *machine.Machine, server claude.Server, config claude.Config) *gate {
	g := &gate{
		machine: m,
		server:  server,
		others:  standing.Names(config.Servers),
		slot:    pin.SlotOf(m, server.Name, server.Source),
		places:  pin.PlacesOf(m, m.Env),
		launch:  pin.Launch(m, server.Launch),
		served:  map[pin.Kind]standing.Catalogue{},
	}
	g.slot.KeepPrivate()
	g.reload()
	return g
}

// stale reports whether the pin or a policy has changed since the last reload.
func (g *gate) stale() bool { return g.stamp != g.currentStamp() }

func (g *gate) currentStamp() string {
	return g.slot.Stamp() + policyfile.Stamp(g.machine, g.lastRead)
}

// reload reads the pin and the policies, and has the policy decide.
func (g *gate) reload() {
	g.stamp = g.currentStamp() // first, so that a write during the reads is noticed later
	g.pinned, g.pinErr = g.slot.Load()
	g.compareWhole()

	layers, err := policyfile.Layers(g.machine)
	g.lastRead = layers
	g.policyErr = err
	// A broken policy leaves the last good one in force, or else the defaults, which withhold.
	if err == nil {
		g.layers = layers
	}
	subject := standing.Subject(g.machine, standing.Identity(g.server))
	facts := policy.PinFacts{
		Status: g.statusIfDifferent(),
		Launch: standing.Launch(g.machine, g.server),
		Others: g.others,
	}
	g.ifDifferent = g.layers.DecideServer(subject, facts)
	if err != nil && !g.denied() {
		// The layers that can be read still deny a launch, or a project could lift their denial by breaking its own.
		if readable := layers.DecideServer(subject, facts); readable.Denial != "" {
			g.ifDifferent = readable
		}
	}
}

// statusIfDifferent returns the status of whatever differs from the pin. Without a sound pin, everything does.
func (g *gate) statusIfDifferent() policy.PinStatus {
	return standing.StatusByPin(g.pinned, g.pinErr, policy.PinChanged)
}

// facts returns how the server stands as a whole. It is PinOK if only single tools or prompts differ.
func (g *gate) facts() policy.PinFacts {
	facts := policy.PinFacts{Status: g.statusIfDifferent(), Basis: policy.ByRecord, Denial: g.ifDifferent.Denial}
	switch {
	case g.denied():
		facts.Status = policy.PinUnverified // it is not started
		facts.Detail = g.ifDifferent.Denial
	case g.pinErr != nil:
		facts.Detail = "its pin cannot be read"
	case g.pinned == nil:
		facts.Detail = "it has no pin"
	case len(g.wholeDrift) > 0:
		facts.Detail = g.wholeDrift.String()
	default:
		facts.Status = policy.PinOK
	}
	return facts
}

func (g *gate) denied() bool { return g.ifDifferent.Denial != "" }

// strict reports whether what differs is withheld. The relay cannot ask: on "ask" the hook does, at the call.
func (g *gate) strict() bool { return g.ifDifferent.Effect == policy.Deny }

// withholdsAll reports whether the client gets nothing of the server.
func (g *gate) withholdsAll() bool {
	if g.denied() {
		return true
	}
	return g.strict() && len(g.wholeDrift) > 0
}

// withholds reports whether the client may not use the named tool or prompt.
func (g *gate) withholds(kind pin.Kind, name string) bool {
	if g.withholdsAll() {
		return true
	}
	return g.strict() && !g.served[kind].Matches(g.pinned, kind, name)
}

// mayStart reports whether the launch may run.
func (g *gate) mayStart() bool {
	switch {
	case g.denied():
		return false
	case !g.strict():
		return true
	case g.statusIfDifferent() == policy.PinUnpinned:
		return true // the client would have started it, and what it serves is what the person must review
	}
	// No launch matches a broken pin, since there is no telling whether it has changed.
	return len(pin.ComparePart(g.pinned, []pin.Item{g.launch})) == 0
}

// open takes note of the server's instructions.
func (g *gate) open(opening mcp.Opening) {
	g.opened = true
	g.instructions = pin.Item{}
	if opening.Instructions != "" {
		g.instructions = pin.Instructions(opening.Instructions, g.places)
	}
	g.compareWhole()
}

func (g *gate) compareWhole() {
	var complete []pin.Kind
	if g.opened {
		complete = []pin.Kind{pin.KindInstructions} // until then they cannot count as removed
	}
	g.wholeDrift = pin.ComparePart(g.pinned, g.launchAndInstructions(), complete...)
}

func (g *gate) launchAndInstructions() []pin.Item {
	if g.instructions.Hash == "" {
		return []pin.Item{g.launch}
	}
	return []pin.Item{g.launch, g.instructions}
}

// hasListed reports whether the server has served any page of tools, or of prompts.
func (g *gate) hasListed(kind pin.Kind) bool { return g.served[kind].ByName != nil }

// admit adds a page to listing, and returns the definitions on it that the client may see.
func (g *gate) admit(kind pin.Kind, listing map[string][]pin.Item, page []json.RawMessage) (shown []json.RawMessage) {
	if !g.hasListed(kind) {
		g.served[kind] = standing.Catalogue{ByName: map[string][]pin.Item{}}
	}
	names := make([]string, len(page))
	for i, definition := range page {
		item, _ := pin.Definition(kind, definition, g.places) // the zero Item matches no pin
		item.Kind = kind
		names[i] = item.Name
		listing[item.Name] = append(listing[item.Name], item)
		g.served[kind].ByName[item.Name] = listing[item.Name]
	}
	// Only now, so that the first of two definitions with one name is withheld too.
	for i, name := range names {
		if !g.withholds(kind, name) {
			shown = append(shown, page[i])
		}
	}
	return shown
}

// drift returns all that has been served and is not as it was pinned.
// A tool or prompt that is missing shows the model nothing, and does not count.
func (g *gate) drift() pin.Drift {
	var definitions []pin.Item
	for _, served := range g.served {
		for name := range served.ByName {
			definitions = append(definitions, served.Newest(name)...)
		}
	}
	return slices.Concat(g.wholeDrift, pin.ComparePart(g.pinned, definitions).OncePerName())
}

// visible returns, in order, the names of the tools or prompts that the client may see.
func (g *gate) visible(kind pin.Kind) []string {
	var names []string
	for name := range g.served[kind].ByName {
		if !g.withholds(kind, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// asServed returns what the connection has served, for the pin history.
func (g *gate) asServed() *pin.Pin {
	p := &pin.Pin{Server: g.server.Name, Items: g.launchAndInstructions()}
	for _, served := range g.served {
		for name, definitions := range served.ByName {
			if name != "" {
				p.Items = append(p.Items, definitions...)
			}
		}
	}
	p.Sort()
	return p
}
