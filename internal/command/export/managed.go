package export

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

// Managed are settings for Claude Code's managed-settings.json.
type Managed struct {
	// Allowed is nil for no list. An empty list allows no server.
	Allowed     []serverRule              `json:"allowedMcpServers,omitzero"`
	Denied      []serverRule              `json:"deniedMcpServers,omitempty"`
	ManagedOnly bool                      `json:"allowManagedMcpServersOnly,omitempty"`
	Hooks       map[string][]claude.Group `json:"hooks"`
}

// A serverRule has exactly one of its fields.
type serverRule struct {
	Name    string   `json:"serverName,omitempty"`
	URL     string   `json:"serverUrl,omitempty"`
	Command []string `json:"serverCommand,omitempty"`
}

func addRule(rules []serverRule, r serverRule) []serverRule {
	same := func(old serverRule) bool {
		return old.Name == r.Name && old.URL == r.URL && slices.Equal(old.Command, r.Command)
	}
	if slices.ContainsFunc(rules, same) {
		return rules
	}
	return append(rules, r)
}

type managedExporter struct {
	Managed
	Notes
	machine *machine.Machine
	layers  policy.Layers
	// incomplete is set once Allowed lacks something that the policy allows.
	incomplete bool
}

// ToManaged returns the lists of MCP servers, and hooks that run the binary at the path given.
func ToManaged(m *machine.Machine, layers policy.Layers, configured []claude.Server, binary string) (Managed, Notes) {
	x := &managedExporter{machine: m, layers: layers}
	x.Hooks = claude.Hooks(binary, []string{"hook"})
	for _, layer := range layers {
		switch p := layer.Policy; {
		case p.Servers != nil && p.Audit:
			x.add("servers", "", inAudit)
		case p.Servers != nil:
			x.lists(p.Servers)
		}
	}
	byPins := x.Allowed == nil && x.onlyPinnedRun()
	if x.Allowed != nil || byPins {
		for _, s := range configured {
			x.configured(s, byPins)
		}
	}
	switch {
	case x.incomplete:
		x.Allowed = nil
	case x.Allowed == nil:
		x.add("servers", "", "there is no allowedMcpServers, since the policy has no [servers] allow list "+
			"and is not limited to this project's pinned servers")
	case byPins:
		x.add("servers", "", "allowedMcpServers holds the servers pinned here, "+
			"and would bind every project on the machine; a [servers] allow list can name more")
	}
	x.ManagedOnly = x.Allowed != nil
	return x.Managed, x.Notes
}

func (x *managedExporter) lists(s *policy.Servers) {
	for _, e := range s.Deny {
		rules, exact := rulesFor(e.Launch)
		if !exact {
			x.add("servers", "deny "+describe(e.Launch), noSpelling)
			continue
		}
		for _, r := range rules {
			x.Denied = addRule(x.Denied, r)
		}
	}
	if s.Apart != nil {
		x.add("servers", "", "only the hook keeps servers apart")
	}
	if s.Allow != nil && x.Allowed != nil {
		x.add("servers", "", "only the topmost allow list is exported; the hook enforces the others")
	} else if s.Allow != nil {
		x.Allowed = []serverRule{}
		for _, e := range s.Allow {
			x.allow(e.Launch)
		}
	}
}

const dropsList = "allowedMcpServers is left out whole, since it would refuse servers that the policy allows: "

func (x *managedExporter) allow(l policy.Launch) {
	rules, _ := rulesFor(l)
	if rules == nil {
		x.incomplete = true
		x.add("servers", describe(l), dropsList+"Claude Code knows no wildcard in a command, and only * in a URL")
	}
	for _, r := range rules {
		x.Allowed = addRule(x.Allowed, r)
	}
}

func describe(l policy.Launch) string { return l.Name + l.URL + strings.Join(l.Command, " ") }

