package hook

import (
	"context"
	"errors"
	"slices"

	"hookpin/internal/command/allow"
	"hookpin/internal/gather"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// preToolUse decides a tool call.
func (e *event) preToolUse(ctx context.Context) (Reply, error) {
	if e.call.Tool == "ToolSearch" {
		e.servers.TellOfRelays() // the model is looking for tools, some of which may have been withheld
	}
	if e.call.Tool == "Bash" {
		e.session.MarkSkill(e.name == skillCommand) // for the trap; see trapForm
	}
	e.noteScheduledPrompt()
	decide := e.gatherFacts(ctx)

	var entry audit.Entry
	entry.SetInput(e.wholeInput())
	// The history is locked from its first use until Close, so that parallel calls are counted one at a time.
	history := e.session.Call(e.useID, e.call.Tool+entry.InputSHA256)
	defer history.Close()

	a := decide(history)
	if err := e.remember(history, a.Decision); err != nil {
		// The call was not counted, so a limit could be passed without end.
		// It is decided again without a history, which makes every rule that needs one fire.
		e.tellOfLostHistory(err)
		a = decide(nil)
		a.Consents = nil // no yes can be remembered
	}
	if e.name == skillCommand {
		a.Consents = nil // no event will show a yes
	}
	if a.Effect == policy.Ask && e.asksAboutGuard(a.Decision) {
		e.policies.Cover(e.useID)
	}
	first := history.First(e.name + a.Effect.String())
	e.logDecision(entry, a.decided, a.Decision, first)
	if first {
		e.tellOfChoices(a)
	}
	return replyTo(a)
}

// tellOfChoices tells the person, and not the model, what a yes would cover and how an objection can be lifted.
func (e *event) tellOfChoices(a answer) {
	if e.machine.RunDir != "" {
		return // nobody is there, and the policy is frozen
	}
	if len(a.Consents) > 0 && e.useID != "" {
		e.notify(a.ConsentNotice())
	}
	if !a.byEarlier { // no edit changes the earlier version of a policy
		e.notify(allow.Notice(e.servers.Layers, a.Decision, a.decided.Facts.Places))
	}
}

// remember has the session count a call. One that is asked about counts only once PostToolUse shows that it ran.
// Nothing shows that of a skill's command, so it counts at once.
func (e *event) remember(history *sessions.Call, d policy.Decision) error {
	if d.Effect == policy.Ask && e.name != skillCommand {
		return history.Hold(d.Marks, d.Consents)
	}
	return history.Record(d.Marks)
}

func replyTo(a answer) (Reply, error) {
	d := a.Decision
	if d.Effect == policy.Allow {
		return Reply{Decision: policy.Allow}, nil
	}
	reply := Reply{Decision: policy.Deny, Reason: d.Message()} // an invalid effect denies too
	if a.byEarlier {
		reply.Reason += "\n" + earlierHolds
	}
	if d.Effect == policy.Approve || d.Effect == policy.Ask {
		reply.Decision = d.Effect
	}
	if slices.Contains(d.Rules(), policy.InputRule) {
		return reply, BadInput(errors.New(d.Verdicts[0].String()))
	}
	return reply, nil
}

func (e *event) tellOfLostHistory(cause error) {
	e.notify("the session's history cannot be saved: " + cause.Error() +
		"\nhint: make " + e.machine.Short(e.machine.StateDir) + " writable, and start a new session")
}

// logDecision completes entry and logs it. It also keeps an objection for "hookpin explain --last".
func (e *event) logDecision(entry audit.Entry, c gather.Case, d policy.Decision, first bool) {
	entry.Tool = c.Call.Tool
	c.Describe(&entry, d)
	e.logOnce(entry, first)
	// The agent's "hookpin allow" is asked about, and must then find the objection before that one.
	if len(entry.Rules) > 0 && !allow.IsOwnQuestion(d) {
		// If the state folder cannot be written, the log has just said so.
		_ = sessions.SaveLast(e.machine, c.Facts.Now, c.Call.Tool, d)
	}
}
