package policyfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/git"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// LocalPattern is the line with which git ignores the local policy.
const LocalPattern = "**/" + machine.ClaudeDirName + "/" + machine.LocalPolicyName

// LocalPath returns where the local policy is: the person's own additions to the project's.
func LocalPath(m *machine.Machine) string {
	return filepath.Join(m.Root, machine.ClaudeDirName, machine.LocalPolicyName)
}

// newLocalSource returns the source whose reading is the project's policy, which may be nil, with the local one added.
func newLocalSource(m *machine.Machine, project *policy.Policy) source {
	s := newSource(m, policy.Project)
	s.slot = localSlot
	s.path = LocalPath(m)
	s.addsTo = project
	return s
}

// loadUnlessIgnored is load, but takes a local policy that CheckLocal refuses for a missing one.
func (s source) loadUnlessIgnored() reading {
	found := s.load()
	isLocal := s.slot == localSlot && !found.missing()
	if isLocal && CheckLocal(s.machine) != nil {
		return reading{}
	}
	return found
}

// The session's file "local-policy" holds the digest of a git.Stamp, a line end, and what CheckLocal said then.
const localCheckName = "local-policy"

// checkLocalOnce returns CheckLocal's error as text. It reads git's index, which may be large,
// once a session, and again only when that has changed. isNews is set if the answer is a new one.
func checkLocalOnce(m *machine.Machine, session *sessions.Session) (whyIgnored string, isNews bool) {
	stamp := digest(git.Stamp(LocalPath(m)))
	if savedStamp, saved := loadLocalCheck(session); savedStamp == stamp {
		return saved, false
	}
	if unlock, err := session.Lock(localCheckName); err == nil {
		defer unlock()
	}
	savedStamp, saved := loadLocalCheck(session) // another hook may have been first
	if savedStamp == stamp {
		return saved, false
	}
	if err := CheckLocal(m); err != nil {
		whyIgnored = err.Error()
	}
	_ = session.Write(localCheckName, []byte(stamp+"\n"+whyIgnored)) // if that fails, the next call looks again
	return whyIgnored, whyIgnored != saved
}

func loadLocalCheck(session *sessions.Session) (stamp, whyIgnored string) {
	stored, _ := session.Read(localCheckName) // without the file, no stamp matches
	stamp, whyIgnored, _ = strings.Cut(string(stored), "\n")
	return stamp, whyIgnored
}

// CheckLocal returns why a local policy would be ignored here, or nil. One that git
// tracks has come with the repository, and is not the person's own. The file need not exist.
func CheckLocal(m *machine.Machine) error {
	name := m.Short(LocalPath(m))
	tracked, err := git.Tracks(LocalPath(m))
	switch {
	case err != nil:
		err = fmt.Errorf("%s is ignored, because hookpin cannot tell whether git tracks it: %w", name, err)
		return show.Hint(err, `see what "git status" says of the repository`)
	case tracked:
		err = errors.New(name + " is ignored, because git tracks it")
		return show.Hint(err, "if it is yours, run: git rm --cached "+show.ShellWords(name))
	}
	return nil
}

// ExcludeLocal makes git ignore the local policy in this clone. Outside a repository it does nothing.
func ExcludeLocal(m *machine.Machine) error {
	edit, err := git.Exclude(m.Root, LocalPattern)
	if edit == nil {
		return err
	}
	return files.Write(edit.Path, edit.After, 0o644)
}
