package policyfile

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// A sessionCopy is the last sound policy that a session accepted. It stands in if the file vanishes, as when the
// agent deletes it or checks out a branch without it. While the file exists, the copy has no part in any decision.
//
// It is the session's file "policy-SCOPE": a checksum, a line end, and this type as JSON. The checksum is the hex
// SHA-256 of the JSON. It catches damage; it has no key, and does not catch forgery.
type sessionCopy struct {
	Start    string            `json:"start"` // where the session was started
	Root     string            `json:"root"`  // the project root at the time
	Text     string            `json:"text"`
	Included []policy.Document `json:"included"`
}

func (c sessionCopy) encode() string {
	body, _ := json.Marshal(c) // strings always encode
	return checksum(string(body)) + "\n" + string(body)
}

func decodeCopy(stored string) (c sessionCopy, ok bool) {
	sum, body, _ := strings.Cut(stored, "\n")
	err := json.Unmarshal([]byte(body), &c)
	return c, err == nil && sum == checksum(body)
}

func checksum(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }

func copyName(which slot) string { return "policy-" + which.String() }

func saveCopy(session *sessions.Session, m *machine.Machine, which slot, found reading) {
	current := sessionCopy{Start: m.Start, Root: m.Root, Text: found.text, Included: found.included}
	// The audit log reports a state folder that cannot be written.
	_ = session.Write(copyName(which), []byte(current.encode()))
}

// restoreCopy returns the session's copy of a policy whose file is missing, if the session had such a policy.
func (s source) restoreCopy(session *sessions.Session) reading {
	if !session.Has(copyName(s.slot)) {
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
		if saved.Start != s.machine.Start {
			return reading{} // the session was resumed in another project
		}
		// The root is found by the policy's file, so the session keeps the one that it had.
		root = saved.Root
		s = newSource(s.machine.WithRoot(root), s.scope)
	}
	found := s.parse(s.machine.Short(s.path)+" (gone; this session's copy)", saved.Text, replay(saved.Included))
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
