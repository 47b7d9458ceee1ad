package hook

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"

	"hookpin/internal/copilot"
	"hookpin/internal/gather"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// GitHub Copilot CLI runs the hooks in .claude/settings.json too. Its events are put in Claude Code's form here.

// isFromCopilot goes by the members that the client writes around a call. The model writes only tool_input,
// and one agent inherits the environment of another that starts it, so neither of those counts.
func (in *input) isFromCopilot() bool {
	return in.text("timestamp") != "" && !in.fields["transcript_path"].Exists() && !in.fields["tool_use_id"].Exists()
}

func (in *input) isPatch() bool {
	return in.copilot && copilot.IsPatch(in.call.Tool, in.fields["tool_input"])
}

// readCopilotCall gives the event's call an id, and sets calls to what it amounts to.
func (in *input) readCopilotCall() error {
	in.content = fmt.Sprintf("%x", sha256.Sum256([]byte(in.sessionID+" "+in.call.Tool+" "+in.call.Input)))
	in.useID = rand.Text() // Copilot gives none, and the calls of one batch have the same timestamp

	calls, err := copilot.Calls(in.call.Tool, in.fields["tool_input"], in.cwd)
	if err != nil {
		return err
	}
	in.calls = calls
	in.call = calls[0]
	return nil
}

// joinCopilotSession finds the session and the call that the event belongs to. Copilot gives each subagent
// a session of its own, in which limits would start afresh and private data would be forgotten.
func (e *event) joinCopilotSession() error {
	if parent := e.text("parent_agent_id"); parent != "" {
		main, err := sessions.Open(e.machine, parent).Main()
		if err != nil {
			return err
		}
		own := sessions.Open(e.machine, e.sessionID)
		e.sessionID = cmp.Or(main, parent)
		if e.call.Tool == "Agent" {
			if err := own.SetMain(e.sessionID); err != nil {
				return err
			}
		}
	}
	if isResult(e.name) {
		asked, err := sessions.Open(e.machine, e.sessionID).TakeQuestion(e.content)
		if err != nil {
			e.tellOfLostHistory(err)
		}
		e.useID = cmp.Or(asked, e.useID)
	}
	return nil
}

// findCopilotServer looks up the MCP tool that the event is about, if there is one.
func (e *event) findCopilotServer(ctx context.Context) {
	if e.copilot && copilot.IsMCP(e.call.Tool) {
		e.calls = gather.CopilotCalls(ctx, e.servers, e.call)
		e.call = e.calls[0]
	}
}

// noteCopilotQuestion lets the result of a call find what is held for it.
func (e *event) noteCopilotQuestion(effect policy.Effect) {
	if !e.copilot || !isCall(e.name) {
		return
	}
	if err := e.session.NoteCall(e.content, e.text("timestamp"), e.useID, effect == policy.Ask); err != nil {
		e.tellOfLostHistory(err)
	}
}