// rulesFor returns rules that match at least the servers that an entry of
// [servers] does, if there are any, and whether they match no others.
func rulesFor(l policy.Launch) (rules []serverRule, exact bool) {
	switch {
	case l.Name != "":
		for _, name := range alternatives(l.Name) {
			rules = append(rules, serverRule{Name: name})
		}
		return rules, !slices.ContainsFunc(rules, func(r serverRule) bool { return !isPlain(r.Name) })
	case l.URL == "":
		isPattern := func(word string) bool { return strings.ContainsAny(word, "*?[") || len(alternatives(word)) > 1 }
		if slices.ContainsFunc(l.Command, isPattern) {
			return nil, false
		}
		// The client would expand a variable, which the policy takes as it stands.
		return []serverRule{{Command: l.Command}}, !strings.Contains(describe(l), "${")
	}
	exact = true
	for _, a := range addressesOf(l.URL) {
		if !onlyStars(strings.Trim(a.host, "[]") + a.path) {
			return nil, false
		}
		exact = exact && isPlain(a.path) // The client's "*" runs across slashes.
		for _, pattern := range a.serverURLs() {
			rules = append(rules, serverRule{URL: pattern})
		}
	}
	return rules, exact
}

// onlyPinnedRun reports whether the policy denies every server that has no pin.
func (x *managedExporter) onlyPinnedRun() bool {
	anyServer := policy.Server{Source: claude.Project}
	unpinned := x.layers.DecideServer(anyServer, policy.PinFacts{Status: policy.PinUnpinned})
	skipsAny := func(l policy.Layer) bool { return l.Policy.Pins != nil && len(l.Policy.Pins.Skip) > 0 }
	return unpinned.Pins == policy.Deny && !slices.ContainsFunc(x.layers, skipsAny)
}

// configured allows a server that the policy accepts in the forms in which it
// is launched. The client compares the relay's command, not the server's.
func (x *managedExporter) configured(s claude.Server, byPin bool) {
	launch := standing.Launch(x.machine, s)
	denial := x.layers.DecideServer(standing.Identity(s), policy.PinFacts{Launch: launch}).Denial
	if s.Problem != nil || denial != "" {
		return
	}
	if byPin && !x.isPinned(s) {
		return
	}
	if launch.URL == "" && holdsSecret(s.Launch) {
		if byPin || s.Relayed { // then the list would need this very command
			x.incomplete = true
			x.add("servers", s.Name, dropsList+"a command holds a secret; move that to the entry's env")
		}
		return
	}
	if byPin {
		x.Allowed = addRule(x.Allowed, ownRule(s, launch))
	}
	x.Allowed = addRule(x.Allowed, serverRule{Command: s.RelayWords(claude.ViaPath())})
	if s.Relayed {
		words := []string{gjson.Get(s.Entry(), "command").Str}
		for _, arg := range gjson.Get(s.Entry(), "args").Array() {
			words = append(words, arg.Str)
		}
		x.Allowed = addRule(x.Allowed, serverRule{Command: words})
	}
	if viaLauncher := len(s.Via()) > 1; viaLauncher {
		x.add("servers", s.Name, "this is relayed through the project's launcher, "+
			"so any repository can run its own launcher under that entry")
	}
}

// holdsSecret keeps a token out of a file that every user of the machine can read.
func holdsSecret(l claude.Launch) bool {
	return pin.Masked(l) != cmp.Or(l.URL, show.ShellWords(l.Words()...))
}

// ownRule widens a URL to its host if the rest of it differs from one person to the next.
func ownRule(s claude.Server, expanded policy.Launch) serverRule {
	if expanded.URL == "" {
		return serverRule{Command: s.Launch.Words()}
	}
	isPersonal := expanded.URL != s.Launch.URL || holdsSecret(s.Launch)
	if u, err := url.Parse(expanded.URL); err == nil && isPersonal {
		return serverRule{URL: u.Scheme + "://" + u.Host + "/*"}
	}
	return serverRule{URL: s.Launch.URL}
}

func (x *managedExporter) isPinned(s claude.Server) bool {
	p, err := pin.SlotOf(x.machine, s.Name, s.Source).Load()
	_, differs := p.Judge(pin.Launch(x.machine, s.Launch))
	if err != nil || p == nil || differs {
		x.add("servers", s.Name, "not in allowedMcpServers, since it has no pin for this launch")
		return false
	}
	return true
}
