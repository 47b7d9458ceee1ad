package relay

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"hookpin/hook"
	"hookpin/internal/mcp"
	"hookpin/internal/mcp/mcptest"
	"hookpin/internal/store/audit"
	"hookpin/policy"
)

const mailRules = `version = 1
[tools]
allow = ["mcp__mail__*", "Read"]
[recipient.company]
tools = ["mcp__mail__send"]
allow = ["*@example.com"]
unlisted = "ask"
`

const (
	inside  = `{"to":"pat@example.com"}`
	outside = `{"to":"pat@example.net"}`
)

// judgedMail returns a session with a pinned server under a policy.
func judgedMail(t *testing.T, rules string) *session {
	t.Helper()
	p := newProject(t, mcp.Stdio)
	p.write(".claude/hookpin.toml", rules)
	p.pin(mcp.Listing{Tools: defs(get, send)})
	p.serve(mcptest.Spec{Tools: defs(get, send)})
	return p.listed()
}

func (p *project) listed() *session {
	s := p.start()
	s.open()
	s.wantListed("tools", "get send")
	return s
}

// wantVerdict makes a call, whose id may be empty. It must run if refusal is empty, and else be refused with that text.
func (s *session) wantVerdict(tool, arguments, id, refusal string) {
	s.Helper()
	sentBefore := len(mcptest.Logged(s.log, "{"))
	params := fmt.Sprintf(`{"name":%q,"arguments":%s,"_meta":{"claudecode/toolUseId":%q}}`, tool, arguments, id)
	response := s.ask("tools/call", params)
	ran := len(mcptest.Logged(s.log, "{")) > sentBefore
	if ran != (refusal == "") || !strings.Contains(response.Raw, refusal) {
		s.Errorf("%s %.100s: ran is %v, want the refusal %q: %s", tool, arguments, ran, refusal, response.Raw)
	}
}

// wantHook has the real hook judge a call of the server's tool send.
func (s *session) wantHook(session, arguments, id string, want policy.Effect) {
	s.Helper()
	input := fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":%q,"cwd":%q,"tool_use_id":%q,`+
		`"tool_name":"mcp__mail__send","tool_input":%s}`, session, s.machine.Start, id, arguments)
	options := hook.Options{
		Env:    append(slices.Clip(s.machine.Env), "CLAUDE_PID="+strconv.Itoa(os.Getppid())),
		System: filepath.Dir(s.machine.OrgDir),
	}
	if reply, err := hook.Handle([]byte(input), options); reply.Decision != want {
		s.Errorf("the hook gave %+v, %v; want %v", reply, err, want)
	}
}

func (s *session) wantLogged(byHook, byRelay int) {
	s.Helper()
	log := s.audit()
	all, relays := strings.Count(log, `"event":"PreToolUse"`), strings.Count(log, `"by":"relay"`)
	if all-relays != byHook || relays != byRelay {
		s.Errorf("want %d calls by the hook and %d by the relay:\n%s", byHook, byRelay, log)
	}
}

