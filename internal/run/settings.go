package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/host"
	"hookpin/internal/text"
)

// Settings are decoded no further than merging needs.
type object = map[string]any

// mergeSettings returns the given settings with the hooks of the run in dir added. They outrank
// the project's and the user's, so the checkout cannot switch those hooks off.
func mergeSettings(given claude.Settings, program, dir string) ([]byte, error) {
	merged := object{}
	for _, file := range given.Files {
		settings, err := decodeSettings(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
		merge(merged, settings)
	}
	// The variable tells any other registration of hookpin, such as the project's, that it is under this run.
	ours, env := object{}, object{"HOOKPIN_RUN": filepath.Base(dir)}
	// With args the client starts the hook itself. The checkout's env could tell a shell to start something else.
	for event, groups := range claude.Hooks(program, []string{"hook", "--run", dir}) {
		ours[event] = []any{groups[0]}
	}
	for _, name := range offSwitches() {
		env[name] = "0"
	}
	merge(merged, object{"hooks": ours, "env": env, "disableAllHooks": false})
	return json.MarshalIndent(merged, "", "  ")
}

func decodeSettings(file claude.SettingsFile) (settings object, err error) {
	if cause := file.Invalid(); cause != "" {
		return nil, text.Hint(errors.New(cause), "repair it: Claude Code would drop these settings, and hookpin's hooks with them")
	}
	if file.Get("disableAllHooks").Bool() {
		return nil, text.Hint(errors.New("disableAllHooks would switch hookpin off"), `to leave out the checkout's hooks, pass "--setting-sources user"`)
	}
	if raw := file.Get().Raw; raw != "" {
		err = json.Unmarshal([]byte(raw), &settings)
	}
	return settings, err
}

// merge follows the client: objects merge, lists join, and anything else is replaced.
func merge(into, from object) {
	for key, value := range from {
		switch old := into[key].(type) {
		case object:
			if more, ok := value.(object); ok {
				merge(old, more)
				continue
			}
		case []any:
			if more, ok := value.([]any); ok {
				value = slices.Concat(old, more)
			}
		}
		into[key] = value
	}
}

// checkHooksCanRun refuses what would keep the client from running the hooks of --settings.
func checkHooksCanRun(h *host.Host) error {
	for _, name := range offSwitches() {
		switch h.Env.Get(name) {
		case "", "0", "false":
		default:
			return text.Hint(fmt.Errorf("%s is set, which switches hooks off", name), "unset it")
		}
	}
	var managed claude.Settings
	for _, file := range claude.LoadSettings(h).Files {
		if file.Source == claude.Managed {
			managed.Files = append(managed.Files, file)
		}
	}
	if why := managed.SwitchedOff(h, claude.Dynamic); why != "" {
		return text.Hint(fmt.Errorf("this run's hooks would not run: %s", why), `on this machine, use "hookpin check" and then Claude Code itself, under the managed hooks`)
	}
	return nil
}
