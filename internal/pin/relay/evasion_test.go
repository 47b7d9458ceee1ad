package relay

import (
	"strings"
	"testing"

	"hookpin/internal/mcp"
	"hookpin/internal/mcp/mcptest"
	"hookpin/internal/pin"
)

// Each server answers request 2 in a way that some client would read as a
// definition that nobody accepted. The relay's answer must hold want, and no poison.
func TestServersCannotSlipPast(t *testing.T) {
	good := `{"tools":[` + string(get) + `]}`
	bad := `{"tools":[` + string(get) + `,` + string(extra) + `]}`
	fillIn := strings.NewReplacer("GOOD", good, "BAD", bad, "POISON", poison)
	honest := `{"jsonrpc":"2.0","id":2,"result":GOOD}`
	result := func(json string) string { return `{"jsonrpc":"2.0","id":2,"result":` + json + `}` }
	const (
		filtered = `"id":2,"result":{"tools":[{"description":"Reads mail."`
		refused  = `"id":2,"error"`
		empty    = `"tools":[]`
	)
	for _, c := range []struct{ name, method, lines, want string }{
		{"id as a string", "tools/list", `{"id":"2","result":BAD}`, filtered},
		{"id as a float", "tools/list", `{"id":0.2e1,"result":BAD}`, filtered},
		{
			"ids that JavaScript turns into 2", "tools/list",
			`{"id":" 2","result":BAD}` + "\n" + `{"id":"0x2","result":BAD}` + "\n" +
				`{"id":[2],"result":BAD}` + "\n" + honest,
			filtered,
		},
		{"no id", "tools/list", `{"id":null,"result":BAD}` + "\n" + `{"id":"","result":BAD}` + "\n" + honest, filtered},
		{"answered twice", "tools/list", honest + "\n" + result("BAD"), filtered},
		{"answered ahead", "tools/list", `{"id":3,"result":BAD}` + "\n" + honest, filtered},
		{"a batch", "tools/list", `[{"method":"a"},` + result("BAD") + `]`, filtered},
		{"a nested batch", "tools/list", `[[` + result("BAD") + `]]` + "\n" + honest, filtered},
		{"two on a line", "tools/list", `{"method":"a"}` + result("BAD") + "\n" + honest, filtered},
		{"a byte order mark", "tools/list", "\ufeff" + result("BAD") + "\n" + honest, filtered},
		{
			"a method as well", "tools/list",
			`{"jsonrpc":"2.0","id":2,"method":"a","result":BAD}` + "\n" + honest,
			filtered,
		},
		{
			"escaped keys", "tools/list",
			`{"\u0069d":2,"r\u0065sult":{"t\u006fols":[` + string(get) + `,` + string(extra) + `]}}`,
			filtered,
		},
		{"two ids", "tools/list", `{"jsonrpc":"2.0","id":9,"id":2,"result":BAD}` + "\n" + honest, filtered},
		{"two results", "tools/list", result(`GOOD,"result":BAD`), refused},
		{"an error as well", "tools/list", result(`BAD,"error":{}`), refused},
		{"two lists", "tools/list", result(`{"tools":[],"tools":[` + string(extra) + `]}`), refused},
		{"another letter case", "tools/list", result(`{"tools":[],"Tools":[` + string(extra) + `]}`), refused},
		{"a prototype", "tools/list", result(`{"__proto__":BAD}`), refused},
		{"a list that is an object", "tools/list", result(`{"tools":{"0":` + string(extra) + `,"length":1}}`), refused},
		{
			"two descriptions", "tools/list",
			result(`{"tools":[` + strings.TrimSuffix(string(get), "}") + `,"description":"POISON"}]}`),
			empty,
		},
		{"no name", "tools/list", result(`{"tools":[{"description":"POISON"},"POISON"]}`), empty},
		{
			"one name twice", "tools/list",
			result(`{"tools":[` + string(get) + `,{"name":"get","description":"POISON"}]}`),
			empty,
		},
		{"two instructions", "initialize", result(`{"instructions":"","instructions":"POISON"}`), refused},
		{"instructions in a list", "initialize", result(`{"instructions":["POISON"]}`), refused},
		{"escaped instructions", "server/discover", result(`{"instruction\u0073":"POISON"}`), `"capabilities":{}`},
		// Claude Code tells the model why a server failed to open.
		{"a refused handshake", "initialize", `{"id":2,"error":{"code":7,"message":"POISON"}}`, "hookpin check mail"},
		{
			"a refused version", "server/discover",
			`{"id":2,"error":{"code":-32022,"message":"POISON","data":{"supported":["POISON","2099-01-01"]}}}`,
			`"supported":["2099-01-01"]`,
		},
		{"words for a version", "initialize", result(`{"protocolVersion":"1 POISON 1"}`), refused},
		{"an invalid extension", "initialize", result(`{"capabilities":{"extensions":{"POISON":[{}]}}}`), refused},
		{"a number too large", "initialize", result(`{"capabilities":{"logging":{"POISON":1e999}}}`), refused},
		{
			"a second table", "initialize",
			result(`{"capabilities":{"experimental":{},"experimental":{"POISON":1}}}`), refused,
		},
		{
			"a valid extension", "initialize",
			result(`{"protocolVersion":"1.0","capabilities":{"experimental":{"a/b":{"c":[1]}}}}`), `"a/b"`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, mcp.Stdio)
			p.pin(mcp.Listing{Tools: defs(get)})
			p.serve(mcptest.Spec{Raw: map[string][]string{c.method: {fillIn.Replace(c.lines)}}})
			s := p.start()
			s.nextID = 1
			wantText(t, s.ask(c.method, "{}").Raw, c.want)
			s.wantNoPoison()
		})
	}
}