func TestTheRelayJudgesWhatNoHookHas(t *testing.T) {
	s := judgedMail(t, mailRules+"[size.mail]\ntools = ['mcp__mail__send']\nmax = '1KB'\n")
	s.write(".env", "API_TOKEN=k7Qp4f9a2c71e8b3d605\n")
	s.wantVerdict("send", inside, "", "")
	s.wantVerdict("get", "null", "", "")
	s.wantVerdict("send", outside, "", "nobody to ask")
	s.wantVerdict("get", `{"path":".env"}`, "", "path.secrets")
	s.wantVerdict("send", `{"body":"k7Qp4f9a2c71e8b3d605"}`, "", "secret.outbound")
	s.wantVerdict("send", `{"body":"`+strings.Repeat("word ", 300)+`"}`, "", "size.mail")
	s.wantVerdict("send", `{"to":"pat@example.com","to":"pat@example.net"}`, "", "input")
	s.wantVerdict("send", `["pat@example.net"]`, "", "input")
	s.wantLogged(0, 8)
	wantText(t, s.audit(), `"decision":"deny","rules":["recipient.company"]`, "nobody to ask")
	wantText(t, s.stderr.String(), "hookpin allow")
	s.wantVerdict("send", inside+`,"Arguments":`+outside, "", "only once")

	s.send(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"send","arguments":` + outside + `}}`)
	s.wantVerdict("send", inside, "", "")
	if sent := strings.Join(mcptest.Logged(s.log, "{"), "\n"); strings.Contains(sent, "example.net") {
		t.Errorf("a call without an id was not judged:\n%s", sent)
	}
}

func TestTheRelayGoesByThePoliciesThatExistNow(t *testing.T) {
	s := judgedMail(t, "version = 1\n[tools]\nallow = ['mcp__mail__get']\n")
	s.wantVerdict("send", inside, "", "tools")
	s.write(".claude/hookpin.toml", "version = [")
	s.wantVerdict("get", "{}", "", "broken")
	_ = os.Remove(filepath.Join(s.machine.ProjectDir, "hookpin.toml"))
	s.wantVerdict("get", `{"path":".env"}`, "", "")
	s.wantLogged(0, 2)
	s.write("../.config/hookpin/hookpin.toml", "version = 1\n[tools]\nallow = ['mcp__*']\n")
	s.wantVerdict("get", `{"path":"~/.ssh/id_rsa"}`, "", "path.secrets")
	s.write("../.config/hookpin/hookpin.toml", "version = 1\nmode = 'audit'\n")
	s.wantVerdict("get", `{"path":"~/.ssh/id_rsa"}`, "", "")
	wantText(t, s.audit(), `"audit_only":"deny"`)
}

func TestACallThatAHookJudgedRunsOnce(t *testing.T) {
	for _, id := range []string{"toolu_1", ""} {
		s := judgedMail(t, mailRules)
		s.wantHook("s1", outside, id, policy.Ask)
		s.wantVerdict("send", outside, id+"other", "nobody to ask")
		s.wantVerdict("send", `{"to":"sam@example.net"}`, id, "nobody to ask")
		s.wantVerdict("send", outside, id, "")
		s.wantLogged(1, 2)
		s.wantVerdict("send", outside, id, "nobody to ask")

		const secretFile = `{"attachments":["~/.ssh/id_rsa"]}`
		s.wantHook("s1", secretFile, id, policy.Deny)
		s.wantVerdict("send", secretFile, id, "path.secrets")
	}
}

func TestOnlyAFreshLineOfAHookIsAPass(t *testing.T) {
	s := judgedMail(t, mailRules)
	asked := audit.Entry{Event: audit.EventCall, Project: s.machine.Root, Tool: "mcp__mail__send", Decision: "ask"}
	asked.SetInput(outside)
	for _, spoil := range []func(*audit.Entry){
		func(e *audit.Entry) { e.Time = time.Now().Add(-passLifetime) },
		func(e *audit.Entry) { e.Project += "2" },
		func(e *audit.Entry) { e.Tool = "mcp__mail__get" },
		func(e *audit.Entry) { e.By = audit.ByRelay },
		func(e *audit.Entry) { e.CallID = "toolu_1" },
	} {
		entry := asked
		spoil(&entry)
		_ = audit.Append(s.machine.StateDir, entry)
		s.wantVerdict("send", outside, "", "nobody to ask")
	}
	_ = audit.Append(s.machine.StateDir, asked)
	s.listed().wantVerdict("send", outside, "", "nobody to ask") // a relay that started later

	log := filepath.Join(s.machine.StateDir, "audit")
	_ = os.Rename(log+".jsonl", log+".1.jsonl")
	s.wantVerdict("send", outside, "", "")
}

func TestACallThatTheServerHasRepeatedIsJudgedOnce(t *testing.T) {
	p := newProject(t, mcp.Stdio)
	p.write(".claude/hookpin.toml", mailRules)
	p.pin(mcp.Listing{Tools: defs(get, send)})
	needsInput := map[string][]string{"tools/call": {`{"id":$ID,"result":{"resultType":"input_required"}}`}}
	p.serve(mcptest.Spec{Tools: defs(get, send), Raw: needsInput})
	s := p.listed()
	s.wantHook("s1", outside, "toolu_1", policy.Ask)
	s.wantVerdict("send", outside, "toolu_1", "")
	s.wantVerdict("send", outside, "toolu_1", "")
	s.wantLogged(1, 0)
}

func TestACountCarriesOnWhenHooksGoOff(t *testing.T) {
	s := judgedMail(t, mailRules+"[rate.mail]\ntools = ['mcp__mail__send']\nmax = '2/session'\n")
	s.wantHook("after-clear", inside, "toolu_1", policy.Allow)
	s.wantVerdict("send", inside, "toolu_1", "")
	s.wantVerdict("send", outside, "toolu_2", "nobody to ask") // which does not count
	s.wantVerdict("send", inside, "toolu_3", "")
	s.wantVerdict("send", inside, "toolu_4", "rate.mail")
	s.wantHook("after-clear", inside, "toolu_5", policy.Deny)
}

func TestTheRelaysOfOneClientShareAFlow(t *testing.T) {
	p := newProject(t, mcp.Stdio)
	p.machine.Env = slices.DeleteFunc(p.machine.Env, func(v string) bool { return strings.HasPrefix(v, "CLAUDE") })
	p.write(".claude/hookpin.toml",
		mailRules+"[flow.mail]\nuntrusted = ['mcp__mail__get']\noutbound = ['mcp__mail__send']\n")
	p.pin(mcp.Listing{Tools: defs(get, send)})
	p.serve(mcptest.Spec{Tools: defs(get, send)})
	first, second := p.listed(), p.listed()
	second.wantVerdict("send", inside, "", "")
	first.wantVerdict("get", "{}", "", "")
	second.wantVerdict("send", inside, "", "flow.mail")
}

func TestALimitThatCannotBeCountedRefuses(t *testing.T) {
	p := newProject(t, mcp.Stdio)
	p.write("../.local", "a file, not a folder")
	p.write(".claude/hookpin.toml", mailRules+"[rate.mail]\ntools = ['mcp__mail__send']\nmax = '2/session'\n")
	p.pin(mcp.Listing{Tools: defs(get, send)})
	p.serve(mcptest.Spec{Tools: defs(get, send)})
	s := p.listed()
	s.wantVerdict("get", "{}", "", "")
	s.wantVerdict("send", inside, "", "cannot be counted")
}
