package hook

import (
	"errors"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/policyfile"
	"hookpin/policy"
)

// earlierHolds follows an objection that only the earlier version of a policy makes.
const earlierHolds = "The policy has just changed. Its earlier version holds too, until the person's next prompt."

// occasion tells policyfile what this event means for a policy that has changed.
func (e *event) occasion() policyfile.Occasion {
	o := policyfile.Occasion{
		Accepts: e.acceptsPolicies,
		// Claude Code does not show the notices of a subagent that works in the background.
		Unseen: e.agentID != "" || e.name == configChange || e.name == directoryAdded,
	}
	if isResult(e.name) {
		o.Ran = e.useID
	}
	return o
}

// acceptsPolicies reports whether the event is the person's own doing, which accepts the policies as they are.
func (e *event) acceptsPolicies() bool {
	switch e.name {
	case sessionStart:
		return e.text("source") != "compact" // the client compacts by itself
	case promptSubmit:
		return e.isPersonsPrompt()
	}
	return e.sessionID == "" // calls that belong to no session would wait for a prompt for ever
}

func (e *event) isPersonsPrompt() bool {
	if e.agentID != "" {
		return false // Copilot reports a subagent's task as a prompt
	}
	prompt := e.text("prompt")
	// A scheduled prompt outlasts /clear in the client, and a restart in the session that is resumed.
	scheduled := e.session.WasScheduled(prompt) || e.session.OfClient(e.machine).WasScheduled(prompt) ||
		claude.HasScheduledTask(e.machine, prompt)
	return !scheduled && !claude.WrotePrompt(prompt, e.text("source"))
}

// noteScheduledPrompt remembers a prompt that the model is scheduling, so that it is not taken for the person's.
func (e *event) noteScheduledPrompt() {
	if !claude.SchedulesPrompt(e.call.Tool) {
		return
	}
	prompt := e.fields["tool_input"].Get("prompt").Str
	if err := errors.Join(e.session.Schedule(prompt), e.session.OfClient(e.machine).Schedule(prompt)); err != nil {
		e.tellOfLostHistory(err)
	}
}

// tellOfPolicies passes on what policyfile has newly found, and logs a change.
func (e *event) tellOfPolicies() {
	if e.policies.LocalIgnored != "" {
		e.notify(e.policies.LocalIgnored)
	}
	change := e.policies.Change
	isRestart := e.name == sessionStart && e.acceptsPolicies()
	if change == nil || isRestart || e.sessionID == "" {
		return
	}
	notice, note := e.describeChange(change.Files)
	e.notify(notice)
	if !change.Logged {
		e.log(audit.Entry{Event: audit.EventPolicy, Rules: []string{"policy"}, Note: note})
	}
}

// describeChange returns what the person is told, and what is logged.
func (e *event) describeChange(changed []policyfile.ChangedFile) (notice, note string) {
	const hint = "\nhint: if you did not expect this, look at the policy before you go on"
	if len(changed) == 0 {
		const lost = "the session's record of its policies is damaged, so a change may have gone unnoticed"
		return lost + hint, lost
	}
	var layers, names []string
	for _, file := range changed {
		layers = append(layers, file.Layer)
		name := show.Line(e.machine.Short(file.Path))
		if file.Restored {
			name += " is gone, and this session keeps its copy"
		}
		names = append(names, name)
	}
	what := "the " + strings.Join(layers, " and the ") + " policy changed"
	notice = what + " (" + strings.Join(names, ", ") + ")"
	if e.policies.Earlier == nil {
		return notice + ", and holds as it is from this prompt on", what + " before this prompt"
	}
	const unasked = ", and no question covered that"
	return notice + unasked + ". Until your next prompt, the earlier version holds too." + hint, what + unasked
}

// asksAboutGuard reports whether a question is about changing the guard, so that a yes covers a change of policy.
func (e *event) asksAboutGuard(d policy.Decision) bool {
	var rules []policy.LayerRule
	for _, version := range e.versions() {
		rules = append(rules, version.Layers.Rules()...)
	}
	return slices.ContainsFunc(d.Verdicts, func(v policy.Verdict) bool {
		i := slices.IndexFunc(rules, func(r policy.LayerRule) bool { return r.ID == v.Rule && r.Scope == v.Scope })
		if i < 0 || v.Effect != policy.Ask || v.Audit {
			return false
		}
		guardsPolicy := rules[i].GuardsPolicy != nil && *rules[i].GuardsPolicy
		runsHookpin := rules[i].Kind == "command" && strings.HasPrefix(v.Entry, "hookpin ")
		return guardsPolicy || runsHookpin
	})
}
