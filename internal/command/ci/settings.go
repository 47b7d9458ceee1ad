package ci

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// An object is a JSON object of settings. It has no struct, because every key of the caller's must be passed on.
type object = map[string]any

// checkHooksCanRun refuses what would keep the client from running the hooks of --settings.
func checkHooksCanRun(m *machine.Machine) error {
	if name := claude.OffVariable(m.Env, claude.Dynamic); name != "" {
		return show.Hint(fmt.Errorf("%s is set, which switches hooks off", name), "unset it")
	}
	// Only managed settings outrank --settings.
	managed := claude.LoadSettings(m).From(claude.Managed)
	if why := managed.SwitchedOff(m, claude.Dynamic); why != "" {
		return show.Hint(fmt.Errorf("this run's hooks would not run: %s", why),
			`on this machine, use "hookpin check" and then Claude Code itself, under the managed hooks`)
	}
	return nil
}

// checkServersCanBePassed refuses a run whose servers the client would not take from --mcp-config.
func checkServersCanBePassed(m *machine.Machine, servers []standing.Result) error {
	disabled, file := claude.LoadSettings(m).From(claude.Managed).Get("disableSideloadFlags")
	isUsable := func(r standing.Result) bool { return r.Server.Problem == nil }
	if !disabled.Bool() || !slices.ContainsFunc(servers, isUsable) {
		return nil
	}
	err := fmt.Errorf(`this run cannot pass on its servers: %s has "disableSideloadFlags": true`, file.Path)
	return show.Hint(err, `on this machine, use "hookpin check" and then Claude Code itself`)
}

// readCallerSettings reads the values of the agent's --settings.
func (j *job) readCallerSettings() (claude.Settings, error) {
	var settings claude.Settings
	for _, value := range j.agent.settings {
		name, data, err := j.origin.readFlag(settingsFlag, value, j.machine.Start)
		if err != nil {
			return claude.Settings{}, err
		}
		text, err := files.Decode(data)
		if err != nil {
			return claude.Settings{}, fmt.Errorf("%s: %w", name, err)
		}
		settings.Files = append(settings.Files, claude.ParseSettings(claude.Dynamic, name, []byte(text)))
	}
	return settings, nil
}

// agentSettings returns all the settings that the agent will load.
func (j *job) agentSettings() claude.Settings {
	var loaded []claude.SettingsFile
	for _, file := range claude.LoadSettings(j.machine).Files {
		if j.agentLoadsSettings(file.Source) {
			loaded = append(loaded, file)
		}
	}
	return claude.Settings{Files: append(loaded, j.callerSettings.Files...)}
}

func (j *job) agentLoadsSettings(source string) bool {
	switch {
	case source == claude.Managed:
		return true
	case j.PolicyRef != "" && source != claude.User:
		return false // configure keeps the checkout's settings out
	}
	return j.agent.loads(source)
}

// writeSettings writes the file that takes the place of the caller's --settings.
func (j *job) writeSettings() error {
	settings, err := mergeSettings(j.callerSettings, j.program, j.dir)
	if err != nil {
		return err
	}
	j.settings, err = json.MarshalIndent(settings, "", "  ")
	return errors.Join(err, j.write(settingsName, j.settings))
}

// mergeSettings returns the caller's settings with those of the run in dir added. As --settings they
// outrank the project's and the user's, so the checkout cannot switch the run's hooks off.
func mergeSettings(caller claude.Settings, program, dir string) (object, error) {
	merged := object{}
	for _, file := range caller.Files {
		settings, err := decodeSettings(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
		merge(merged, settings)
	}
	merge(merged, runSettings(program, dir))
	return merged, nil
}

// runSettings returns the settings that register program as the hook of the run in dir, and keep hooks on.
func runSettings(program, dir string) object {
	// A hook with args is started without a shell, which the checkout's variables could point at another program.
	hooks := object{}
	for event, groups := range claude.Hooks(program, []string{"hook", "--run", dir}) {
		hooks[event] = []any{groups[0]} // the type of a decoded list, so that merge joins it to the caller's
	}
	// This variable tells any other registration of hookpin, such as the project's, that it is under this run.
	env := object{machine.RunVariable: filepath.Base(dir)}
	for _, name := range claude.OffVariables() {
		env[name] = "0"
	}
	return object{"hooks": hooks, "env": env, "disableAllHooks": false}
}

// decodeSettings returns a file of the caller's, unless it would leave the agent without hooks.
func decodeSettings(file claude.SettingsFile) (object, error) {
	if cause := file.Invalid(); cause != "" {
		return nil, show.Hint(errors.New(cause),
			"repair it: Claude Code would drop these settings, and hookpin's hooks with them")
	}
	if file.Get("disableAllHooks").Bool() {
		return nil, show.Hint(errors.New("disableAllHooks would switch hookpin off"),
			`to leave out the checkout's hooks, pass "--setting-sources user"`)
	}
	whole := file.Get().Raw
	if whole == "" {
		return nil, nil
	}
	var settings object
	err := json.Unmarshal([]byte(whole), &settings)
	return settings, err
}

// merge adds settings as the client does: objects merge, lists join, and anything else is replaced.
func merge(into, from object) {
	for key, value := range from {
		oldObject, wasObject := into[key].(object)
		newObject, isObject := value.(object)
		oldList, wasList := into[key].([]any)
		newList, isList := value.([]any)
		switch {
		case wasObject && isObject:
			merge(oldObject, newObject)
		case wasList && isList:
			into[key] = slices.Concat(oldList, newList)
		default:
			into[key] = value
		}
	}
}
