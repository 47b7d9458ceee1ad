package doctor

import (
	"os/exec"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/load"
	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/text"
	"hookpin/policy"
)

func (e *exam) checkPolicy(userLayer bool) {
	h := *e.host
	h.UserLayer = userLayer
	layers, err := load.Layers(&h)
	if err != nil {
		e.addError(Fail, "policy", `repair it; "hookpin test" checks it`, err)
		return
	}
	if len(layers) == 0 {
		e.add(Warn, "policy", initFor(claude.Project), "there is no policy, so the built-in rules hold and every MCP tool is denied")
	}
	for _, l := range layers {
		if l.Policy.Audit {
			e.add(Warn, "policy", `take out mode = "audit"`, "the %s policy only logs", l.Scope)
		} else {
			e.add(OK, "policy", "", "the %s policy is valid: %s", l.Scope, l.Policy.File)
		}
	}
	// A rule that another layer still enforces is not off.
	on := map[string]bool{}
	for _, r := range layers.Rules() {
		on[r.ID] = on[r.ID] || !r.Disabled()
	}
	for _, r := range layers.Rules() {
		if r.Builtin && !on[r.ID] {
			e.add(Warn, "built-in", "replace enabled = false with the exceptions that you need", "the built-in rule %s is turned off", r.ID)
		}
	}
	e.checkPermissions(layers)
	e.checkServers(layers)
}

func (e *exam) checkPermissions(layers policy.Layers) {
	allowlist := slices.ContainsFunc(layers, func(l policy.Layer) bool {
		return l.Policy.Tools != nil && len(l.Policy.Tools.Allow)+len(l.Policy.Tools.Approve) > 0
	}) || slices.ContainsFunc(e.config.Settings.Strings("permissions", "allow"), func(rule string) bool { return strings.HasPrefix(rule, "mcp__") })
	for _, file := range e.config.Settings.Files {
		for _, rule := range file.Get("permissions", "deny").Array() {
			if allowlist && rule.Str == "mcp__*" {
				e.add(Warn, "permissions", "take it out: [tools] in the policy is the allowlist",
					`permissions.deny in %s has "mcp__*", which removes the allowed tools too`, e.host.Short(file.Path))
			}
		}
	}
}

func (e *exam) checkServers(layers policy.Layers) {
	for _, problem := range e.config.Problems {
		problem.File = e.host.Short(problem.File)
		e.addError(Warn, "configuration", "", problem)
	}
	for _, s := range e.config.Servers {
		if s.Disabled || s.Problem != nil {
			continue
		}
		e.checkServer(layers, s)
		if _, unset := s.Expand(e.host); unset != nil {
			e.add(Warn, "configuration", "set it, or give a default as in ${NAME:-value}", "server %s uses %s, which is not set", s.Name, strings.Join(unset, ", "))
		}
	}
}

func (e *exam) checkServer(layers policy.Layers, s claude.Server) {
	server, slot := policy.Server{Name: s.Name, Source: s.Source}, pin.SlotOf(e.host, s.Name, s.Source)
	wrap := text.ShellWords("hookpin", "wrap", s.Name)
	if s.Relayed {
		if _, err := exec.LookPath(s.Via()[0]); err != nil {
			e.add(Warn, "relay", "install it, or run: "+wrap, "server %s cannot start: there is no %s to relay it", s.Name, s.Via()[0])
		}
		if file := e.config.Settings.RefusesRelay(e.host, s, s.Via()); file != "" {
			e.add(Warn, "relay", text.ShellWords("hookpin", "unwrap", s.Name), "server %s cannot start: %s refuses its wrapped command", s.Name, e.host.Short(file))
		}
	}
	switch pinned, err := slot.Load(); {
	case err != nil:
		e.addError(Warn, "pin", slot.Command("pin"), err)
	case layers.PinSkips(server):
		e.add(Warn, "pin", "tighten [pins], and run: "+slot.Command("pin"), "server %s is not checked against a pin", s.Name)
	case pinned == nil:
		e.add(Warn, "pin", slot.Command("pin"), "server %s is not pinned", s.Name)
	case layers.PinEffect(server, policy.PinChanged) == policy.Allow:
		e.add(Warn, "pin", "tighten [pins]", "server %s may change without being stopped", s.Name)
	case s.Relayed:
		e.add(OK, "pin", "", "server %s is pinned and relayed", s.Name)
	case s.Source == claude.Plugin || s.Source == claude.Managed:
		e.add(OK, "pin", "", "server %s is pinned; a %s server cannot be relayed", s.Name, s.Source)
	default:
		if s.Launch.Transport != mcp.Stdio {
			wrap += `, and "hookpin login" if it needs one`
		}
		e.add(Warn, "relay", wrap, "server %s is pinned but not relayed, so a change in mid-session reaches the model", s.Name)
	}
}
