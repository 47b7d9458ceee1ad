package claude

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// AskTimeout bounds a question to the client. An answer takes about 0.1 s.
const AskTimeout = 8 * time.Second

// Where the copy of a file lies in a trial's folder. As the settings of a project that nobody trusts it
// runs nothing; given by --settings, or as the user's settings, its variables would take effect.
const (
	trialProject = "hookpin-copy"
	trialFile    = trialProject + "/" + machine.ClaudeDirName + "/" + SettingsName
)

// "claude doctor" words a fault that costs one entry much as it does one that costs the whole file. So the
// copy gets a rare value for a setting that the report shows, and has loaded if the report shows that value.
const (
	markKey   = "autoUpdatesChannel"
	markValue = "rc"
)

// showsMark goes by the first line about the channel, since a complaint further down may quote anything.
func showsMark(report string) bool {
	_, rest, _ := strings.Cut(report, "\nAuto-update channel: ")
	return strings.HasPrefix(rest, "slow") // its name for "rc"
}

// An answer is what the client says of one settings file.
type answer struct {
	loads      bool
	complaints []string // each "KEY.PATH: what is wrong", or only the latter
}

// Ask returns the settings with the client's word on each file. One invalid value makes the client drop
// a whole file, hooks included, and only the client knows which values those are.
//
// If it gives no answer, the error says why, and the settings are as they were.
func (s Settings) Ask(ctx context.Context, m *machine.Machine, p Program) (Settings, error) {
	all := slices.Clone(s.read)
	errs := make([]error, len(all))
	var asking sync.WaitGroup
	for i := range all {
		if all[i].Source != Managed { // of such a file the client keeps what is valid
			asking.Go(func() { all[i], errs[i] = all[i].Ask(ctx, m, p) })
		}
	}
	asking.Wait()
	for _, file := range all {
		file.remember(m)
	}
	return newSettings(all), cmp.Or(errs...)
}

// Ask is Settings.Ask for one file.
func (f SettingsFile) Ask(ctx context.Context, m *machine.Machine, p Program) (SettingsFile, error) {
	if f.src == "" {
		return f, nil
	}
	ctx, cancel := context.WithTimeout(ctx, AskTimeout)
	defer cancel()
	report, err := p.runAlone(ctx, m, f.marked(), "doctor")
	if err != nil {
		return f, err
	}
	a := answer{loads: showsMark(report), complaints: complaintsIn(report)}
	if !a.loads {
		// Managed settings may fix the channel, and another version may not show it.
		control, err := p.runAlone(ctx, m, SettingsFile{src: "{}"}.marked(), "doctor")
		if err != nil {
			return f, err
		}
		marksShow := showsMark(control)
		foundNoFault := strings.HasPrefix(report, "Claude Code doctor") && a.complaints == nil
		if !marksShow && !foundNoFault {
			return f, errors.New(`"claude doctor" does not show whether a settings file loads`)
		}
		a.loads = !marksShow
	}
	f.answer = &a
	f.dropped = ""
	if !a.loads {
		f.dropped = a.cause()
	}
	return f, nil
}

// marked returns the file's text with the mark as its last member.
func (f SettingsFile) marked() string {
	end := strings.LastIndexByte(f.src, '}')
	own := f.Get(markKey)
	// The mark must not cover an invalid value of the file's own.
	mayCover := !own.Exists() || own.Str == "latest" || own.Str == "stable"
	if end < 0 || !mayCover {
		return f.src
	}
	mark := `"` + markKey + `":"` + markValue + `"`
	if !strings.HasSuffix(strings.TrimSpace(f.src[:end]), "{") {
		mark = "," + mark
	}
	return f.src[:end] + mark + f.src[end:]
}

// complaintsIn returns what a report of "claude doctor" says of the copy, in lines "- FILE › KEY.PATH: text".
func complaintsIn(report string) (complaints []string) {
	for line := range strings.Lines(report) {
		if _, text, found := strings.Cut(line, filepath.FromSlash(trialFile)); found {
			complaints = append(complaints, strings.TrimSpace(strings.TrimLeft(text, " ›:")))
		}
	}
	return complaints
}

// cause returns why the file was dropped. The client lists the faults that it could pass over first.
func (a answer) cause() string {
	if a.complaints == nil {
		return `"claude doctor" shows that it does not load`
	}
	return a.complaints[len(a.complaints)-1]
}

// skips returns the client's complaint about a registration's handler or group, which it then leaves out, or "".
func (a *answer) skips(r Registration) string {
	if a == nil {
		return ""
	}
	group, handler := strings.Join(r.Path[:3], "."), strings.Join(r.Path, ".")
	for _, complaint := range a.complaints {
		if key, _, _ := strings.Cut(complaint, ": "); key == group || key == handler {
			return complaint
		}
	}
	return ""
}

// The hook cannot wait for the client on every call. So the reason for which the client dropped a file is
// kept in this folder of the state folder, as plain text, under the SHA-256 of the file's text in hexadecimal.
const droppedName = "dropped-settings-v1"

func (f SettingsFile) notePath(m *machine.Machine) string {
	return filepath.Join(m.StateDir, droppedName, digest(f.src))
}

// remember keeps the client's answer for LoadSettings. If that fails, the file counts as unasked.
func (f SettingsFile) remember(m *machine.Machine) {
	switch {
	case f.answer == nil:
	case f.answer.loads:
		_ = os.Remove(f.notePath(m))
	default:
		_ = files.WritePrivate(f.notePath(m), []byte(f.dropped))
	}
}

// recall returns why the client dropped a file of this content when it was last asked, or "".
func (f SettingsFile) recall(m *machine.Machine) string {
	const maxNote = 1 << 20
	note, _ := files.Read(f.notePath(m), maxNote)
	return string(note)
}

// MayHideServers reports whether a server could go unseen unless the client is asked: because a file turns
// one off though the client drops the file, or because the client now loads a file that it once dropped.
func (s Settings) MayHideServers() bool {
	for _, file := range s.read {
		if file.dropped != "" || len(file.Get("disabledMcpjsonServers").Array()) > 0 {
			return true
		}
		for _, on := range members(file.Get("enabledPlugins")) {
			if on.Raw != "true" {
				return true
			}
		}
	}
	return false
}
