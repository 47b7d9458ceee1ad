package standing

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// Of SessionStart's sources, these two say whether the client is new. After any other it may be either.
const (
	sourceStartup = "startup"
	sourceClear   = "clear"
)

// Start checks the session's servers afresh, and tells the person what is wrong. source is SessionStart's.
func (t *Tracker) Start(ctx context.Context, source string) {
	checks, err := t.checkSession(ctx, source)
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
	t.TellOfRelays()
}

// checkSession checks every server that no relay guards, and replaces the session's state.
// It returns no checks if another registration of the hook has just done the same.
func (t *Tracker) checkSession(ctx context.Context, source string) ([]savedCheck, error) {
	asked := time.Now().UnixNano()
	direct, start := t.sortServers(source)
	if len(direct) > 0 {
		t.announceWait()
	}
	unlock := t.lock(stateFolder)
	defer unlock()
	if earlier, ok := t.loadStart(); ok && earlier.Time >= asked {
		return nil, nil
	}

	// What this client loaded in its last session still counts, whatever a new check would find.
	checks := t.inheritExposed(source)
	direct = slices.DeleteFunc(direct, func(s claude.Server) bool {
		return slices.ContainsFunc(checks, func(c savedCheck) bool { return c.server() == Identity(s) })
	})
	for _, r := range t.checkAll(ctx, direct) {
		if !r.LeftOut() {
			checks = append(checks, newSavedCheck(r))
			t.log(r.Entry(t.Machine, audit.EventSession))
		}
	}

	err := os.RemoveAll(filepath.Join(t.Session.Dir, stateFolder)) // a resumed session has new servers
	for _, c := range checks {
		err = errors.Join(err, t.saveCheck(c))
	}
	if err != nil {
		return checks, err // and with no startedFile, each prompt checks again
	}
	start.Version = stateVersion
	start.Time = time.Now().UnixNano()
	return checks, writeJSON(t.Session, startedFile, start)
}

// sortServers returns the servers that the hook must check itself, and names the others in start.
func (t *Tracker) sortServers(source string) (direct []claude.Server, start sessionStart) {
	// An older client does not say whether it has anyone to ask.
	clientAsks := t.Machine.Env.Get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
	for _, s := range t.Config().Servers {
		// A new client starts its relays beside this hook, so their records may not be there yet.
		// After /clear they are, and then a running relay counts and the configuration does not.
		relayed := s.Relayed
		if source == sourceClear {
			record, _ := t.relayRecord(Identity(s))
			relayed = record != nil
		}
		switch {
		case s.Disabled:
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

// HoldPrompt says why the person's prompt must be held, or returns "" if it need not be. It is held while
// the model would read unapproved text of a server that the policy denies. Each such server is logged.
func (t *Tracker) HoldPrompt(ctx context.Context) (why string) {
	var holding []savedCheck
	for _, c := range t.promptChecks(ctx) {
		if !t.holdsPrompt(c) {
			continue
		}
		holding = append(holding, c)
		rule := "pins"
		if c.denied() {
			rule = "servers"
		}
		t.log(audit.Entry{
			Server:   c.Name,
			Status:   c.Facts.Status.String(),
			Decision: policy.Deny.String(),
			Rules:    []string{rule},
			Note:     "the prompt was held",
		})
	}
	return t.describe(holding)
}

func (t *Tracker) holdsPrompt(c savedCheck) bool {
	if !c.Exposed || t.decide(c).Effect != policy.Deny {
		return false
	}
	if t.Layers.Broken() != nil {
		// The broken policy may have allowed the server, and repairing the policy takes a prompt.
		// So only what is known to be wrong holds one.
		return c.Facts.Status == policy.PinChanged || c.denied()
	}
	return true
}

// promptChecks returns an up-to-date check of every server that may have text exposed.
func (t *Tracker) promptChecks(ctx context.Context) []savedCheck {
	checks, complete := loadExposed(t.Session)
	start, started := t.loadStart()
	if started && complete {
		return t.refresh(ctx, append(checks, t.startedUnasked(start)...))
	}
	// SessionStart did not run to its end, or its state is damaged, or another release wrote it.
	checks, _ = t.checkSession(ctx, sourceClear)
	if checks == nil {
		checks, _ = loadExposed(t.Session) // another registration of the hook may have been first
	}
	return checks
}

// startedUnasked returns the pending servers, as yet unverified, if the client turns out to
// have started them. SessionStart cannot know, since it is not told the permission mode.
func (t *Tracker) startedUnasked(start sessionStart) []savedCheck {
	if !t.Bypass {
		return nil
	}
	var checks []savedCheck
	for _, name := range start.Pending {
		c := savedCheck{Name: name, Source: claude.Project, Facts: policy.PinFacts{Status: policy.PinUnverified}}
		if _, checked := t.loadCheck(c.server()); !checked {
			checks = append(checks, c)
		}
	}
	return checks
}

// refresh checks again, all at once, each server that the person may since have pinned or allowed.
func (t *Tracker) refresh(ctx context.Context, checks []savedCheck) []savedCheck {
	var wg sync.WaitGroup
	for i, c := range checks {
		pinMoved := c.Stamp != t.pinStamp(c.server())
		if pinMoved || c.denied() || c.inconclusive() {
			wg.Go(func() { checks[i] = t.recheck(ctx, c.server()) })
		}
	}
	wg.Wait()
	return checks
}
