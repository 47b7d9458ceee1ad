package standing

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// A clientAge is what is known of the client's process when all of a session's servers are checked.
type clientAge int

const (
	newClient     clientAge = iota // it has loaded nothing before, and is starting its relays beside this hook
	runningClient                  // it has loaded its servers, and its relays have their records
	eitherClient                   // as on a resume, which may be "claude --resume" or "/resume"
)

// clientAgeAt returns what SessionStart's source says of the client.
func clientAgeAt(source string) clientAge {
	switch source {
	case "startup":
		return newClient
	case "clear":
		return runningClient
	}
	return eitherClient
}

// Start checks the session's servers afresh, and tells the person what is wrong. source is SessionStart's.
func (t *Tracker) Start(ctx context.Context, source string) {
	began := time.Now()
	checks, err := t.checkSession(ctx, clientAgeAt(source))
	if err != nil {
		t.Notify("the servers' verdicts cannot be kept, so they are checked again and again: " + err.Error() +
			"\nhint: make " + t.Machine.Short(t.Machine.StateDir) + " writable")
	}
	var wrong []savedCheck
	for _, c := range checks {
		// The person hears of drift even if the policy allows it.
		if t.decide(c).Effect != policy.Allow || c.Facts.Status == policy.PinChanged {
			wrong = append(wrong, c)
		}
	}
	if len(wrong) > 0 {
		t.Notify(t.describe(wrong))
	}
	if clientAgeAt(source) != runningClient {
		t.awaitRelays(ctx, began)
	}
	t.TellOfRelays()
}

// checkSession checks every server that no relay guards, and replaces the session's state.
// It returns no checks if another registration of the hook has just done the same.
func (t *Tracker) checkSession(ctx context.Context, age clientAge) ([]savedCheck, error) {
	asked := time.Now().UnixNano()
	direct, start := t.sortServers(age)
	if len(direct) > 0 {
		t.announceWait()
	}
	unlock := t.lock(stateFolder)
	defer unlock()
	if earlier, ok := t.loadStart(); ok && earlier.Time >= asked {
		return nil, nil
	}

	// What this client loaded in its last session still counts, whatever a new check would find.
	checks := t.inheritExposed(age)
	direct = slices.DeleteFunc(direct, func(s claude.Server) bool {
		return slices.ContainsFunc(checks, func(c savedCheck) bool { return c.server() == Identity(s) })
	})
	results, interrupted := t.check(ctx, direct)
	for _, r := range results {
		if !r.LeftOut() {
			checks = append(checks, newSavedCheck(r))
			t.log(r.Entry(t.Machine, audit.EventSession))
		}
	}

	err := os.RemoveAll(filepath.Join(t.Session.Dir, stateFolder)) // a resumed session has new servers
	for _, c := range checks {
		err = errors.Join(err, t.saveCheck(c))
	}
	if err != nil || interrupted != nil {
		return checks, err // and with no startedFile, the next prompt checks again
	}
	start.Version = stateVersion
	start.Time = time.Now().UnixNano()
	return checks, writeJSON(t.Session, startedFile, start)
}

// sortServers returns the servers that the hook must check itself, and names the others in start.
func (t *Tracker) sortServers(age clientAge) (direct []claude.Server, start sessionStart) {
	clientAsks := t.isAttended()
	for _, s := range t.Config().Servers {
		// Until a relay has had time to write its record, only the configuration can say that there is one.
		relayed := s.Relayed
		if age == runningClient {
			record, _ := t.relayRecord(Identity(s))
			relayed = record != nil
		}
		switch {
		case s.Disabled, s.Ignored:
		case relayed:
			start.Relayed = append(start.Relayed, s.Name)
		case clientAsks && !t.Starts(s):
			start.Pending = append(start.Pending, s.Name)
		default:
			direct = append(direct, s)
		}
	}
	return direct, start
}
