package policyfile

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// An accepted is the policies as the person last accepted them in a session.
//
// It is the session's file "policies": one line, and then this type as JSON. The line is the digest of the
// set of policies, so that a call under unchanged ones reads no further. While a change waits to be accepted,
// the line is empty.
type accepted struct {
	Version int                  `json:"version"`
	Start   string               `json:"start"` // where the session was started
	Files   [slotCount]savedFile `json:"files"`

	// Logged and Told are the digests of the latest change that is in the log, and that the person was told of.
	Logged string `json:"logged"`
	Told   string `json:"told"`
}

// A savedFile is one reading. The zero value stands for a missing file.
type savedFile struct {
	Digest   string            `json:"digest"`
	Path     string            `json:"path"`
	Broken   bool              `json:"broken"`
	Text     string            `json:"text"`
	Included []policy.Document `json:"included"`
}

// isBackIn reports whether r is this very policy on the disk again, as after "git stash -u" and "git stash pop".
func (f savedFile) isBackIn(r reading) bool {
	bothSound := !f.Broken && r.policy != nil
	sameTexts := r.text == f.Text && slices.Equal(r.included, f.Included)
	return bothSound && sameTexts && !r.restored && r.path == f.Path
}

// changedIn returns the path of the first file in which r differs: the policy, or else one that it names.
func (f savedFile) changedIn(r reading) string {
	isSamePolicy := r.text == f.Text && r.path == f.Path && !r.restored
	i := slices.IndexFunc(r.included, func(file policy.Document) bool { return !slices.Contains(f.Included, file) })
	if isSamePolicy && i >= 0 {
		return r.included[i].Path
	}
	return cmp.Or(r.path, f.Path)
}

const (
	acceptedName    = "policies"
	acceptedVersion = 1
)

// digests tell, for each slot, whether it holds the same as before. That of a missing file is empty.
type digests [slotCount]string

func (all set) digests() (each digests) {
	for i, r := range all.readings {
		if r.missing() {
			continue
		}
		parts := []string{r.path, r.text, fmt.Sprint(r.err != nil, r.restored)}
		for _, file := range r.included {
			parts = append(parts, file.Path, file.Text)
		}
		each[i] = digest(parts...)
	}
	return each
}

// digestOfSet returns one digest for all the policies of a session that starts at m.Start.
func digestOfSet(m *machine.Machine, each digests) string {
	return digest(append(each[:], m.Start)...)
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintln(hash, len(part))
		_, _ = io.WriteString(hash, part) // a hash takes anything
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// isAccepted reports whether the session's file, stored, says that it has accepted just these policies.
func isAccepted(stored []byte, all set) bool {
	return bytes.HasPrefix(stored, []byte(digestOfSet(all.machine, all.digests())+"\n"))
}

func decodeAccepted(stored []byte) (a accepted, err error) {
	_, body, _ := bytes.Cut(stored, []byte("\n"))
	if err := json.Unmarshal(body, &a); err != nil || a.Version != acceptedVersion {
		return accepted{}, errors.New("it is damaged, or from a newer hookpin")
	}
	return a, nil
}

// save writes a in place of stored, unless that would change nothing.
func (a *accepted) save(session *sessions.Session, stored []byte, firstLine string) {
	body, _ := json.Marshal(a) // strings always encode
	if encoded := append([]byte(firstLine+"\n"), body...); !bytes.Equal(encoded, stored) {
		_ = session.Write(acceptedName, encoded) // the audit log reports a state folder that cannot be written
	}
}

// accept takes over one slot of the current set, whose digest is given.
func (a *accepted) accept(session *sessions.Session, current set, which slot, digest string) {
	r := current.readings[which]
	a.Files[which] = savedFile{Digest: digest, Path: r.path, Broken: r.err != nil, Text: r.text, Included: r.included}
	// The local policy has no copy: whoever deletes it wants its exceptions gone.
	if r.policy != nil && !r.restored && which != localSlot {
		saveCopy(session, current.machine, which, r)
	}
}

// earlierSet parses the accepted policies again. One that was broken holds nothing, or it could never be
// repaired: what is in its slot now stands in for it.
func (a *accepted) earlierSet(current set) set {
	m := current.machine.WithoutPolicy()
	if path := a.Files[projectSlot].Path; path != "" {
		m = m.WithRoot(filepath.Dir(filepath.Dir(path))) // ROOT/.claude/hookpin.toml
	}
	return readSet(m, func(s source) reading {
		saved := a.Files[s.slot]
		if saved.Digest == "" {
			return reading{}
		}
		s.path = saved.Path
		found := s.parse(m.Short(s.path)+" (before it changed)", saved.Text, replay(saved.Included))
		if saved.Broken || found.err != nil {
			return current.readings[s.slot]
		}
		return found
	})
}
