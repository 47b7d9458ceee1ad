package claude

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// A Baseline is what the settings files said of the hook when a session began.
type Baseline struct {
	Live []Registration `json:"live"` // those that the client runs
	Off  bool           `json:"off"`  // the files switched hooks off
}

// Baseline returns what Disarms must later defend.
func (s Settings) Baseline(m *machine.Machine) *Baseline {
	live := slices.DeleteFunc(s.Registrations(m), func(r Registration) bool { return r.Off != "" })
	return &Baseline{Live: live, Off: s.SwitchedOff(m, Dynamic) != ""}
}

// Disarms returns how the settings would switch off a hook that is now running
// with the environment h.Env, or "" if they would not. before is nil if the
// session began unseen; changed is the source of the file that was edited.
//
// It judges every file and not only that one: an edit that was refused stays on
// disk, and must not come into force with the next.
func (s Settings) Disarms(m *machine.Machine, before *Baseline, changed string) string {
	if m.RunDir != "" {
		return "" // the settings of a run outrank the rest, and name the binary with no shell between
	}
	if cause := s.divertsHook(m); cause != "" {
		return cause
	}
	switch {
	case before == nil:
		return s.unguarded(m, changed)
	case len(before.Live) == 0 && before.Off:
		return "" // a flag registers the hook, and has shown that it outranks the files
	case len(before.Live) == 0:
		return s.SwitchedOff(m, Dynamic) // a flag registers it, and may not
	}
	now := s.Registrations(m)
	for _, old := range before.Live {
		if cause := loss(old, now); cause != "" {
			return cause
		}
	}
	return ""
}

// unguarded returns why the files hold no sound PreToolUse hook, where there are signs that they did.
func (s Settings) unguarded(m *machine.Machine, changed string) (cause string) {
	for _, r := range s.Registrations(m) {
		if r.Event != "PreToolUse" {
			continue
		}
		// A hand-written entry may always have lacked onFailure.
		if cause = cmp.Or(r.Off, r.Narrow, r.Weak); cause == "" || r.Off+r.Narrow == "" && strings.HasPrefix(r.Weak, lacksBlock) {
			return ""
		}
	}
	wasHere := changed == User
	if !m.UserLayer {
		wasHere = changed == Project || files.Exists(filepath.Join(m.Start, LauncherPath))
	}
	if cause = cmp.Or(cause, s.SwitchedOff(m, changed)); cause == "" && wasHere {
		return "no settings file registers the hook any more"
	}
	return cause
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
func (s Settings) divertsHook(m *machine.Machine) string {
	env := s.Env(m)
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		value, old := env.Get(name), m.Env.Get(name)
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
