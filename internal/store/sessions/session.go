// Package sessions keeps what a session must remember between one run of the hook
// and the next, in sessions/ID under the state folder. Subagents, resumed and
// compacted sessions share the id, and so the state.
//
// A killed process leaves every file as it was before or after its one write.
// State that cannot be read is an error, never an empty history.
package sessions

import (
	"cmp"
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
	return &Session{filepath.Join(m.StateDir, "sessions", folderName(id))}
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

// OfClient returns the folder of OpenClient, or else s.
func (s *Session) OfClient(m *machine.Machine) *Session { return cmp.Or(OpenClient(m), s) }

// OpenRun returns the folder of the "hookpin run" that m is under, as a session's.
func OpenRun(m *machine.Machine) *Session { return &Session{m.RunDir} }

// folderName returns id if it is safe as a folder's name on every system, and a hash of it otherwise.
func folderName(id string) string {
	const (
		maxLength      = 64
		safeCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-_" // no capitals, since some systems ignore case
	)
	fits := id != "" && len(id) <= maxLength
	if fits && strings.Trim(id, safeCharacters) == "" {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:sha256.Size/2])
}

// digestLength is the length of a DIGEST in this package's files and their names.
const digestLength = 16

// digestOf returns the start of the hex SHA-256 of s.
func digestOf(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])[:digestLength]
}

func (s *Session) path(name string) string { return filepath.Join(s.Dir, name) }

// Has reports whether the session has a file of this name.
func (s *Session) Has(name string) bool { return files.Exists(s.path(name)) }

func (s *Session) remove(name string) { _ = os.Remove(s.path(name)) } // mostly there is no such file

// Lock waits for the session's lock of this name.
func (s *Session) Lock(name string) (unlock func(), err error) {
	return files.Lock(s.path(name + ".lock"))
}

// Read returns one of the session's files. If there is no such file, files.Missing(err) is true.
func (s *Session) Read(name string) ([]byte, error) { return files.Read(s.path(name), maxFile) }

// Write replaces one of the session's files.
func (s *Session) Write(name string, data []byte) error {
	return files.WritePrivate(s.path(name), data)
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
	if changedSince(stamp, now.Add(-sweepEvery)) {
		return
	}
	if err := files.WritePrivate(stamp, nil); err != nil {
		return
	}
	cutoff := now.Add(-keepFor)
	files.Sweep(sessions, cutoff, func(dir string) bool {
		// A call adds a line to a file, and that does not change the time of its folder.
		return dir == s.Dir || changedSince(filepath.Join(dir, callsName), cutoff)
	})
}

func changedSince(path string, moment time.Time) bool {
	info, err := os.Stat(path)
	return err == nil && !info.ModTime().Before(moment)
}
