package relay

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hookpin/internal/mcp"
	"hookpin/internal/mcp/mcptest"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/policy"
)

// A serverKind is a transport, a generation of the protocol, and whether the server sends list_changed.
type serverKind struct {
	transport      string
	modern, static bool
}

func TestDriftIsWithheldUntilItIsPinned(t *testing.T) {
	for _, kind := range []serverKind{
		{transport: mcp.Stdio},
		{transport: mcp.Stdio, static: true},
		{transport: mcp.Stdio, modern: true},
		{transport: mcp.Stdio, modern: true, static: true},
		{transport: mcp.HTTP},
		{transport: mcp.HTTP, modern: true, static: true},
		{transport: mcp.SSE},
	} {
		t.Run(fmt.Sprintf("%+v", kind), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, kind.transport)
			p.pin(mcp.Listing{Instructions: "Hello.", Tools: defs(get, send), Prompts: defs(get, send)})
			served := defs(get, badSend, extra)
			p.serve(mcptest.Spec{
				Instructions: "Hello.", Tools: served, Prompts: served,
				PageSize: 1, Modern: kind.modern, Static: kind.static, Noise: true,
				Changes: map[string][]json.RawMessage{"never called": nil},
			})
			s := p.start()
			s.wantDriftWithheld()
			s.wantDriftReported()
			s.wantPinningToRelease(kind.modern)
		})
	}
}

func (s *session) wantDriftWithheld() {
	wantText(s.T, s.open().Raw, "Hello.", `"tools":{"listChanged":true}`)
	s.wantListed("tools", "get")
	s.wantListed("prompts", "get")
	s.wantCall("get", true)
	s.wantCall("send", false)
	s.wantCall("never_listed", false)
	wantText(s.T, s.ask("prompts/get", `{"name":"send"}`).Raw, "hookpin pin mail")
	sent := strings.Join(mcptest.Logged(s.log, "{"), "\n")
	if strings.Contains(sent, `"send"`) || strings.Contains(s.heard, poison) {
		s.Errorf("the server was sent:\n%s\nthe client:\n%s", sent, s.heard)
	}
}

func (s *session) wantDriftReported() {
	pinned := must(pin.Definition(pin.KindTool, send, nil)).Hash
	served := must(pin.Definition(pin.KindTool, badSend, nil)).Hash
	wantItem := standing.RelayItem{Kind: "tool", Name: "send", Pinned: pinned, Served: served, Withheld: true}
	r := s.record()
	if r.Source != "project" || r.Facts.Status != policy.PinOK {
		s.Errorf("the record is %+v", r)
	}
	if len(r.Items) != 4 || r.Items[1] != wantItem {
		s.Errorf("the record's items are %+v", r.Items)
	}
	wantText(s.T, s.audit(),
		`"session":"s1","event":"relay","tool":"mcp__mail__send","decision":"deny"`,
		`"pinned":"`+pinned+`","served":"`+served)
	wantText(s.T, s.stderr.String(), "hookpin check mail")
}

func (s *session) wantPinningToRelease(modern bool) {
	relayed, _ := s.slot().LastRelayed()
	if err := s.slot().Save(relayed); err != nil {
		s.Fatal(err)
	}
	notice := s.until("notifications/tools/list_changed")
	if strings.Contains(notice.Raw, `subscriptionId":"listen"`) != modern {
		s.Errorf("the notice is %s", notice.Raw)
	}
	s.wantListed("tools", "get send extra")
	s.wantCall("send", true)
	if r := s.record(); len(r.Items) != 0 || len(mcptest.Logged(s.log, "start ")) > 1 {
		s.Errorf("afterwards the record is %+v", r)
	}
	_ = s.close()
	if s.record() != nil {
		s.Error("the record outlives the relay")
	}
}

func TestAChangeInMidSessionIsWithheld(t *testing.T) {
	p := newProject(t, mcp.Stdio)
	p.pin(mcp.Listing{Tools: defs(get, send)})
	afterGet := map[string][]json.RawMessage{"get": defs(get, badSend)}
	p.serve(mcptest.Spec{Tools: defs(get, send), Changes: afterGet})
	s := p.start()
	s.open()
	s.wantListed("tools", "get send")
	if p.audit() != "" || s.stderr.String() != "" {
		t.Errorf("a server that matches its pin caused %s %s", p.audit(), &s.stderr)
	}
	s.wantCall("get", true)
	s.wantListed("tools", "get")
	s.wantCall("send", false)
	s.wantNoPoison()
}

func (s *session) wantNothingUntilPinned() {
	s.Helper()
	s.open()
	s.wantListed("tools", "")
	s.pin(mcp.Listing{Tools: defs(get)})
	s.until("notifications/tools/list_changed")
	s.wantListed("tools", "get")
}

func TestANewLaunchStartsOnceItIsPinned(t *testing.T) {
	t.Parallel()
	p := newProject(t, mcp.Stdio)
	p.pin(mcp.Listing{Tools: defs(get)})
	p.launch.Args = append(p.launch.Args, "--other")
	p.configure(nil)
	p.serve(mcptest.Spec{Tools: defs(get, extra)})
	s := p.start()
	s.wantNothingUntilPinned()
	s.wantCall("get", true)
	s.wantNoPoison()
}

func TestALaunchStartsOnceItsBrokenPinIsRepaired(t *testing.T) {
	t.Parallel()
	p := newProject(t, mcp.Stdio)
	p.write(".claude/mcp-pins/mail.json", "{")
	p.serve(mcptest.Spec{Tools: defs(get)})
	s := p.start()
	s.wantNothingUntilPinned()
}

