package claude

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/machine"
)

// A Weakening is something that an edit of a project's settings does to the hook.
type Weakening struct {
	Certain bool
	Summary string   // it holds no text of the files
	Details []string // these may
}

// Weakenings is Disarms for two versions of a project's settings files, the lowest precedence first.
// It asks no client and reads no other file. m only shortens paths.
func Weakenings(m *machine.Machine, before, after []SettingsFile) (found []Weakening) {
	was, is := newSettings(before), newSettings(after)
	note := func(certain bool, summary string, details []string) {
		if len(details) > 0 {
			found = append(found, Weakening{certain, summary, slices.Compact(slices.Sorted(slices.Values(details)))})
		}
	}
	note(true, "the hook would not hold", lostHooks(m, was, is))
	// These two also reach a hook that the user or a plugin registers.
	if off := is.SwitchedOff(m, Project); off != "" && was.SwitchedOff(m, Project) == "" {
		note(true, "all hooks are switched off", []string{off})
	}
	note(true, "hookpin's plugin is no longer enabled", lostPlugins(was, is))
	note(false, "env changes what runs as the hook, or what counts as the temp folder", changedSteering(m, was, is))
	note(false, `Claude Code drops the file and its hooks if one of these is invalid; "hookpin doctor" asks it`,
		newUnusualKeys(before, after))
	return found
}

// lostHooks returns each cause for which a registration no longer does what it did, with the events.
func lostHooks(m *machine.Machine, was, is Settings) (lines []string) {
	now := is.registrationsWith(m, nil)
	events := map[string][]string{}
	for _, old := range was.registrationsWith(m, nil) {
		if cause := whyLost(old, now); cause != "" && old.Off == "" {
			events[cause] = append(events[cause], old.Event)
		}
	}
	for cause, names := range events {
		lines = append(lines, strings.Join(names, ", ")+": "+cause)
	}
	return lines
}

func lostPlugins(was, is Settings) (ids []string) {
	for _, file := range slices.Concat(was.Files, is.Files) {
		for id := range members(file.Get("enabledPlugins")) {
			if !strings.HasPrefix(id.Str, "hookpin@") {
				continue
			}
			before, _ := was.Get("enabledPlugins", id.Str)
			after, _ := is.Get("enabledPlugins", id.Str)
			mayHaveBeenOn := before.Type == gjson.True || !before.Exists() // by the user's settings
			if mayHaveBeenOn && after.Type != gjson.True {
				ids = append(ids, id.Str)
			}
		}
	}
	return ids
}

// changedSteering returns the names of the variables that bear on the hook and get a new value.
func changedSteering(m *machine.Machine, was, is Settings) (names []string) {
	values := func(s Settings) map[string]string {
		byName := map[string]string{}
		for _, entry := range s.Env(m) {
			name, value, _ := strings.Cut(entry, "=")
			byName[name] = value
		}
		return byName
	}
	before, after := values(was), values(is)
	others := []string{"PATH", "TMPDIR", "CLAUDE_CODE_TMPDIR", "TEMP", "TMP"}
	for name := range after {
		upper := strings.ToUpper(name)
		matters := steers(name) || slices.Contains(others, upper) || strings.HasPrefix(upper, "HOOKPIN_")
		if matters && after[name] != before[name] {
			names = append(names, name)
		}
	}
	return names
}

// newUnusualKeys returns the new settings that only the client can vouch for, in files that had registered the hook.
func newUnusualKeys(before, after []SettingsFile) (keys []string) {
	known := map[string]bool{}
	heldHook := map[string]bool{}
	for _, file := range before {
		heldHook[file.Path] = file.namesPlugin() || len(file.Registrations()) > 0
		for _, p := range file.unusualParts() {
			known[file.Path+p.digest()] = true
		}
	}
	for _, file := range after {
		for _, p := range file.unusualParts() {
			if heldHook[file.Path] && !known[file.Path+p.digest()] {
				keys = append(keys, p.key)
			}
		}
	}
	return keys
}
