package ci

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// Settings are decoded no further than merging needs.
type object = map[string]any

func (j *job) writeSettings() error {
	for _, value := range j.agent.settings {
		name, data, err := j.origin.readFlag("--settings", value, j.machine.Start)
		if err != nil {
			return err
		}
		src, err := files.Decode(data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		j.given.Files = append(j.given.Files, claude.ParseSettings(claude.Dynamic, name, []byte(src)))
	}
	settings, err := mergeSettings(j.given, j.program, j.dir)
	if err != nil {
		return err
	}
	return j.writeJSON("settings.json", settings)
}

func (j *job) writeJSON(name string, settings object) error {
	data, err := json.MarshalIndent(settings, "", "  ")
	if err != nil {
		return err
	}
	return j.write(name, data)
}

// mergeSettings returns the given settings with the hooks of the run in dir added. They outrank
// the project's and the user's, so the checkout cannot switch those hooks off.
func mergeSettings(given claude.Settings, program, dir string) (object, error) {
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
	for _, name := range claude.OffVariables() {
		env[name] = "0"
	}
	merge(merged, object{"hooks": ours, "env": env, "disableAllHooks": false})
	return merged, nil
}

// trySettings has the client load the caller's settings once without an agent, unless they are
// sure to be valid. One invalid value would drop them all, and the agent would run with no hooks.
func (j *job) trySettings() error {
	if !slices.ContainsFunc(j.given.Files, func(f claude.SettingsFile) bool { return !f.Familiar() }) {
		return nil
	}
	settings, err := mergeSettings(j.given, j.program, j.dir)
	if err != nil {
		return err
	}
	// No other hook may fire. A fault in those of these events drops only that hook.
	proof, hooks := filepath.Join(j.dir, "trial.ok"), settings["hooks"].(object)
	delete(hooks, "Setup")
	delete(hooks, "SessionEnd")
	hooks["SessionStart"] = []claude.Group{{Hooks: []claude.Handler{claude.NewHandler("echo > " + show.ShellWords(filepath.ToSlash(proof)))}}}
	if err := j.writeJSON("trial.json", settings); err != nil {
		return err
	}
	cmd := exec.Command(j.agent.words[0], slices.Concat(j.agent.words[1:j.agent.print],
		[]string{"--init-only", "--setting-sources", "", "--settings", filepath.Join(j.dir, "trial.json")})...)
	cmd.Stderr = j.Log
	switch status, err := j.wait(cmd); {
	case err != nil:
		return err
	case status != 0:
		return fmt.Errorf("the agent was not started, because a trial of its settings with --init-only ended with status %d", status)
	case !files.Exists(proof):
		return show.Hint(errors.New("the agent was not started, because Claude Code drops its --settings, and hookpin's hooks with them"),
			`"claude --settings FILE doctor" names the invalid value`)
	}
	return nil
}

func decodeSettings(file claude.SettingsFile) (settings object, err error) {
	if cause := file.Invalid(); cause != "" {
		return nil, show.Hint(errors.New(cause), "repair it: Claude Code would drop these settings, and hookpin's hooks with them")
	}
	if file.Get("disableAllHooks").Bool() {
		return nil, show.Hint(errors.New("disableAllHooks would switch hookpin off"), `to leave out the checkout's hooks, pass "--setting-sources user"`)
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
func checkHooksCanRun(m *machine.Machine) error {
	if name := claude.OffVariable(m.Env); name != "" {
		return show.Hint(fmt.Errorf("%s is set, which switches hooks off", name), "unset it")
	}
	var managed claude.Settings
	for _, file := range claude.LoadSettings(m).Files {
		if file.Source == claude.Managed {
			managed.Files = append(managed.Files, file)
		}
	}
	if why := managed.SwitchedOff(m, claude.Dynamic); why != "" {
		return show.Hint(fmt.Errorf("this run's hooks would not run: %s", why), `on this machine, use "hookpin check" and then Claude Code itself, under the managed hooks`)
	}
	return nil
}