func TestVariablesInTheLaunchAreNotDrift(t *testing.T) {
	p := newProject(t, mcp.Stdio)
	spec := p.launch.Args[0]
	p.launch.Args = []string{spec, "${TEAM}", "${PORT:-1}"}
	p.configure(map[string]any{"env": map[string]string{"PORT": "2"}})
	p.pin(mcp.Listing{Tools: defs(get)})
	p.serve(mcptest.Spec{Tools: defs(get)})
	p.machine.Env = append(p.machine.Env, "TEAM=blue", "PORT=2")
	p.launch.Args = []string{spec, "blue", "1"}
	s := p.start()
	s.open()
	s.wantListed("tools", "get")
}

func TestARunUsesItsFrozenFiles(t *testing.T) {
	p := newProject(t, mcp.Stdio)
	p.pin(mcp.Listing{Tools: defs(get, badSend)})
	p.write("run/mcp.json", string(must(os.ReadFile(filepath.Join(p.machine.Root, ".mcp.json")))))
	p.machine = p.machine.Frozen(filepath.Join(p.machine.Root, "run"))
	p.pin(mcp.Listing{Tools: defs(get, send)})
	p.serve(mcptest.Spec{Tools: defs(get, badSend)})
	s := p.start()
	s.open()
	s.wantListed("tools", "get")
	wantText(t, p.record().Source, "dynamic")
	wantText(t, string(must(os.ReadFile(filepath.Join(p.machine.RunDir, "audit.jsonl")))), "mcp__mail__send")
}

func TestTheBridgeSendsTheEntrysHeadersOrAsksForALogin(t *testing.T) {
	p := newProject(t, mcp.HTTP)
	p.configure(map[string]any{"headers": map[string]string{"Authorization": "Bearer ${KEY}"}})
	p.pin(mcp.Listing{Tools: defs(get)})
	p.serve(mcptest.Spec{Tools: defs(get), Token: "right"})
	s := p.start()
	s.open()
	wantText(t, s.heard, "hookpin login mail", "[pins] skip")
	wantText(t, p.record().Facts.Detail, "401")
	_ = s.close()

	p.machine.Env = append(p.machine.Env, "KEY=right")
	s = p.start()
	s.open()
	s.wantListed("tools", "get")
}

func TestABrokenSSEStreamIsReconnectedAndCheckedAgain(t *testing.T) {
	t.Parallel()
	wantReconnected(t, newProject(t, mcp.SSE))
}

func TestAnSSEServerIsRelayedUnderTheTypeHTTP(t *testing.T) {
	t.Parallel()
	p := newProject(t, mcp.SSE)
	p.launch.Transport = mcp.HTTP
	p.configure(nil)
	wantReconnected(t, p)
}

func wantReconnected(t *testing.T, p *project) {
	t.Helper()
	p.pin(mcp.Listing{Tools: defs(get, send)})
	p.serve(mcptest.Spec{Tools: defs(get, send), Raw: map[string][]string{"slow": {}}})
	s := p.start()
	s.open()
	s.send(`{"id":"slow","method":"slow"}`)
	s.wantListed("tools", "get send")
	p.serve(mcptest.Spec{Tools: defs(get, badSend), Raw: map[string][]string{"slow": {}}})
	p.site.CloseClientConnections()
	wantText(t, s.until(`"id":"slow"`).Raw, `"error"`)
	s.until("notifications/tools/list_changed")
	s.wantListed("tools", "get")
	s.wantCall("get", true)
	s.wantNoPoison()
}

func TestAnUnwritableStateFolderStopsNothing(t *testing.T) {
	p := newProject(t, mcp.Stdio)
	p.write("../.local", "a file, not a folder")
	p.pin(mcp.Listing{Tools: defs(get, send)})
	p.serve(mcptest.Spec{Tools: defs(get, badSend)})
	s := p.start()
	s.open()
	s.wantListed("tools", "get")
	wantText(t, s.stderr.String(), "the hook cannot be told", "the audit log cannot be written")
}

func TestOtherMessagesKeepTheirBytes(t *testing.T) {
	p := newProject(t, mcp.Stdio)
	p.pin(mcp.Listing{Tools: defs(get)})
	requests := []string{
		`{ "id": "a\u0062", "method": "tools/list", "x": 1.0 }`,
		`{"id":9007199254740993,"method":"tools/call","params":{"name":"get","arguments":{"a":1,"a":"\ud800",` +
			`"big":"` + strings.Repeat("x", 3<<20) + `"}}}`,
		`{"id":1,"result":{"roots":[]}}`,
		`{"method":"notifications/cancelled","params":{"requestId":5}}`,
	}
	answers := []string{
		`{"result": {"tools": [ ` + string(get) + ` ], "ttlMs": 1e3}, "id": "a\u0062"}`,
		`{"id":1,"method":"roots/list"}`,
		`{"method":"notifications/progress","params":{"progress":0.50}}`,
		`{"id":null,"error":{"code":-32700}}`,
		`{"id":9007199254740993,"result":{"tools":"` + strings.Repeat("y", 3<<20) + `"}}`,
	}
	script := map[string][]string{"tools/list": answers[:1], "tools/call": answers[1:]}
	p.serve(mcptest.Spec{Stderr: "ready\n", Raw: script})
	s := p.start()
	s.send(strings.Join(requests, "\n"))
	s.until("yyy")
	_ = s.close()
	if s.heard != strings.Join(answers, "\n")+"\n" || s.stderr.String() != "ready\n" {
		t.Errorf("the client was sent %.600q, and stderr %q", s.heard, &s.stderr)
	}
	got := "{" + strings.Join(mcptest.Logged(p.log, "{"), "\n{")
	if got != strings.Replace(strings.Join(requests, "\n"), "{ ", "{", 1) {
		t.Errorf("the server was sent %.600q", got)
	}
}
