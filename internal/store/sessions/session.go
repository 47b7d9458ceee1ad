// Package sessions keeps what a session must remember between one run of the hook
// and the next, in sessions/ID under the state folder. Subagents, resumed and
// compacted sessions share the id, and so the state.
//
// A killed process leaves every file as it was before or after its one write.
// State that cannot be read is an error, never an empty history.
package sessions

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// maxFile bounds a file of session state.
const maxFile = 64 << 20

// A Session is the folder of one Claude Code session.
type Session struct{ Dir string }

// Open returns the session with this id. Nothing is created until it is written.
func Open(m *machine.Machine, id string) *Session {
	return &Session{filepath.Join(m.StateDir, "sessions", fileName(id))}
}

// OpenClient returns a folder like a session's for what must last as long as the client's
// process, across /clear and /resume. It returns nil if the client does not say which process it is.
func OpenClient(m *machine.Machine) *Session {
	client := m.Client()
	if !client.Announced {
		return nil
	}
	return Open(m, client.Key())
}

// fileName returns name if it is safe as one on every system, and a digest of it otherwise.
func fileName(name string) string {
	if name != "" && len(name) <= 64 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == "" {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}

// Lock waits for the session's lock of this name.
func (s *Session) Lock(name string) (unlock func(), err error) {
	return files.Lock(filepath.Join(s.Dir, name+".lock"))
}

// Read returns one of the session's files. For an absent one, files.Missing holds of the error.
func (s *Session) Read(name string) ([]byte, error) {
	return files.Read(filepath.Join(s.Dir, name), maxFile)
}

// Write replaces one of the session's files.
func (s *Session) Write(name string, data []byte) error {
	return files.WritePrivate(filepath.Join(s.Dir, name), data)
}

// Sessions are kept as long as Claude Code keeps their transcripts by default,
// and looked over once in sweepEvery.
const (
	keepFor    = 30 * 24 * time.Hour
	sweepEvery = 24 * time.Hour
)

// Sweep removes the sessions, other than s, that have been idle too long.
func (s *Session) Sweep(now time.Time) {
	sessions := filepath.Dir(s.Dir)
	stamp := filepath.Join(sessions, ".swept")
	if !olderThan(stamp, now.Add(-sweepEvery)) || files.WritePrivate(stamp, nil) != nil {
		return
	}
	entries, _ := os.ReadDir(sessions)
	for _, e := range entries {
		dir, limit := filepath.Join(sessions, e.Name()), now.Add(-keepFor)
		if e.IsDir() && dir != s.Dir && olderThan(dir, limit) && olderThan(filepath.Join(dir, callsName), limit) {
			_ = os.RemoveAll(dir) // the next sweep tries again
		}
	}
}

func olderThan(path string, limit time.Time) bool {
	info, err := os.Stat(path)
	return err != nil || info.ModTime().Before(limit)
}
