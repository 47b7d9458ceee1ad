package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/machine"
)

// A Registration is a handler in a settings file or a plugin that runs hookpin as the hook.
type Registration struct {
	Event   string   `json:"event"`
	Command string   `json:"command"`
	Args    []string `json:"args"` // nil if a shell runs Command

	// Each of these is empty, or the cause.
	Narrow string `json:"narrow,omitempty"` // it sees only some calls
	Weak   string `json:"weak,omitempty"`   // a call can run without its answer
	Off    string `json:"-"`                // the client does not run it; set by Settings.Registrations

	Source string   `json:"-"`
	File   string   `json:"-"`
	Path   []string `json:"-"` // to the handler in File
}

// SameCommand reports whether the client takes two registrations for one.
func (r Registration) SameCommand(other Registration) bool {
	return r.Event == other.Event && r.Command == other.Command && slices.Equal(r.Args, other.Args)
}

// Registrations returns the file's registrations as they are written.
func (f SettingsFile) Registrations() (all []Registration) {
	for event, groups := range members(f.Get("hooks")) {
		if !groups.IsArray() || groups.Index != f.Get("hooks", event.Str).Index {
			continue // not a list, or a later key of this name replaces it
		}
		for i, group := range groups.Array() {
			for j, handler := range field(group, "hooks").Array() {
				r := Registration{
					Event: event.Str, Command: field(handler, "command").Str, Args: stringsOf(field(handler, "args")),
					Source: f.Source, File: f.Path, Path: []string{"hooks", event.Str, strconv.Itoa(i), "hooks", strconv.Itoa(j)},
				}
				if field(group, "hooks").IsArray() && r.runsHookpin() {
					r.Narrow, r.Weak = narrowness(group, handler), weakness(handler)
					all = append(all, r)
				}
			}
		}
	}
	return all
}

// runsHookpin goes by the look of the command, so that a registration written
// by hand is found too. Only running it proves what it does.
func (r Registration) runsHookpin() bool {
	words := strings.FieldsFunc(strings.Join(append([]string{r.Command}, r.Args...), " "), func(r rune) bool {
		return strings.ContainsRune(" \t\n\"';&|", r)
	})
	for i, word := range words {
		next := words[i+1:]
		switch {
		case !IsBinaryName(word):
		case len(next) > 0 && next[0] == "hook":
			return true
		case len(next) == 0 && (i == 0 || strings.HasSuffix(word, "/hooks/hookpin")):
			return true
		}
	}
	return false
}

func narrowness(group, handler gjson.Result) string {
	if matcher := field(group, "matcher"); matcher.Exists() && !slices.Contains([]string{`""`, `"*"`, `".*"`}, matcher.Raw) {
		return "it has the matcher " + matcher.Raw
	}
	if condition := field(handler, "if"); condition.Exists() {
		return `it has "if": ` + condition.Raw
	}
	return ""
}

const lacksBlock = `it lacks "onFailure": "block"`

// weakness names every cause, so that a second one shows as a change.
func weakness(handler gjson.Result) string {
	var causes []string
	if cause := badHandler(handler); cause != "" {
		causes = append(causes, cause)
	}
	if field(handler, "type").Str != "command" || field(handler, "shell").Str == "powershell" {
		causes = append(causes, "it is not run as a command for sh")
	}
	for _, key := range []string{"async", "asyncRewake", "once"} {
		if field(handler, key).Bool() {
			causes = append(causes, `it has "`+key+`": true`)
		}
	}
	if field(handler, "onFailure").Str != "block" {
		causes = append(causes, lacksBlock)
		if timeout := field(handler, "timeout"); timeout.Exists() && timeout.Num < hookTimeout {
			causes = append(causes, "it times out after "+timeout.Raw+" s")
		}
	}
	return strings.Join(causes, ", ")
}

// Registrations returns those of the settings and of hookpin's plugin, and what becomes of each.
func (s Settings) Registrations(m *machine.Machine) (all []Registration) {
	add := func(file SettingsFile, off string) {
		for _, r := range file.Registrations() {
			r.Off = off
			all = append(all, r)
		}
	}
	plugins, _ := Settings{Files: s.All()}.plugins(m)
	for _, plugin := range plugins {
		if plugin.name() == "hookpin" && plugin.root != "" {
			file := readDocument(filepath.Join(plugin.root, "hooks", "hooks.json")).settings(Plugin)
			add(file, cmp.Or(s.SwitchedOff(m, Plugin), s.pluginOff(m, plugin.id)))
		}
	}
	for _, file := range s.Ignored {
		add(file, m.Short(file.Path)+" is invalid, so Claude Code ignores it: "+file.Invalid())
	}
	for _, file := range s.Files {
		add(file, s.SwitchedOff(m, file.Source))
	}
	for i := range all {
		for _, later := range all[i+1:] {
			// Of two entries with one command the client runs the later, with that one's options.
			if later.SameCommand(all[i]) && later.Off == "" && later.Weak != "" && later.Weak != all[i].Weak {
				all[i].Weak = "a copy in " + m.Short(later.File) + " takes its place, and " + later.Weak
			}
		}
	}
	return all
}

// SwitchedOff returns why the client runs no hook from source, or "".
func (s Settings) SwitchedOff(m *machine.Machine, source string) string {
	if off, file := s.Get("disableAllHooks"); off.Bool() && (source != Managed || file.Source == Managed) {
		return m.Short(file.Path) + ` has "disableAllHooks": true`
	}
	if only, file := s.Get("allowManagedHooksOnly"); only.Bool() && file.Source == Managed && source != Managed {
		return m.Short(file.Path) + ` has "allowManagedHooksOnly": true`
	}
	return ""
}

func (s Settings) pluginOff(m *machine.Machine, id string) string {
	switch on, file := s.Get("enabledPlugins", id); {
	case !on.Exists():
		return "no valid settings file enables the plugin"
	case on.Type == gjson.False:
		return m.Short(file.Path) + " turns the plugin off in enabledPlugins"
	}
	return ""
}

// OffVariables returns those that --bare and --safe-mode set, and that switch hooks off as they do.
func OffVariables() []string { return []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} }

// OffVariable returns the one of OffVariables that env sets, or "".
func OffVariable(env machine.Env) string {
	for _, name := range OffVariables() {
		switch strings.ToLower(strings.TrimSpace(env.Get(name))) {
		case "", "0", "false", "no", "off":
		default:
			return name
		}
	}
	return ""
}
