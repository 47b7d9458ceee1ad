package policyfile

import (
	"encoding/json"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// A Version is the policies at one time, and the machine with the project root that goes with them.
type Version struct {
	Machine *machine.Machine
	Layers  policy.Layers
}

// An Occasion is the hook event for which a session reads its policies.
type Occasion struct {
	// Accepts reports whether the event accepts every change, as the person's own prompt does.
	// It is asked only if something has changed.
	Accepts func() bool
	// Ran is the id of the call that has just run, if one has. See Policies.Cover.
	Ran string
	// Unseen is set if the person may not see a notice, so that it must be given again.
	Unseen bool
}

// Policies are what a session decides by. If a policy changes and the person has not accepted that, the
// version that they last accepted holds beside the new one. So it does not matter how the file was changed.
type Policies struct {
	Current Version
	Earlier *Version // nil unless a change waits to be accepted

	// Each of these is set once, however many hooks run at the same time.
	Change       *Change // one that no question covered
	LocalIgnored string  // why the local policy is ignored

	session *sessions.Session
	current set
}

// A Change is news for the person.
type Change struct {
	Files  []ChangedFile // empty if what the session had accepted cannot be read
	Logged bool          // it has been reported before, where the person may not have seen it
}

// A ChangedFile is one policy that has changed, or a file that it names.
type ChangedFile struct {
	Layer    string // "organisation", "user", "project" or "local"
	Path     string
	Restored bool // the file is gone, and the session's copy stands in
}

// ForSession is Layers for a running session.
func ForSession(m *machine.Machine, session *sessions.Session, occasion Occasion) *Policies {
	p := &Policies{session: session}
	if m.RunDir != "" { // a run reads frozen files, which do not change
		p.setCurrent(readSet(m, source.load))
		return p
	}
	if stored, err := session.Read(acceptedName); err == nil {
		if all := readSet(m, p.load); isAccepted(stored, all) {
			p.setCurrent(all)
			return p
		}
	}
	// Under the lock all is read again, since another hook may have accepted a newer version meanwhile.
	if unlock, err := session.Lock(acceptedName); err == nil {
		defer unlock()
	}
	p.setCurrent(readSet(m, p.loadOrRestore))
	p.compare(occasion)
	return p
}

// Peek returns the versions that hold in a session. Unlike ForSession it accepts, reports and writes nothing.
func Peek(m *machine.Machine, session *sessions.Session) *Policies {
	p := &Policies{session: session}
	p.setCurrent(readSet(m, source.loadUnlessIgnored))
	stored, _ := session.Read(acceptedName) // without it, no earlier version is known
	a, err := decodeAccepted(stored)
	applies := err == nil && a.Start == m.Start && m.RunDir == ""
	if applies && !isAccepted(stored, p.current) {
		p.holdEarlier(&a)
	}
	return p
}

func (p *Policies) holdEarlier(a *accepted) {
	earlier := a.earlierSet(p.current)
	p.Earlier = &Version{Machine: earlier.machine, Layers: earlier.layers()}
}

func (p *Policies) setCurrent(all set) {
	p.current = all
	p.Current = Version{Machine: all.machine, Layers: all.layers()}
}

func (p *Policies) load(s source) reading {
	if s.slot != localSlot {
		return s.load()
	}
	if !files.Exists(s.path) {
		return reading{}
	}
	whyIgnored, isNews := checkLocalOnce(s.machine, p.session)
	if isNews {
		p.LocalIgnored = whyIgnored
	}
	if whyIgnored != "" {
		return reading{}
	}
	return s.load()
}

func (p *Policies) loadOrRestore(s source) reading {
	if found := p.load(s); !found.missing() || s.slot == localSlot {
		return found
	}
	return s.restoreCopy(p.session)
}

// compare accepts those changes that the occasion allows for, holds the others, and saves the outcome.
func (p *Policies) compare(occasion Occasion) {
	m := p.current.machine
	stored, readErr := p.session.Read(acceptedName)
	a, decodeErr := decodeAccepted(stored)
	// A session that was resumed in another project starts afresh.
	isFirst := decodeErr != nil || a.Start != m.Start
	if isFirst {
		a = accepted{Version: acceptedVersion, Start: m.Start}
	}
	if readErr == nil && decodeErr != nil {
		p.Change = &Change{}
	}

	now := p.current.digests()
	changed := p.acceptCovered(&a, now, occasion.Ran)
	whole := digestOfSet(m, now)
	if !isFirst && changed != nil {
		p.report(&a, changed, whole, occasion.Unseen)
		if !occasion.Accepts() {
			p.holdEarlier(&a)
			a.save(p.session, stored, "")
			return
		}
	}
	for _, which := range changed {
		a.accept(p.session, p.current, which, now[which])
	}
	a.Logged, a.Told = "", ""
	a.save(p.session, stored, whole)
}

// acceptCovered accepts the changes that were made during a call for which Cover was called, and
// returns the other slots that have changed. A yes does not cover a file that had changed before the question.
func (p *Policies) acceptCovered(a *accepted, now digests, callID string) (changed []slot) {
	beforeCall, covers := p.loadCover(callID)
	for which := range slotCount {
		was := a.Files[which].Digest
		switch {
		case now[which] == was:
		case covers && beforeCall[which] == was, a.Files[which].isBackIn(p.current.readings[which]):
			a.accept(p.session, p.current, which, now[which])
		default:
			changed = append(changed, which)
		}
	}
	return changed
}

// report sets p.Change, unless the person has been told of the set of policies with this digest.
func (p *Policies) report(a *accepted, changed []slot, digest string, unseen bool) {
	logged := a.Logged == digest
	repeatsUnseen := logged && unseen
	if a.Told == digest || repeatsUnseen {
		return
	}
	p.Change = &Change{Logged: logged}
	for _, which := range changed {
		r := p.current.readings[which]
		file := ChangedFile{Layer: which.String(), Path: a.Files[which].changedIn(r), Restored: r.restored}
		p.Change.Files = append(p.Change.Files, file)
	}
	a.Logged = digest
	if !unseen {
		a.Told = digest
	}
}

// Cover notes that the person is being asked whether a call may change a policy. If the call runs, what
// changes until then is accepted. The note is the digests of the current policies, as JSON, in "cover-DIGEST".
func (p *Policies) Cover(callID string) {
	if callID == "" || p.current.machine.RunDir != "" {
		return
	}
	data, _ := json.Marshal(p.current.digests()) // strings always encode
	_ = p.session.Write(coverName(callID), data) // without the note, the change waits for the next prompt
}

func (p *Policies) loadCover(callID string) (beforeCall digests, covers bool) {
	if callID == "" {
		return beforeCall, false
	}
	data, err := p.session.Read(coverName(callID))
	if err == nil {
		err = json.Unmarshal(data, &beforeCall)
	}
	return beforeCall, err == nil
}

func coverName(callID string) string { return "cover-" + digest(callID) }
