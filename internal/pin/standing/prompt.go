package standing

import (
	"context"
	"slices"
	"sync"

	"hookpin/internal/claude"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// HoldPrompt says why the person's prompt must be held, or returns "" if it need not be. It puts
// each server that may have text exposed to the policy, and logs those that hold the prompt.
func (t *Tracker) HoldPrompt(ctx context.Context) (why string) {
	holding := t.holding(ctx)
	for _, c := range holding {
		decision := t.decide(c)
		t.log(audit.Entry{
			Server:   c.Name,
			Status:   c.Facts.Status.String(),
			Decision: decision.Effect.String(),
			Rules:    decision.Rules(),
			Note:     "the prompt was held",
		})
	}
	return t.describe(holding)
}

// A Hold is a server that holds the session's prompts, and how it stands.
type Hold struct {
	Server policy.Server
	Facts  policy.PinFacts
}

// Holds returns the servers that hold the session's prompts.
func (t *Tracker) Holds(ctx context.Context) (holds []Hold) {
	if t.AsPinned {
		return nil
	}
	for _, c := range t.holding(ctx) {
		holds = append(holds, Hold{Server: Subject(t.Machine, c.server()), Facts: c.Facts})
	}
	return holds
}

func (t *Tracker) holding(ctx context.Context) []savedCheck {
	checks := t.refresh(ctx, t.maybeExposed(ctx))
	return slices.DeleteFunc(checks, func(c savedCheck) bool { return !t.decide(c).HoldsPrompt })
}

// maybeExposed returns the last check of every server that may have text exposed.
func (t *Tracker) maybeExposed(ctx context.Context) []savedCheck {
	checks, complete := loadExposed(t.Session)
	start, started := t.loadStart()
	if started && complete {
		return append(checks, t.startedUnasked(start)...)
	}
	// SessionStart did not run to its end, or its state is damaged, or another release wrote it.
	checks, _ = t.checkSession(ctx, runningClient)
	if checks == nil {
		checks, _ = loadExposed(t.Session) // another registration of the hook may have been first
	}
	return slices.DeleteFunc(checks, func(c savedCheck) bool { return !c.Exposed })
}

// startedUnasked returns the pending servers, as yet unverified, if the client turns out to
// have started them. SessionStart cannot know, since it is not told the permission mode.
func (t *Tracker) startedUnasked(start sessionStart) []savedCheck {
	if !t.Bypass {
		return nil
	}
	var checks []savedCheck
	for _, name := range start.Pending {
		source := claude.Project
		if s, configured := t.Config().Find(name); configured && s.Shipped {
			source = s.Source // a plugin's, perhaps
		}
		c := savedCheck{Name: name, Source: source, Facts: policy.PinFacts{Status: policy.PinUnverified}}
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
		if !t.stillHolds(c) {
			wg.Go(func() { checks[i] = t.recheck(ctx, c.server()) })
		}
	}
	wg.Wait()
	return checks
}
