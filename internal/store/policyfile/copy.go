package policyfile

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// A sessionCopy is the last sound policy that a session accepted. It stands in if the file vanishes, as when the
// agent deletes it or checks out a branch without it. While the file exists, the copy has no part in any decision.
//
// It is the session's file "policy-SCOPE", which has seven fields with a NUL between them:
//
//	CHECKSUM 1 START ROOT TEXT ALLOW-TEXT UNUSED
//
// CHECKSUM is the hex SHA-256 of all that follows it. It catches damage, such as a file that a
// power cut left short; it has no key, and does not catch forgery. UNUSED is written empty and never read.
type sessionCopy struct {
	start     string // where the session was started
	root      string // the project root at the time
	text      string
	allowText string
}

const (
	copyVersion = "1"
	copyFields  = 7
	separator   = "\x00"
)

func (c sessionCopy) encode() string {
	const unused = ""
	body := separator + strings.Join([]string{copyVersion, c.start, c.root, c.text, c.allowText, unused}, separator)
	return checksum(body) + body
}

func decodeCopy(stored string) (c sessionCopy, ok bool) {
	fields := strings.Split(stored, separator)
	if len(fields) != copyFields || fields[1] != copyVersion {
		return sessionCopy{}, false
	}
	if body := strings.TrimPrefix(stored, fields[0]); fields[0] != checksum(body) {
		return sessionCopy{}, false
	}
	return sessionCopy{start: fields[2], root: fields[3], text: fields[4], allowText: fields[5]}, true
}

func checksum(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }

func copyName(which slot) string { return "policy-" + which.String() }

func saveCopy(session *sessions.Session, m *machine.Machine, which slot, found reading) {
	current := sessionCopy{start: m.Start, root: m.Root, text: found.text, allowText: found.allowText}
	// The audit log reports a state folder that cannot be written.
	_ = session.Write(copyName(which), []byte(current.encode()))
}

// restoreCopy returns the session's copy of a policy whose file is missing, if the session had such a policy.
func (s source) restoreCopy(session *sessions.Session) reading {
	if !files.Exists(filepath.Join(session.Dir, copyName(s.slot))) {
		return reading{}
	}
	// The user can write the copy, and the top layer can switch built-in rules off for those below it.
	// So the copy shows only that the organisation had a policy, and never what that said.
	if s.scope == policy.Organisation {
		return s.gone("the session's copy cannot stand in for an administrator's file")
	}
	stored, err := session.Read(copyName(s.slot))
	saved, ok := decodeCopy(string(stored))
	if err != nil || !ok {
		return s.gone("the session's copy cannot be read")
	}

	var root string
	if s.scope == policy.Project {
		if saved.start != s.machine.Start {
			return reading{} // the session was resumed in another project
		}
		// The root is found by the policy's file, so the session keeps the one that it had.
		root = saved.root
		s = newSource(s.machine.WithRoot(root), s.scope)
	}
	found := s.parseSaved(s.machine.Short(s.path)+" (gone; this session's copy)", saved.text, saved.allowText)
	found.restored = true
	found.restoredRoot = root
	return found
}

// gone describes a vanished policy that cannot be restored. Like any broken policy, it denies calls.
func (s source) gone(why string) reading {
	return reading{path: s.path, err: &policy.Error{
		File:    s.machine.Short(s.path),
		Message: "it is gone, and " + why,
		Hint:    "put the file back, or start a new session",
	}}
}
