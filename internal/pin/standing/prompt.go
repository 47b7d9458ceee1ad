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
	var holding []savedCheck
	for _, c := range t.refresh(ctx, t.maybeExposed(ctx)) {
		decision := t.decide(c)
		if !decision.HoldsPrompt {
			continue
		}
		holding = append(holding, c)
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
