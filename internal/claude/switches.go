package claude

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/machine"
)

// SwitchedOff returns why the client runs no hook from source, or "".
func (s Settings) SwitchedOff(m *machine.Machine, source string) string {
	if off, file := s.Get("disableAllHooks"); off.Bool() {
		// Only the organisation can switch off its own hooks.
		if source != Managed || file.Source == Managed {
			return m.Short(file.Path) + ` has "disableAllHooks": true`
		}
	}
	if only, file := s.From(Managed).Get("allowManagedHooksOnly"); only.Bool() && source != Managed {
		return m.Short(file.Path) + ` has "allowManagedHooksOnly": true`
	}
	locked, file := s.From(Managed).Get("strictPluginOnlyCustomization")
	locksHooks := locked.Type == gjson.True || slices.Contains(stringsOf(locked), "hooks")
	if locksHooks && source != Managed && source != Plugin {
		return m.Short(file.Path) + ` has "strictPluginOnlyCustomization" for hooks`
	}
	for _, name := range OffVariables() {
		// The client does not take these from a project's settings.
		value, file := s.From(User, Managed).Get("env", name)
		if OffVariable(machine.Env{name + "=" + value.String()}, source) != "" {
			return m.Short(file.Path) + " sets env." + name
		}
	}
	return ""
}

// From returns the loaded files of some sources.
func (s Settings) From(sources ...string) Settings {
	isOther := func(f SettingsFile) bool { return !slices.Contains(sources, f.Source) }
	return Settings{Files: slices.DeleteFunc(slices.Clone(s.Files), isOther)}
}

// pluginOff returns why the client runs no hook of a plugin, or "".
func (s Settings) pluginOff(m *machine.Machine, p plugin) string {
	switch on, file := s.Get("enabledPlugins", p.id); {
	case !on.Exists():
		return "no valid settings file enables the plugin"
	case on.Type != gjson.True:
		return m.Short(file.Path) + ` turns the plugin off in enabledPlugins, where only "true" turns it on`
	case file.Source == Managed:
		return s.SwitchedOff(m, Managed) // the hooks of a plugin that the organisation enables count as its own
	}
	return s.SwitchedOff(m, Plugin)
}

// The variables that do what --bare, --safe-mode and --restricted do.
const (
	bareVariable       = "CLAUDE_CODE_SIMPLE"
	safeModeVariable   = "CLAUDE_CODE_SAFE_MODE"
	restrictedVariable = "CLAUDE_CODE_RESTRICTED"
)

// OffVariables returns those that switch hooks off also when the user's or the managed settings set them.
func OffVariables() []string { return []string{bareVariable, safeModeVariable} }

// OffVariable returns a variable in env under which the client runs no hook from source, or "".
func OffVariable(env machine.Env, source string) string {
	switch {
	case isOn(env, bareVariable):
		return bareVariable
	case isOn(env, safeModeVariable) && source != Managed:
		return safeModeVariable
	case isOn(env, restrictedVariable) && source != Managed && source != Dynamic:
		return restrictedVariable
	}
	return ""
}

// isOn reports whether the client takes a variable for a switch that is on.
func isOn(env machine.Env, name string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(env.Get(name))))
}
