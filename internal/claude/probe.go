package claude

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// The files of a probe, in its state folder.
const (
	probeName  = "probe"        // holds the session's id
	answerName = "probe-answer" // the hook makes it
)

// A Probe is a session that is started only to see whether the hook fires. It has a state folder of its own.
//
// The hook knows it by the session's id, which is random and comes from the client. No variable, flag or file of a
// project's can therefore make a real session pass for a probe.
type Probe struct {
	SessionID string
	StateHome string // for XDG_STATE_HOME
}

// NewProbe prepares a probe. The caller removes StateHome.
func NewProbe() (Probe, error) {
	stateHome, err := os.MkdirTemp("", "hookpin-doctor-")
	if err != nil {
		return Probe{}, err
	}
	var b [14]byte
	_, _ = rand.Read(b[:]) // it never fails
	uuid := fmt.Sprintf("%x-%x-40%x-80%x-%x", b[:4], b[4:6], b[6:7], b[7:8], b[8:])
	p := Probe{SessionID: uuid, StateHome: stateHome}
	return p, files.WritePrivate(p.path(probeName), []byte(uuid))
}

func (p Probe) path(name string) string { return filepath.Join(p.StateHome, "hookpin", name) }

// TakeAnswer reports whether a hook has answered since the last call.
func (p Probe) TakeAnswer() bool { return os.Remove(p.path(answerName)) == nil }

// AnswerProbe is the hook's side. It reports whether the session is a probe, in which no server may be started.
func AnswerProbe(m *machine.Machine, sessionID string) bool {
	const maxID = 100
	id, err := files.Read(filepath.Join(m.StateDir, probeName), maxID)
	if err != nil || string(id) != sessionID {
		return false
	}
	_ = files.WritePrivate(filepath.Join(m.StateDir, answerName), nil) // without it the hook is not proved
	return true
}

// StartUp has the client go through the start of the probe's session in m.Start, and leave. It starts no
// server, but runs the folder's start-up hooks even if nobody trusts the folder, so ask Trusted first.
func (p Program) StartUp(ctx context.Context, m *machine.Machine, probe Probe) error {
	// These settings outrank the project's and the user's, and have no say in which hooks run.
	env := offline()
	env["XDG_STATE_HOME"] = probe.StateHome
	settings, err := json.Marshal(struct {
		APIKeyHelper string            `json:"apiKeyHelper"`
		Env          map[string]string `json:"env"`
	}{Env: env})
	if err != nil {
		return err
	}
	file := probe.path(SettingsName)
	if err := files.WritePrivate(file, settings); err != nil {
		return err
	}
	own := append(slices.Clone(m.Env), "XDG_STATE_HOME="+probe.StateHome)
	_, err = p.run(ctx, m.Start, own, "--init-only", "--session-id", probe.SessionID, "--settings", file)
	return err
}

// Trusted reports whether the person has told the client to trust m.Start: itself, a folder above it
// as far as the repository's top, or the checkout that a linked work tree belongs to.
func Trusted(m *machine.Machine) bool {
	dirs := ancestors(m.Start)
	if top := slices.Index(dirs, m.GitRoot); top >= 0 {
		dirs = append(dirs[:top+1], mainCheckout(m))
	}
	projects := field(readDocument(m.ClaudeJSON).root, "projects")
	return slices.ContainsFunc(dirs, func(dir string) bool {
		resolved, _ := filepath.EvalSymlinks(dir)
		return field(projects, filepath.ToSlash(resolved), "hasTrustDialogAccepted").Bool()
	})
}
