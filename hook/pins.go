package hook

import (
	"cmp"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

func (e *event) keeper() *standing.Keeper {
	return &standing.Keeper{
		Machine: e.machine, Layers: e.layers, Session: e.session, Wait: e.mayWait,
		Bypass: e.text("permission_mode") == "bypassPermissions",
		Log:    func(entry audit.Entry) { e.log(entry, true) },
	}
}

// pinFacts returns how a call's server stands against its pin, and completes
// e.call.Server. For a call that goes to no server it returns the zero value.
func (e *event) pinFacts() policy.PinFacts {
	var tool string // stays empty for a server's resources
	switch e.call.Tool {
	case "ListMcpResourcesTool", "ReadMcpResourceTool", "ReadMcpResourceDirTool":
	case "ToolSearch": // the model is looking for tools, some of which may have been withheld
		e.tellOfRelays(e.keeper())
		return policy.PinFacts{}
	default:
		if tool = e.call.Tool; !e.call.IsMCP() {
			return policy.PinFacts{}
		}
	}
	k := e.keeper()
	servers := []policy.Server{e.call.Server}
	if e.call.Server.Name == "" || e.call.Server.Source == "" {
		servers = e.candidates(k, tool)
	}
	// Of several servers that the call may reach, the one that stands worst counts.
	var facts policy.PinFacts
	worst := policy.Effect(0)
	for _, server := range servers {
		next := e.standing(k, server, tool)
		server = standing.Subject(e.machine, server)
		effect := e.layers.PinEffect(server, next.Status)
		if e.layers.HasServers() && standing.Objection(e.layers, next.Launch, next.Others) != "" {
			effect = policy.Deny
		}
		if effect > worst || effect == worst && facts.Status == policy.PinOK {
			worst, facts, e.call.Server = effect, next, server
		}
	}
	return facts
}

// standing returns the facts for a call to one server.
func (e *event) standing(k *standing.Keeper, server policy.Server, tool string) policy.PinFacts {
	var facts policy.PinFacts
	record, err := k.Relay(server)
	switch {
	case err != nil:
		facts.Status, facts.Detail = policy.PinUnverified, "its relay's record cannot be read"
		e.notify(err.Error())
	case record != nil:
		facts.Status, facts.Detail = relayedStatus(record, server.Name, tool)
		e.tellOfRelay(k, server.Name, record)
	case e.layers.PinSkips(standing.Subject(e.machine, server)):
		facts.Status = policy.PinUnverified // and the policy does not mind
	default:
		v := k.Current(server)
		facts.Status, facts.Detail = v.Of(tool)
		if v.Hint != "" && e.pinEffect(v) != policy.Allow {
			e.notify(e.describe([]standing.Verdict{v})) // this next step is not the one that the model is told
		}
	}
	if e.layers.HasServers() {
		facts.Launch, facts.Others = k.Launch(server)
	}
	return facts
}

// candidates returns the servers that a call may go to when the client does not say.
func (e *event) candidates(k *standing.Keeper, tool string) []policy.Server {
	var known []policy.Server
	for _, s := range k.Config().Servers {
		if !s.Disabled && s.Problem == nil && (s.Starts || k.Bypass || tool != "") {
			known = append(known, policy.Server{Name: s.Name, Source: s.Source})
		}
	}
	if tool == "" {
		name := e.fields["tool_input"].Get("server").Str
		if name == "" {
			return known // a listing of resources that names no server asks them all
		}
		s, _ := k.Config().Find(name)
		return []policy.Server{{Name: name, Source: s.Source}}
	}
	for _, slot := range pin.Slots(e.machine, claude.Project) {
		if !slices.ContainsFunc(known, func(s policy.Server) bool { return s.Name == slot.Server }) {
			known = append(known, policy.Server{Name: slot.Server, Source: claude.Project})
		}
	}
	known = slices.DeleteFunc(known, func(s policy.Server) bool {
		return !strings.HasPrefix(tool, claude.ToolName(s.Name, "")) || e.call.Server.Name != "" && s.Name != e.call.Server.Name
	})
	if len(known) > 1 {
		// The tool b__t of x and the tool t of x__b are spelled alike. A server
		// that is just as it was pinned, and has no such tool, is not the one.
		if rest := slices.DeleteFunc(slices.Clone(known), func(s policy.Server) bool {
			v := k.Current(s)
			return v.Status == policy.PinOK && !v.Offers(tool)
		}); len(rest) > 0 {
			return rest
		}
	}
	if len(known) == 0 {
		guess, _, _ := strings.Cut(strings.TrimPrefix(tool, "mcp__"), "__")
		return []policy.Server{{Name: cmp.Or(e.call.Server.Name, guess)}}
	}
	return known
}
