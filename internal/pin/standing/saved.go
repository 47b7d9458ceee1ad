package standing

import (
	"errors"
	"slices"
	"time"

	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/policy"
)

// A savedCheck is what a session remembers of the last check of a server that
// is not relayed. It holds no secret, and in its messages no text that a server wrote.
type savedCheck struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	Source  string `json:"source"`
	Time    int64  `json:"time"`   // when the check ended, in nanoseconds since 1970
	Stamp   string `json:"stamp"`  // of the pin file
	Launch  string `json:"launch"` // its hash

	Facts policy.PinFacts `json:"facts"`
	Hint  string          `json:"hint,omitempty"` // the next step, if that is not the usual one for the status

	// Partial is set if only some tools or prompts differ, so that the other tools can be called.
	Partial bool `json:"partial,omitempty"`
	// Tools holds the client's names of the tools that match the pin.
	Tools []string `json:"tools,omitempty"`

	// Exposed is the fact of that name for the policy: the model may read text of this server's that nobody accepted.
	Exposed bool `json:"exposed,omitempty"`
	// Unaccepted holds the hashes of that text, as far as it is known.
	Unaccepted []string `json:"unapproved,omitempty"`
	// LastMatch is the hash of all that was served when the server last matched its pin.
	LastMatch string `json:"last_match,omitempty"`
}

func (c savedCheck) server() policy.Server { return policy.Server{Name: c.Name, Source: c.Source} }

func (c savedCheck) denied() bool { return c.Facts.Denial != "" }

// inconclusive reports whether the server could not be compared with its pin, so that another try may do better.
func (c savedCheck) inconclusive() bool {
	return c.Facts.Status == policy.PinUnverified || c.Facts.Status == policy.PinBroken
}

// finding returns what the check means for calls.
func (c savedCheck) finding() finding {
	restMatches := c.Facts.Status == policy.PinOK || c.Partial
	if restMatches {
		return finding{status: policy.PinOK, denial: c.Facts.Denial, byTool: true, matching: c.Tools}
	}
	return finding{status: c.Facts.Status, detail: c.Facts.Detail, denial: c.Facts.Denial}
}

// newSavedCheck returns what is worth remembering of a result.
func newSavedCheck(r Result) savedCheck {
	c := savedCheck{
		Version: stateVersion,
		Name:    r.Server.Name,
		Source:  r.Server.Source,
		Time:    time.Now().UnixNano(),
		Stamp:   r.stamp,
		Launch:  r.Launch.Hash,
		Facts: policy.PinFacts{
			Status: r.Facts.Status,
			Detail: r.Facts.Detail,
			Basis:  policy.ByRecord,
			Denial: r.Decision().Denial,
		},
		Exposed: mayHaveLoadedUnaccepted(r),
	}
	switch r.Facts.Status {
	case policy.PinOK:
		c.Tools = matchingTools(r)
		c.LastMatch = r.Served.Hash()
	case policy.PinChanged:
		c.Partial = !r.Drift.Whole()
		if c.Partial {
			c.Tools = matchingTools(r)
		}
		for _, change := range r.Drift {
			if change.How != pin.Removed {
				c.Unaccepted = append(c.Unaccepted, change.Served.Hash)
			}
		}
		if r.ranNewest() {
			c.Hint = "it is not relayed, so the agent runs its newest release; review that in another terminal: " +
				r.Slot.Command("pin") + " --upgrade"
		}
	case policy.PinUnpinned:
		if isProjectLaunch(r) {
			c.Unaccepted = []string{r.Launch.Hash}
		}
	case policy.PinUnverified, policy.PinBroken:
		_, c.Hint = mcp.SplitCause(r.Cause)
	}
	return c
}

// mayHaveLoadedUnaccepted reports whether the client may have loaded text of the server's
// that nobody accepted. That is only a fact: whether it holds a prompt is for the policy to say.
func mayHaveLoadedUnaccepted(r Result) bool {
	switch {
	case r.Decision().Denial != "":
		return true // the client runs it, and no pin can accept a server that is denied
	case r.Facts.Status == policy.PinBroken:
		return true // there is no telling what was accepted
	case r.Facts.Status == policy.PinUnpinned:
		return isProjectLaunch(r) // a personal server is one that the person chose and added
	case errors.Is(r.Cause, errNoConsent):
		return r.Server.Starts // the hook has not listed it, but the client may have
	case errors.Is(r.Cause, ErrInterrupted):
		return true // likewise
	case r.Cause != nil:
		return false // it failed to answer the hook, so most likely it gave the client nothing either
	}
	return r.Drift.Unaccepted()
}

// isProjectLaunch reports whether the server has an entry that came with the project.
func isProjectLaunch(r Result) bool { return r.Server.Shipped && r.Launch.Hash != "" }

// matchingTools returns savedCheck.Tools for a server that was listed.
func matchingTools(r Result) []string {
	return catalogueOf(r.Served.Of(pin.KindTool)).MatchingTools(r.Server.Name, r.Pinned)
}

// followUp returns what to save of a new result for a server that the session has checked before.
//
// The client keeps the launch and the definitions that it loaded until it restarts. A new
// check sees only the files and the server as they are now, so three cases correct it:
//
//  1. A denied launch was edited or removed. The denied one still runs, so the earlier check stays.
//  2. Only the pin has moved, as on another branch. What the model reads was accepted.
//  3. The client loaded unaccepted text that is neither pinned nor served now. The model still reads it.
func followUp(earlier savedCheck, r Result) savedCheck {
	c := newSavedCheck(r)
	if c.LastMatch == "" {
		c.LastMatch = earlier.LastMatch
	}

	judgedSameLaunch := r.Facts.Basis == policy.ByLaunch && earlier.Launch == c.Launch
	if earlier.denied() && !judgedSameLaunch {
		earlier.Stamp = c.Stamp
		return earlier
	}

	matchedEarlierPin := c.LastMatch != "" && !earlier.Exposed
	listedOtherText := r.Served != nil && r.Served.Hash() != c.LastMatch
	if matchedEarlierPin && !listedOtherText && !c.denied() {
		c.Exposed = false
		c.Unaccepted = nil
		return c
	}

	leftover := unaccountedFor(earlier.Unaccepted, c.Unaccepted, r.Pinned)
	if len(leftover) == 0 {
		return c
	}
	c.Exposed = true
	c.Unaccepted = append(c.Unaccepted, leftover...)
	if r.Pinned != nil {
		// Pinning cannot accept text that is not served, so all of the server is in doubt.
		c.Facts.Status = policy.PinChanged
		c.Facts.Detail = "this session has loaded definitions that the pin does not hold"
		c.Hint = "restart the agent"
		c.Partial = false
		c.Tools = nil
	}
	return c
}

// unaccountedFor returns the hashes in loaded that are neither in served nor in the pin.
func unaccountedFor(loaded, served []string, pinned *pin.Pin) []string {
	if pinned != nil && pinned.Script {
		return nil // its hashes are of another kind, so none could ever be found there
	}
	accounted := map[string]bool{}
	for _, hash := range served {
		accounted[hash] = true
	}
	if pinned != nil {
		for _, item := range pinned.Items {
			for _, hash := range item.Hashes() {
				accounted[hash] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(loaded), func(hash string) bool { return accounted[hash] })
}
