package doctor

import (
	"fmt"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/store/files"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// checkPolicy reads the policies as the running registrations would, and then checks all that depends on them.
func (e *exam) checkPolicy(running []claude.Registration) {
	m := *e.machine
	m.UserLayer = slices.ContainsFunc(running, addsUserLayer)
	e.checkLocalPolicy()
	layers, err := policyfile.Layers(&m)
	if err != nil {
		e.addError(Fail, "policy", err, `repair it; "hookpin test" checks it`)
		return
	}
	if len(layers) == 0 {
		e.warn("policy",
			"there is no policy, so the built-in rules hold and every MCP tool is denied",
			howToRegister(claude.Project))
	}
	for _, l := range layers {
		if l.Policy.Audit {
			e.warn("policy", fmt.Sprintf("the %s policy only logs", l.Scope), `take out mode = "audit"`)
		} else {
			e.ok("policy", fmt.Sprintf("the %s policy is valid: %s", l.Scope, l.Policy.File))
		}
	}
	e.checkBuiltinRules(layers)
	e.checkPermissions(layers)
	e.checkServers(layers)
}

// checkLocalPolicy says whether the local policy counts, if there is one.
func (e *exam) checkLocalPolicy() {
	path := policyfile.LocalPath(e.machine)
	if !files.Exists(path) {
		return
	}
	if err := policyfile.CheckLocal(e.machine); err != nil {
		e.addError(Warn, "local", err, "remove it")
		return
	}
	e.ok("local", e.machine.Short(path)+" adds to the project's policy")
}

// addsUserLayer reports whether a registration's hook uses the default user policy where the user has none.
func addsUserLayer(r claude.Registration) bool {
	return r.Source == claude.Plugin || slices.Contains(r.Args, "--user")
}

// checkBuiltinRules warns of each built-in rule that is enabled in no layer.
func (e *exam) checkBuiltinRules(layers policy.Layers) {
	rules := layers.Rules()
	enabled := map[string]bool{}
	for _, r := range rules {
		if !r.Disabled() {
			enabled[r.ID] = true
		}
	}
	for _, r := range rules {
		if r.Builtin && !enabled[r.ID] {
			e.warn("built-in",
				fmt.Sprintf("the built-in rule %s is turned off", r.ID),
				"replace enabled = false with the exceptions that you need")
		}
	}
}

// checkPermissions warns of a rule that denies every MCP tool, where some of them are meant to be allowed.
func (e *exam) checkPermissions(layers policy.Layers) {
	if !policyAllowsTools(layers) && !settingsAllowMCPTools(e.config.Settings) {
		return
	}
	for _, file := range e.config.Settings.Files {
		for _, rule := range file.Get("permissions", "deny").Array() {
			if rule.Str == "mcp__*" {
				path := e.machine.Short(file.Path)
				e.warn("permissions",
					fmt.Sprintf(`permissions.deny in %s has "mcp__*", which removes the allowed tools too`, path),
					"take it out: [tools] in the policy is the allowlist")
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
