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

	// By the path of each file, the digest of its text, and those of its parts that are not everyday ones.
	Digests map[string]string   `json:"digests"`
	Parts   map[string][]string `json:"parts"`
}

// Baseline returns what Disarms must later defend.
func (s Settings) Baseline(m *machine.Machine) *Baseline {
	live := slices.DeleteFunc(s.Registrations(m), func(r Registration) bool { return r.Off != "" })
	b := &Baseline{
		Live: live, Off: s.SwitchedOff(m, Dynamic) != "",
		Digests: map[string]string{}, Parts: map[string][]string{},
	}
	for _, file := range s.Files {
		b.Digests[file.Path] = digest(file.src)
		for _, p := range file.unusualParts() {
			b.Parts[file.Path] = append(b.Parts[file.Path], p.digest())
		}
	}
	return b
}

// Disarms returns how the settings would switch off a hook that is now running
// with the environment m.Env, or "" if they would not. before is nil if the
// session began unseen; changed is the source of the file that was edited.
//
// It judges every file and not only that one: an edit that was refused stays on
// disk, and must not come into force with the next. Call Ask first.
func (s Settings) Disarms(m *machine.Machine, before *Baseline, changed string) string {
	for _, file := range s.Files {
		if file.fault != "" && file.Source != Managed {
			return "Claude Code would load " + m.Short(file.Path) + ", but hookpin cannot read it: " + file.fault
		}
	}
	if cause := s.divertsHook(m); cause != "" {
		return cause
	}
	if before == nil {
		return s.disarmsUnseen(m, changed)
	}
	live := slices.DeleteFunc(slices.Clone(before.Live), func(r Registration) bool { return s.neverRan(m, before, r) })
	if len(live) == 0 {
		// The hook is running though no file registers it, so a flag of the client does.
		if before.Off {
			return "" // it runs while the files switch hooks off, so the flag outranks them
		}
		return s.SwitchedOff(m, Dynamic)
	}
	now := s.vouchedRegistrations(m, before.Parts)
	for _, old := range live {
		if cause := whyLost(old, now); cause != "" {
			return "the " + old.Event + " hook would not hold: " + cause
		}
	}
	return ""
}

// neverRan reports whether the client refuses a registration in a file that is as it was at the start.
// The baseline is taken without asking the client, so that a session does not have to wait for that.
func (s Settings) neverRan(m *machine.Machine, before *Baseline, old Registration) bool {
	for _, file := range s.All() {
		if file.Path == old.File && digest(file.src) == before.Digests[file.Path] {
			return !slices.ContainsFunc(file.Registrations(), func(r Registration) bool {
				return r.SameCommand(old) && file.refuses(m, r) == ""
			})
		}
	}
	return false
}

// vouchedRegistrations is Registrations, but where the client gave no answer on a file, its
// registrations and plugins count only if each of its parts is an everyday one or is known to load.
func (s Settings) vouchedRegistrations(m *machine.Machine, known map[string][]string) []Registration {
	all := s.Registrations(m)
	for _, file := range s.From(User, Project, Local).Files {
		parts := file.unusualParts()
		at := slices.IndexFunc(parts, func(p part) bool { return !slices.Contains(known[file.Path], p.digest()) })
		if file.answer != nil || at < 0 {
			continue
		}
		doubt := "Claude Code could not be asked whether it would still load " + m.Short(file.Path) +
			" with this " + parts[at].key
		for i, r := range all {
			viaPlugin := r.Source == Plugin && file.namesPlugin()
			if r.File == file.Path || viaPlugin {
				all[i].Weak = strings.TrimPrefix(r.Weak+", "+doubt, ", ")
			}
		}
	}
	return all
}

// disarmsUnseen is Disarms with no baseline. It returns why the files hold
// no sound PreToolUse hook, if there are signs that they did hold one.
func (s Settings) disarmsUnseen(m *machine.Machine, changed string) string {
	cause := ""
	for _, r := range s.vouchedRegistrations(m, nil) {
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
	return cause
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
		if strings.EqualFold(name, "PATH") && onPath(value) != onPath(old) {
			return "env.PATH would lead to another hookpin, or to none"
		}
		if steers(name) {
			return "env." + name + " would change what the hook's command runs"
		}
	}
	return ""
}

// steers reports whether a variable changes what the client, its shell, the launcher or the dynamic linker runs.
func steers(name string) bool {
	name = strings.ToUpper(name)
	return slices.Contains(steeringVariables, name) || strings.HasPrefix(name, "BASH_FUNC_")
}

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
