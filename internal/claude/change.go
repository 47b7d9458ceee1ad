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
// with the environment m.Env, or "" if they would not. before is nil if the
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
	if before == nil {
		return s.disarmsUnseen(m, changed)
	}
	if len(before.Live) == 0 {
		// The hook is running though no file registers it, so a flag of the client does.
		if before.Off {
			return "" // it runs while the files switch hooks off, so the flag outranks them
		}
		return s.SwitchedOff(m, Dynamic)
	}
	now := s.Registrations(m)
	for _, old := range before.Live {
		if cause := whyLost(old, now); cause != "" {
			return cause
		}
	}
	return ""
}

// disarmsUnseen is Disarms with no baseline. It returns why the files hold
// no sound PreToolUse hook, if there are signs that they did hold one.
func (s Settings) disarmsUnseen(m *machine.Machine, changed string) string {
	cause := ""
	for _, r := range s.Registrations(m) {
		if r.Event != "PreToolUse" {
			continue
		}
		cause = cmp.Or(r.Off, r.Narrow, r.Weak)
		// A hand-written entry may always have lacked onFailure.
		onlyLacksBlock := r.Off == "" && r.Narrow == "" && strings.HasPrefix(r.Weak, lacksBlock)
		if cause == "" || onlyLacksBlock {
			return ""
		}
	}
	cause = cmp.Or(cause, s.SwitchedOff(m, changed))
	if cause == "" && likelyRegistered(m, changed) {
		return "no settings file registers the hook any more"
	}
	return cause
}

// likelyRegistered guesses whether a settings file, and not a flag, registered the hook that is running.
func likelyRegistered(m *machine.Machine, changed string) bool {
	if m.UserLayer {
		return changed == User
	}
	return changed == Project || files.Exists(filepath.Join(m.Start, LauncherPath))
}

// whyLost returns why no registration does what old did, or "".
func whyLost(old Registration, now []Registration) string {
	cause := "it is gone, its command is changed, or its file is no longer JSON"
	// Going backwards leaves the cause from the file of the lowest precedence, where old is.
	for _, r := range slices.Backward(now) {
		switch {
		case !r.SameCommand(old):
			continue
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

// divertsHook returns how a variable that the settings change would make something other than hookpin answer, or "".
func (s Settings) divertsHook(m *machine.Machine) string {
	env := s.Env(m)
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		value, old := env.Get(name), m.Env.Get(name)
		if value == old || value == "" {
			continue
		}
		upper := strings.ToUpper(name)
		if upper == "PATH" && onPath(value) != onPath(old) {
			return "env.PATH would lead to another hookpin, or to none"
		}
		if slices.Contains(steeringVariables, upper) || strings.HasPrefix(upper, "BASH_FUNC_") {
			return "env." + name + " would change what the hook's command runs"
		}
	}
	return ""
}

// steeringVariables change what the client, its shell, the launcher or the dynamic linker runs.
var steeringVariables = []string{
	"CLAUDE_CODE_SHELL_PREFIX", "CLAUDE_CODE_GIT_BASH_PATH",
	"BASH_ENV", "SHELLOPTS",
	"BASH_VERSION", "OSTYPE", "HOSTTYPE",
	"LD_PRELOAD", "LD_AUDIT", "DYLD_INSERT_LIBRARIES",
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
