package relay

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/command/allow"
	"hookpin/internal/gather"
	"hookpin/internal/mcp"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// callIDPath leads from a call's params to the id under which Claude Code's hooks know the call.
const callIDPath = "_meta.claudecode/toolUseId"

// codeVisitURL is the error by which a server has the person visit an address, and the client then call again.
const codeVisitURL = -32042

const nobodyToAsk = "The call did not run: no hook has judged it, and the relay has nobody to ask. Tell the person."

// A judge decides the calls that no hook has: hooks are switched off, or the client runs none.
type judge struct {
	machine *machine.Machine // as a hook of the same client would see it
	report  *reporter
	passes  passes
	// session keeps the history for rate and flow rules. It is the hook's if that is known, so that its counts
	// carry on. Otherwise it is the client's process, which all the relays of that client share.
	session string
}

func newJudge(m *machine.Machine, client int, report *reporter) *judge {
	asHook := *m
	asHook.Env = append(slices.Clip(m.Env), "CLAUDE_PID="+strconv.Itoa(client))
	announced := cmp.Or(m.Env.Get("CLAUDE_CODE_SESSION_ID"), m.Env.Get("COPILOT_AGENT_SESSION_ID"))
	return &judge{
		machine: &asHook,
		report:  report,
		passes:  passes{log: audit.NewTail(m.StateDir)},
		session: cmp.Or(announced, asHook.Client().Key()),
	}
}

// admit returns the pass with which a tools/call goes to the server, or else why it must not.
func (j *judge) admit(server claude.Server, params gjson.Result) (p pass, refusal string) {
	defer func() {
		if failure := recover(); failure != nil {
			refusal = "hookpin could not judge this call: " + show.Hint(errPanic, show.OwnFault).Error()
		}
	}()
	call := policy.Call{
		Tool:   claude.ToolName(server.Name, params.Get("name").Str),
		Input:  "{}",
		Cwd:    j.machine.Start,
		Server: standing.Identity(server),
	}
	if arguments := params.Get("arguments"); arguments.Type != gjson.Null {
		call.Input = arguments.Raw
	}
	entry := audit.Entry{
		Time:    time.Now(),
		Session: j.session,
		Project: j.machine.Root,
		Event:   audit.EventCall,
		By:      audit.ByRelay,
		Tool:    call.Tool,
		CallID:  strings.Clone(params.Get(callIDPath).Str), // or the pass would keep all the request in memory
	}
	entry.SetInput(call.Input)
	if p, isJudged := j.passes.take(callKeyOf(entry)); isJudged {
		j.session = p.session // the one in the relay's environment goes stale at /clear
		return p, ""
	}
	return passFor(entry), j.decide(call, entry)
}

// decide puts a call to the policies as they are now, and logs it. It returns why the call is refused, if it is.
func (j *judge) decide(call policy.Call, entry audit.Entry) (refusal string) {
	layers, _ := policyfile.Layers(j.machine) // a broken policy is among them, and denies
	if len(layers) == 0 {
		return ""
	}
	session := sessions.Open(j.machine, j.session)
	session.Sweep(entry.Time) // there may be no hook to do it
	servers := &standing.Tracker{Machine: j.machine, Layers: layers, Session: session, Relay: j.report.published}
	cases := gather.Cases(context.Background(), servers, call)

	history := session.Call(entry.CallID, call.Tool+entry.InputSHA256)
	defer history.Close()
	decided, d := gather.Strictest(layers, cases, history)
	if d.Effect.Passes() {
		if err := history.Record(d.Marks); err != nil {
			// A limit could now be passed without end. Without a history, every rule that needs one fires.
			j.report.warn("the session's history cannot be saved: %v", err)
			decided, d = gather.Strictest(layers, cases, nil)
		}
	}

	decided.Describe(&entry, d)
	if d.Effect == policy.Ask {
		entry.Decision = policy.Deny.String()
		entry.Note = "there was nobody to ask"
	}
	j.report.log(entry)
	if len(entry.Rules) > 0 {
		_ = sessions.SaveLast(j.machine, entry.Time, call.Tool, d) // the log has told of an unwritable state folder
	}
	if notice := allow.Notice(layers, d, decided.Facts.Places); notice != "" {
		j.report.warn("%s was refused\nhint: %s", show.Line(call.Tool), notice)
	}
	return refusalFor(d)
}

func refusalFor(d policy.Decision) string {
	switch {
	case d.Effect.Passes():
		return ""
	case d.Effect == policy.Ask:
		d.Consents = nil // or the message would say what a yes covers
		return d.Message() + "\n" + nobodyToAsk
	}
	return d.Message()
}

// refusedCall returns the result of a call that the policy stops. Not every client shows the model a protocol error.
func refusedCall(refusal string) string {
	content := `[{"type":"text","text":` + strictjson.Quote(refusal) + `}]`
	return `{"content":` + content + `,"isError":true,"resultType":"complete"}`
}

// asksToRepeat reports whether a response has the client send the same call again, which no hook will see.
func asksToRepeat(response mcp.Message) bool {
	needsInput := response.Result.Get("resultType").Str == "input_required"
	return needsInput || response.Error.Get("code").Int() == codeVisitURL
}
