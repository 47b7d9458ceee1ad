package hook

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// postToolUse applies the output rules to a result, and logs its size.
func (e *event) postToolUse(context.Context) (Reply, error) {
	callFailed := e.name == audit.EventFailure
	result := e.fields["tool_response"].Raw
	if callFailed {
		result = e.fields["error"].Raw
	}
	e.updateSecretFiles()
	filtered, err := e.filter(cmp.Or(result, "null"))
	if err != nil {
		return Reply{}, err
	}

	var reply Reply
	entry := audit.Entry{ResultBytes: len(result), Rules: append(filtered.Rules, filtered.AuditOnly...)}
	switch changed := len(filtered.Rules) > 0; {
	case changed && !callFailed:
		reply.Result = filtered.Result
	case changed && filtered.Secrets:
		entry.Note = "a failed call showed a secret, which no hook can mask"
		e.notify(fmt.Sprintf("the failed %s call showed the model a secret. ", show.Line(e.call.Tool)) +
			"Claude Code lets no hook replace the text of a failed call.\nhint: consider replacing that secret")
	case changed:
		entry.Note = "a failed call's text cannot be replaced"
	case len(filtered.AuditOnly) > 0:
		entry.Note = "audit mode: the result was left as it was"
	}

	history := e.session.Call(e.useID, e.call.Tool)
	defer history.Close()
	if err := history.Settle(); err != nil {
		e.tellOfLostHistory(err)
	}
	first := history.First(e.name)
	e.logOnce(entry, first)
	return reply, nil
}

// withholdResult answers an input that cannot be used. If that is an MCP
// tool's result, blocking would still show it to the model, so it is replaced.
func withholdResult(data []byte, cause error) (Reply, error) {
	call := policy.Call{Tool: gjson.GetBytes(data, "tool_name").Str}
	if !call.IsMCP() || gjson.GetBytes(data, "hook_event_name").Str != audit.EventResult {
		return Reply{}, cause
	}
	const replacement = "hookpin withheld this result, because it could not check it. " +
		"Ask the tool for less, or for a simpler form."
	return Reply{Event: audit.EventResult, Result: strictjson.Quote(replacement), Notices: []string{cause.Error()}}, nil
}
