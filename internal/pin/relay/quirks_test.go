package relay

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"hookpin/internal/mcp"
	"hookpin/internal/mcp/mcptest"
)

func TestARepeatedPageIsNoDriftAndShowsNothingNew(t *testing.T) {
	for _, cursor := range []string{`""`, `"again"`} {
		p := newProject(t, mcp.Stdio)
		p.pin(mcp.Listing{Tools: defs(get, send)})
		page := fmt.Sprintf(`{"id":$ID,"result":{"tools":[%s,%s],"nextCursor":%s}}`, get, badSend, cursor)
		p.serve(mcptest.Spec{Raw: map[string][]string{"tools/list": {page}}})
		s := p.start()
		s.open()
		s.wantListed("tools", "get")
		s.wantCall("get", true)
		if items := s.record().Items; len(items) != 1 {
			t.Errorf("what differs: %+v", items)
		}
		s.wantNoPoison()
	}
}

func TestAByteOrderMarkIsTakenOff(t *testing.T) {
	for _, transport := range []string{mcp.Stdio, mcp.HTTP} {
		p := newProject(t, transport)
		p.pin(mcp.Listing{Tools: defs(get)})
		opening := "\ufeff" + `{"id":$ID,"result":{"capabilities":{}}}`
		p.serve(mcptest.Spec{Tools: defs(get), Raw: map[string][]string{"initialize": {opening}}})
		s := p.start()
		s.open()
		s.wantListed("tools", "get")
		if strings.Contains(s.heard, "\ufeff") {
			t.Errorf("%s: the client was sent %q", transport, s.heard)
		}
	}
}

func TestABadHeaderHidesAToolOnlyWhereHeadersAreSent(t *testing.T) {
	bad := json.RawMessage(`{"name":"bad","inputSchema":{"properties":{"a":{"type":"string","x-mcp-header":"a b"}}}}`)
	for kind, want := range map[serverKind]string{
		{transport: mcp.HTTP, modern: true}:  "get",
		{transport: mcp.HTTP}:                "get bad",
		{transport: mcp.Stdio, modern: true}: "get bad",
	} {
		p := newProject(t, kind.transport)
		p.pin(mcp.Listing{Tools: defs(get, bad)})
		p.serve(mcptest.Spec{Tools: defs(get, bad), Modern: kind.modern, Static: true})
		s := p.start()
		s.open()
		s.wantListed("tools", want)
	}
}

func TestAVariableThatTheClientKeptBackIsNotDrift(t *testing.T) {
	for given, tools := range map[string]string{"--team=blue": "get", "--other=blue": ""} {
		p := newProject(t, mcp.Stdio)
		spec := p.launch.Args[0]
		p.launch.Args = []string{spec, "--team=${TEAM}"}
		p.configure(nil)
		p.pin(mcp.Listing{Tools: defs(get)})
		p.serve(mcptest.Spec{Tools: defs(get)})
		p.launch.Args = []string{spec, given}
		s := p.start()
		s.open()
		s.wantListed("tools", tools)
	}
}

func TestOnlyAVariableItselfIsHandedOver(t *testing.T) {
	for source, tools := range map[string]string{"${KEY:-(unset)}": "get", "${NPM_TOKEN}": ""} {
		p := newProject(t, mcp.HTTP)
		p.configure(map[string]any{
			"headers": map[string]string{"Authorization": "${SCHEME:-Bearer} ${KEY}"},
			"env":     map[string]string{"HOOKPIN_VAR_KEY": source, "HOOKPIN_VAR_SCHEME": "${SCHEME:-(unset)}"},
		})
		p.pin(mcp.Listing{Tools: defs(get)})
		p.serve(mcptest.Spec{Tools: defs(get), Token: "right"})
		p.machine.Env = append(p.machine.Env, "HOOKPIN_VAR_KEY=right", "HOOKPIN_VAR_SCHEME=(unset)")
		s := p.start()
		s.open()
		s.wantListed("tools", tools)
	}
}
