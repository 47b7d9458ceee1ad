package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"hookpin/internal/gather"
	"hookpin/internal/parse/secret"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

// postToolUse applies the output rules to a result, and logs its size.
func (e *event) postToolUse(context.Context) (Reply, error) {
	callFailed := e.name == audit.EventFailure
	result, err := e.result()
	if err != nil {
		return Reply{}, err
	}
	facts := e.updateSecretFiles()
	filtered, err := e.filter(cmp.Or(result, "null"), facts)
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
			"The client lets no hook replace the text of a failed call.\nhint: consider replacing that secret")
	case changed:
		entry.Note = "a failed call's text cannot be replaced"
	case callFailed && secret.Masks(e.text("error")) != nil:
		entry.Note = "a failed call's text was masked at its source"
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

// result returns what the call gave, as JSON.
func (e *event) result() (string, error) {
	switch {
	case e.name == audit.EventFailure:
		return e.fields["error"].Raw, nil
	case !e.copilot:
		return e.fields["tool_response"].Raw, nil
	}
	text := e.fields["tool_result"].Get("text_result_for_llm")
	if text.Type != gjson.String {
		return "", BadInput(errors.New("its tool_result has no text_result_for_llm"))
	}
	return text.Raw, nil
}

// updateSecretFiles has the session remember the files of settings that the event's call made or met,
// and tells the person of those that cannot be read. It returns the facts, with those files.
func (e *event) updateSecretFiles() policy.Facts {
	facts, notices := gather.UpdateSecretFiles(e.machine, e.session, e.calls, !e.occasion().Unseen)
	for _, notice := range notices {
		e.notify(notice)
	}
	return facts
}
