package doctor

import (
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

func (e *exam) checkPolicy(userLayer bool) {
	m := *e.machine
	m.UserLayer = userLayer
	layers, err := policyfile.Layers(&m)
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

// checkPermissions warns of a rule that denies every MCP tool, where some of them are meant to be allowed.
func (e *exam) checkPermissions(layers policy.Layers) {
	if !policyAllowsTools(layers) && !settingsAllowMCPTools(e.config.Settings) {
		return
	}
	for _, file := range e.config.Settings.Files {
		for _, rule := range file.Get("permissions", "deny").Array() {
			if rule.Str == "mcp__*" {
				e.add(Warn, "permissions", "take it out: [tools] in the policy is the allowlist",
					`permissions.deny in %s has "mcp__*", which removes the allowed tools too`,
					e.machine.Short(file.Path))
			}
		}
	}
}

// policyAllowsTools reports whether any layer's [tools] table allows or approves a tool.
func policyAllowsTools(layers policy.Layers) bool {
	return slices.ContainsFunc(layers.Rules(), func(r policy.LayerRule) bool {
		listsTools := len(r.Allow) > 0 || len(r.Approve) > 0
		return r.Kind == "tools" && listsTools
	})
}

func settingsAllowMCPTools(settings claude.Settings) bool {
	return slices.ContainsFunc(settings.Strings("permissions", "allow"), func(rule string) bool {
		return strings.HasPrefix(rule, "mcp__")
	})
}
