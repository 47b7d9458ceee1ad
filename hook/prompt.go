package hook

import (
	"slices"

	"hookpin/internal/pin/standing"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// promptSubmit holds the prompt while the model would read text that nobody
// approved. It is the last moment at which a hook can keep a definition from it.
func (e *event) promptSubmit() (Reply, error) {
	k := e.keeper()
	holds := slices.DeleteFunc(k.Exposed(), func(v standing.Verdict) bool { return !e.holds(v) })
	e.tellOfRelays(k)
	if len(holds) == 0 {
		return Reply{}, nil
	}
	for _, v := range holds {
		entry := audit.Entry{Server: v.Name, Status: v.Status.String(), Decision: policy.Deny.String(), Rules: []string{"pins"}, Note: "the prompt was held"}
		if v.Denial != "" {
			entry.Rules = []string{"servers"}
		}
		e.log(entry, true)
	}
	reason := "hookpin is holding this prompt, because the model would read MCP definitions that nobody has approved.\n" +
		e.describe(holds) +
		"\nTo accept, follow the hint and send the prompt again. To reject, restore or remove the server and restart Claude Code."
	return Reply{Decision: policy.Deny, Reason: reason}, nil
}

// holds reports whether the policy's answer to an exposed server is deny.
func (e *event) holds(v standing.Verdict) bool {
	if e.broken != nil && v.Status != policy.PinChanged && v.Denial == "" {
		return false // the broken policy may have allowed it, and repairing that takes a prompt
	}
	if v.Denial != "" || e.pinEffect(v) == policy.Deny {
		return true
	}
	// Patience with servers that cannot be listed must not let a damaged pin stand for any text.
	v.Status = policy.PinChanged
	return v.Broken && e.pinEffect(v) == policy.Deny
}
