package hook

import (
	"context"

	"hookpin/policy"
)

// promptSubmit holds the prompt while the model would read a denied file, or text that
// nobody accepted. It is the last moment at which a hook can keep either from it.
func (e *event) promptSubmit(ctx context.Context) (Reply, error) {
	why, err := e.holdForMentions(ctx)
	if err != nil {
		return Reply{}, err
	}
	if why != "" {
		return Reply{Decision: policy.Deny, Reason: why}, nil
	}
	why = e.servers.HoldPrompt(ctx)
	if why == "" && e.earlier != nil {
		why = e.earlier.HoldPrompt(ctx)
	}
	e.servers.TellOfRelays()
	if why == "" {
		return Reply{}, nil
	}
	reason := "hookpin is holding this prompt, " +
		"because the model would read MCP definitions that nobody has accepted.\n" +
		why + "\nTo accept, follow the hint and send the prompt again. " +
		"To reject, restore or remove the server and restart " + e.machine.ClientName() + "."
	return Reply{Decision: policy.Deny, Reason: reason}, nil
}
