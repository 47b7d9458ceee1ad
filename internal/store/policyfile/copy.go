package policyfile

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strings"

	"hookpin/internal/store/files"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// A sessionCopy is a policy as a session last read it. It stands in if the file
// vanishes, and saves decoding the TOML again while the file stays the same.
//
// It is the file "policy-SCOPE": the hex SHA-256 of the rest, then the version
// "1" and the fields in order, with a NUL before each.
type sessionCopy struct {
	start, root     string
	text, allowText string
	decoded         string // may be empty
}

const copyVersion = "\x001\x00"

func copyName(scope policy.Scope) string { return "policy-" + scope.String() }

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// readCopy returns the session's copy, if it has a whole one. damaged tells a bad copy from none.
func readCopy(session *sessions.Session, scope policy.Scope) (c *sessionCopy, damaged bool) {
	data, err := session.Read(copyName(scope))
	if err != nil {
		return nil, !files.Missing(err) && files.Exists(filepath.Join(session.Dir, copyName(scope)))
	}
	sum, rest, _ := strings.Cut(string(data), copyVersion)
	fields := strings.Split(rest, "\x00")
	if len(fields) != 5 || sum != checksum(data[len(sum):]) {
		return nil, true
	}
	return &sessionCopy{fields[0], fields[1], fields[2], fields[3], fields[4]}, false
}

func (c sessionCopy) write(session *sessions.Session, scope policy.Scope) error {
	content := copyVersion + strings.Join([]string{c.start, c.root, c.text, c.allowText, c.decoded}, "\x00")
	return session.Write(copyName(scope), []byte(checksum([]byte(content))+content))
}

// parseIn is parse, for a session that keeps a copy. A run has its frozen files instead.
func (s *source) parseIn(session *sessions.Session) (*policy.Policy, error) {
	if session == nil || s.machine.RunDir != "" {
		return s.parse()
	}
	kept, damaged := readCopy(session, s.scope)
	// The user can write the state folder, so it must not speak for an administrator's file.
	if s.scope != policy.Organisation {
		s.known = kept
	}
	p, err := s.parse()
	switch {
	case err != nil:
		return nil, err
	case p == nil && damaged:
		return nil, &policy.Error{File: s.machine.Short(s.path), Message: "it is gone, and the session's copy cannot be read", Hint: "put the file back, or start a new session"}
	case p == nil:
		return s.restore(kept)
	}
	now := sessionCopy{start: s.machine.Start, root: s.machine.Root, text: s.text, allowText: s.allowText}
	if kept == nil || *kept != (sessionCopy{now.start, now.root, now.text, now.allowText, kept.decoded}) {
		now.decoded = p.Decoded()
		_ = now.write(session, s.scope) // the audit log reports a state folder that cannot be written
	}
	return p, nil
}

// restore returns the session's copy of a policy that is gone, if it has one.
func (s *source) restore(kept *sessionCopy) (*policy.Policy, error) {
	if kept == nil || s.scope == policy.Project && kept.start != s.machine.Start {
		return nil, nil
	}
	if s.scope == policy.Project {
		s.machine.Root = kept.root
	}
	return policy.Parse(s.machine.Short(s.path)+" (gone; this session's copy)", kept.text, func(string) (string, error) { return kept.allowText, nil })
}