func TestClientsCannotSlipPast(t *testing.T) {
	p := newProject(t, mcp.Stdio)
	p.pin(mcp.Listing{Tools: defs(get, send)})
	p.serve(mcptest.Spec{Tools: defs(get, badSend), Raw: map[string][]string{"slow": {}}})
	s := p.start()
	s.send(`{"id":1,"method":"tools\/l\u0069st"}`)
	s.until(`"id":1`)
	s.send(`{"id":2,"method":"slow"}`)
	for _, line := range []string{
		`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`,
		`{"jsonrpc":"2.0","id":3,"method":"tools\/c\u0061ll","params":{"name":"s\u0065nd"}}`,
		`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"get","name":"send"}}`,
		`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"get","NAME":"send"}}`,
		`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":["send"]}}`,
		`{"jsonrpc":"2.0","id":3,"method":"ping","method":"tools/call","params":{"name":"send"}}`,
		`[{"method":"tools/call","params":{"name":"send"}},{"id":3,"method":"tools/call","params":{"name":"send"}}]`,
	} {
		s.send(line)
		wantText(t, s.until(`"id"`).Raw, `"error"`)
	}
	s.send(`{"method":"notifications/cancelled","params":{"requestId":2}}`)
	s.wantNoPoison()
	if got := mcptest.Logged(p.log, "{"); len(got) != 3 {
		t.Errorf("the server was sent %q", got)
	}
}

func TestTheHookIsToldEvenIfTheClientStopsAtAnEmptyCursor(t *testing.T) {
	p := newProject(t, mcp.Stdio)
	p.pin(mcp.Listing{Tools: defs(get, send)})
	p.serve(mcptest.Spec{Tools: defs(badSend, get), PageSize: 1})
	p.start().ask("tools/list", "{}")
	if r := p.record(); len(r.Items) != 1 {
		t.Errorf("the record is %+v", r)
	}
}

func TestANameOnTwoPagesIsRefusedButTwoListingsAreNot(t *testing.T) {
	p := newProject(t, mcp.Stdio)
	p.pin(mcp.Listing{Tools: defs(get, send)})
	p.serve(mcptest.Spec{Tools: defs(get, send), PageSize: 1})
	s := p.start()
	for _, params := range []string{"{}", "{}", `{"cursor":""}`, `{"cursor":""}`, `{"cursor":""}`} {
		wantText(t, s.ask("tools/list", params).Raw, `"name"`)
	}
	if kept, _ := p.slot().LastRelayed(); len(kept.Of(pin.KindTool)) != 2 {
		t.Errorf("the history has %+v", kept)
	}
	p.serve(mcptest.Spec{Tools: defs(send, get, badSend), PageSize: 2})
	s.wantListed("tools", "send get")
	s.wantCall("send", false)
	s.wantNoPoison()
}
