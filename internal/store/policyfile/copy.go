package policyfile

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"hookpin/internal/store/files"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// A sessionCopy is a policy as a session last read it. It stands in if the file vanishes, as when the agent
// deletes it or checks out a branch without it. While the file exists, the copy has no part in any decision.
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

func (s source) copyName() string { return "policy-" + s.scope.String() }

// saveOrRestore saves a copy of the policy that was found, or, if none was, returns the session's copy.
func (s source) saveOrRestore(session *sessions.Session, found reading) (reading, error) {
	if found.policy == nil {
		return s.restoreCopy(session)
	}
	s.saveCopy(session, found)
	return found, nil
}

func (s source) saveCopy(session *sessions.Session, found reading) {
	current := sessionCopy{start: s.machine.Start, root: s.machine.Root, text: found.text, allowText: found.allowText}
	encoded := current.encode()
	if stored, _ := session.Read(s.copyName()); string(stored) != encoded {
		_ = session.Write(s.copyName(), []byte(encoded)) // the audit log reports a state folder that cannot be written
	}
}

// restoreCopy returns the session's copy of a policy whose file is missing. If the
// session never had such a policy, it returns no policy and no error.
func (s source) restoreCopy(session *sessions.Session) (reading, error) {
	if !files.Exists(filepath.Join(session.Dir, s.copyName())) {
		return reading{}, nil
	}
	// The user can write the copy, and the top layer can switch built-in rules off for those below it.
	// So the copy shows only that the organisation had a policy, and never what that said.
	if s.scope == policy.Organisation {
		return reading{}, s.gone("the session's copy cannot stand in for an administrator's file")
	}
	stored, err := session.Read(s.copyName())
	saved, ok := decodeCopy(string(stored))
	if err != nil || !ok {
		return reading{}, s.gone("the session's copy cannot be read")
	}

	var found reading
	restored := *s.machine
	if s.scope == policy.Project {
		if saved.start != s.machine.Start {
			return reading{}, nil // the session was resumed in another project
		}
		found.restoredRoot = saved.root
		restored.Root = saved.root
	}
	name := restored.Short(s.path) + " (gone; this session's copy)"
	include := func(string) (string, error) { return saved.allowText, nil }
	found.policy, err = policy.Parse(name, saved.text, include)
	return found, err
}

// gone describes a vanished policy that cannot be restored. Like any broken policy, it denies calls.
func (s source) gone(why string) error {
	return &policy.Error{
		File:    s.machine.Short(s.path),
		Message: "it is gone, and " + why,
		Hint:    "put the file back, or start a new session",
	}
}
