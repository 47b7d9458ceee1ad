package relay

import (
	"slices"
	"time"

	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// The hook logs every call before the client makes it. That line is how the relay knows that a call has been
// judged. It costs the hook nothing, and every release of the hook writes it.

const (
	// maxPasses bounds those that are kept. Most are for other servers, and the oldest is forgotten first.
	maxPasses = 4096
	// A pass without a call id fits the same call from any client in the project, so it must not last.
	passLifetime = time.Hour
)

// A callKey tells one call from another: by its id, or else by its project and tool, and always by its arguments.
type callKey struct{ id, project, tool, input string }

func callKeyOf(e audit.Entry) callKey {
	if e.CallID != "" {
		return callKey{id: e.CallID, input: e.InputSHA256}
	}
	return callKey{project: e.Project, tool: e.Tool, input: e.InputSHA256}
}

// A pass lets one call through without a second decision.
type pass struct {
	key     callKey
	session string // that the call was counted in
	given   time.Time
}

func passFor(e audit.Entry) pass { return pass{key: callKeyOf(e), session: e.Session, given: e.Time} }

// passes holds one for each call that a hook has let through or asked about since the relay started.
type passes struct {
	log    *audit.Tail
	unused []pass // oldest first
}

func (ps *passes) add(p pass) {
	if len(ps.unused) == maxPasses {
		ps.unused = ps.unused[1:]
	}
	ps.unused = append(ps.unused, p)
}

// take uses up the pass for a call, if there is one. A line that cannot be read gives none.
func (ps *passes) take(key callKey) (pass, bool) {
	for e, err := range ps.log.Read() {
		isHooks := err == nil && e.Event == audit.EventCall && e.By == ""
		// A client makes a call that was asked about only after a yes.
		if isHooks && e.Decision != policy.Deny.String() {
			ps.add(passFor(e))
		}
	}
	for i, p := range slices.Backward(ps.unused) {
		isFresh := key.id != "" || time.Since(p.given) < passLifetime
		if p.key == key && isFresh {
			ps.unused = slices.Delete(ps.unused, i, i+1)
			return p, true
		}
	}
	return pass{}, false
}
