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

	// Each of these says why the handler falls short in that way, or is empty.
	Narrow string `json:"narrow,omitempty"` // it sees only some calls
	Weak   string `json:"weak,omitempty"`   // a call can run without its answer
	Off    string `json:"-"`                // the client does not run it; set by Settings.Registrations

	Source string   `json:"-"`
	File   string   `json:"file"`
	Path   []string `json:"-"` // to the handler in File
}

// SameCommand reports whether the client takes two registrations for one.
func (r Registration) SameCommand(other Registration) bool {
	return r.Event == other.Event && r.Command == other.Command && slices.Equal(r.Args, other.Args)
}

// Registrations returns the file's registrations as they are written.
func (f SettingsFile) Registrations() (all []Registration) {
	hooks := f.Get("hooks")
	latest := fields(hooks)
	for event, groups := range members(hooks) {
		replacedByLaterKey := groups.Index != latest[event.Str].Index
		if !groups.IsArray() || replacedByLaterKey {
			continue
		}
		for i, group := range groups.Array() {
			all = append(all, f.registrationsIn(group, event.Str, i)...)
		}
	}
	return all
}

// registrationsIn returns those of one group, which has the given index in its event's list.
func (f SettingsFile) registrationsIn(group gjson.Result, event string, index int) []Registration {
	handlers := field(group, "hooks")
	if !handlers.IsArray() {
		return nil
	}
	var all []Registration
	for i, written := range handlers.Array() {
		handler := fields(written)
		command := handler["command"].Str
		args := stringsOf(handler["args"])
		if !runsHook(command, args) {
			continue
		}
		all = append(all, Registration{
			Event:   event,
			Command: command,
			Args:    args,
			Narrow:  narrowness(group, handler),
			Weak:    weakness(handler),
			Source:  f.Source,
			File:    f.Path,
			Path:    []string{"hooks", event, strconv.Itoa(index), "hooks", strconv.Itoa(i)},
		})
	}
	return all
}

// runsHook reports whether a handler runs hookpin as the hook. It goes by the look of the command,
// so that a registration written by hand is found too. Only running it proves what it does.
func runsHook(command string, args []string) bool {
	line := command + " " + strings.Join(args, " ")
	words := strings.FieldsFunc(line, endsWord)
	for i, word := range words {
		if !isBinaryName(word) {
			continue
		}
		if i == len(words)-1 {
			// With no arguments hookpin is the hook, but in "cd ~/hookpin" the word is not a program.
			return i == 0 || strings.HasSuffix(word, "/hooks/hookpin")
		}
		if words[i+1] == "hook" {
			return true
		}
	}
	return false
}

func endsWord(r rune) bool {
	switch r {
	case ' ', '\t', '\n', '"', '\'', ';', '&', '|':
		return true
	}
	return false
}

// narrowness returns why a handler sees only some calls, or "".
func narrowness(group gjson.Result, handler map[string]gjson.Result) string {
	matchAll := []string{`""`, `"*"`, `".*"`}
	if matcher := field(group, "matcher"); matcher.Exists() && !slices.Contains(matchAll, matcher.Raw) {
		return "it has the matcher " + matcher.Raw
	}
	if condition := handler["if"]; condition.Exists() {
		return `it has "if": ` + condition.Raw
	}
	return ""
}

const lacksBlock = `it lacks "onFailure": "block"`

// weakness returns why a call can run without the handler's answer, or "".
// It names every cause, so that an edit that adds a second one shows as a change.
func weakness(handler map[string]gjson.Result) string {
	var causes []string
	if handler["type"].Str != "command" || handler["shell"].Str == "powershell" {
		causes = append(causes, "it is not run as a command for sh")
	}
	for _, key := range []string{"async", "asyncRewake", "once"} {
		if handler[key].Bool() {
			causes = append(causes, `it has "`+key+`": true`)
		}
	}
	if handler["onFailure"].Str != "block" {
		causes = append(causes, lacksBlock)
		if timeout := handler["timeout"]; timeout.Exists() && timeout.Num < hookTimeout {
			causes = append(causes, "it times out after "+timeout.Raw+" s")
		}
	}
	return strings.Join(causes, ", ")
}

// Registrations returns those of the settings and of hookpin's plugin, and what becomes of each.
func (s Settings) Registrations(m *machine.Machine) []Registration {
	// A plugin that only an ignored file enables is listed too, as off.
	plugins, _ := Settings{Files: s.All()}.plugins(m)
	return s.registrationsWith(m, plugins)
}

func (s Settings) registrationsWith(m *machine.Machine, plugins []plugin) (all []Registration) {
	add := func(file SettingsFile, off string) {
		for _, r := range file.Registrations() {
			r.Off = cmp.Or(file.refuses(m, r), off)
			all = append(all, r)
		}
	}
	for _, plugin := range plugins {
		if plugin.name() == "hookpin" && plugin.root != "" {
			file := readDocument(filepath.Join(plugin.root, "hooks", "hooks.json")).settings(Plugin)
			add(file, s.pluginOff(m, plugin))
		}
	}
	for _, file := range s.All() {
		add(file, s.SwitchedOff(m, file.Source))
	}
	for i := range all {
		for _, later := range all[i+1:] {
			// Of two entries with one command the client runs the later, with that one's options.
			replaces := later.SameCommand(all[i]) && later.Off == ""
			if replaces && later.Weak != "" && later.Weak != all[i].Weak {
				all[i].Weak = "a copy in " + m.Short(later.File) + " takes its place, and " + later.Weak
			}
		}
	}
	return all
}

// refuses returns why the client does not take one of the file's registrations, or "".
func (f SettingsFile) refuses(m *machine.Machine, r Registration) string {
	if cause := f.Invalid(); cause != "" && f.Source != Managed {
		return m.Short(f.Path) + " is invalid, so Claude Code ignores it: " + cause
	}
	if complaint := f.answer.skips(r); complaint != "" {
		return "Claude Code leaves the entry out: " + complaint
	}
	return ""
}
