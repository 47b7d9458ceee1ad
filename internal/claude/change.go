package claude

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/host"
)

// Live returns the registrations that the client runs. The list is never nil.
func (s Settings) Live(h *host.Host) []Registration {
	return append([]Registration{}, slices.DeleteFunc(s.Registrations(h), func(r Registration) bool { return r.Off != "" })...)
}

// Disarms returns how the settings would switch off a hook that is now running
// with the environment h.Env, or "" if they would not. before is what Live
// returned when the session began, or nil if that is not known; changed is the
// source of the file that was edited.
//
// It judges every file and not only that one: an edit that was refused stays on
// disk, and must not come into force with the next.
func (s Settings) Disarms(h *host.Host, before []Registration, changed string) string {
	if h.RunDir != "" {
		return "" // the settings of a run outrank the rest, and name the binary with no shell between
	}
	if cause := s.divertsHook(h); cause != "" {
		return cause
	}
	now := s.Registrations(h)
	for _, old := range before {
		if cause := loss(old, now); cause != "" {
			return cause
		}
	}
	if len(before) > 0 {
		return ""
	}

	// The session began unseen, or a flag registers the hook.
	now = slices.DeleteFunc(now, func(r Registration) bool { return r.Event != "PreToolUse" })
	var cause string
	for _, r := range now {
		// A hand-written entry may always have lacked onFailure.
		if cause = cmp.Or(r.Off, r.Narrow, r.Weak); cause == "" || r.Off+r.Narrow == "" && strings.HasPrefix(r.Weak, lacksBlock) {
			return ""
		}
	}
	if cause = cmp.Or(cause, s.SwitchedOff(h, changed)); cause != "" || before != nil {
		return cause
	}
	_, err := os.Stat(filepath.Join(h.Start, LauncherPath))
	if h.UserLayer && changed == User || !h.UserLayer && (changed == Project || err == nil) {
		return "no settings file registers the hook any more"
	}
	return ""
}

// loss returns why no registration does what old did, or "".
func loss(old Registration, now []Registration) string {
	cause := "it is gone, its command is changed, or its file is no longer JSON"
	for _, r := range slices.Backward(now) { // so that the cause is told from the lowest file, where old is
		switch {
		case !r.SameCommand(old):
		case r.Off != "":
			cause = r.Off
		case r.Narrow != "" && r.Narrow != old.Narrow:
			cause = r.Narrow
		case r.Weak != "" && r.Weak != old.Weak:
			cause = r.Weak
		default:
			return ""
		}
	}
	return "the " + old.Event + " hook would not hold: " + cause
}

// divertsHook names a variable that the settings would newly give a value with
// which something other than hookpin answers.
func (s Settings) divertsHook(h *host.Host) string {
	env := s.valid().Env(h)
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		value, old := env.Get(name), h.Env.Get(name)
		switch upper := strings.ToUpper(name); {
		case value == old || value == "":
		case upper == "PATH" && onPath(value) == onPath(old):
		case upper == "PATH":
			return "env.PATH would lead to another hookpin, or to none"
		case steersPrograms(upper):
			return "env." + name + " would change what the hook's command runs"
		}
	}
	return ""
}

func steersPrograms(name string) bool {
	switch name {
	case "CLAUDE_CODE_SHELL_PREFIX", "CLAUDE_CODE_GIT_BASH_PATH", "BASH_ENV", "BASH_VERSION", "SHELLOPTS", "OSTYPE", "HOSTTYPE",
		"LD_PRELOAD", "LD_AUDIT", "DYLD_INSERT_LIBRARIES":
		return true
	}
	return strings.HasPrefix(name, "BASH_FUNC_")
}

// onPath returns the hookpin that the launcher finds on a PATH, or "".
func onPath(path string) string {
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, "hookpin")); err == nil && filepath.IsAbs(dir) {
			resolved, _ := filepath.EvalSymlinks(found)
			return resolved
		}
	}
	return ""
}
