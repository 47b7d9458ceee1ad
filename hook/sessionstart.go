package hook

import (
	"context"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/gather"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/policyfile"
)

// sessionStart logs the session, checks its servers, and tells the person what is wrong. It cannot stop the client.
func (e *event) sessionStart(ctx context.Context) (Reply, error) {
	if claude.AnswerProbe(e.machine, e.sessionID) {
		return Reply{}, nil // "hookpin doctor" only wants to know that the hook fires
	}
	e.session.Sweep(time.Now())
	if err := policyfile.Faults(e.servers.Layers); err != nil {
		e.notify("the policy is broken, so tool calls are denied until it is repaired.\n" + err.Error())
	}
	e.log(audit.Entry{})

	e.setTrap()

	source := e.text("source")
	if source == "compact" {
		return Reply{}, nil // the same session, with the same settings and servers
	}
	for _, notice := range gather.FindSecretFiles(e.machine, e.session, !e.occasion().Unseen) {
		e.notify(notice)
	}
	// After /clear the settings files may hold an edit that the client was told to ignore.
	if source != "clear" {
		e.saveBaseline(ctx)
		e.session.OfClient(e.machine).ForgetFolders() // an earlier client may have had the same process id
	}
	e.servers.Start(ctx, source)
	e.greet()
	return Reply{}, nil
}
