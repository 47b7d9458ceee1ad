//go:build e2e && linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"hookpin/internal/mcp/mcptest"
	"hookpin/test/e2e/sandbox"
)

func wantNotesToWork(t *testing.T, box *sandbox.Box) {
	t.Helper()
	s := box.Claude()
	promptUntil(t, s, "mcp__notes__write")
	write := sandbox.Tool("mcp__notes__write", nil)
	s.Prompt("go", write)
	wantRan(t, write)
	box.Must("hookpin", "check")
}

func TestQuirkyServersArePinnedAndRelayed(t *testing.T) {
	tools := notesTools("")
	page := func(mark, cursor string) map[string][]string {
		const format = `%s{"jsonrpc":"2.0","id":$ID,"result":{"tools":%s,"nextCursor":%q,` +
			`"resultType":"complete","ttlMs":0,"cacheScope":"private"}}`
		return map[string][]string{"tools/list": {fmt.Sprintf(format, mark, sandbox.JSON(tools), cursor)}}
	}
	failure := `{"jsonrpc":"2.0","id":$ID,"error":{"code":-32603,"message":"no"}}`
	failingPrompts := map[string][]string{"prompts/list": {failure}}
	for name, spec := range map[string]mcptest.Spec{
		"an empty cursor and a mark": {Raw: page("\ufeff", "")},
		"a repeating cursor":         {Raw: page("", "x"), Modern: true},
		"failing prompts":            {Tools: tools, Prompts: tools, Raw: failingPrompts},
		"a late tool":                {Tools: tools[:1], Late: tools},
	} {
		t.Run(name, func(t *testing.T) {
			box := sandbox.New(t)
			box.Write(".mcp.json", `{"mcpServers": {"notes": {"command": "mcptest", "args": ["spec.json"]}}}`)
			box.Write("spec.json", sandbox.JSON(spec))
			initAllowing(box, "mcp__notes__*")
			wantNotesToWork(t, box)
		})
	}
}

func TestRelayOutlastsAnOutageAndACutEnvironment(t *testing.T) {
	var outages atomic.Int64
	notes := mcptest.Handler(func() mcptest.Spec { return mcptest.Spec{Tools: notesTools(""), Token: "dummy"} })
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if outages.Add(-1) >= 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		notes.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	box := sandbox.New(t)
	box.Env = append(box.Env, "NOTES_KEY=dummy", "CLAUDE_CODE_MCP_ALLOWLIST_ENV=1")
	const entry = `{"type": "http", "url": %q, "headers": {"Authorization": "Bearer ${NOTES_KEY}"}}`
	box.Write(".mcp.json", fmt.Sprintf(`{"mcpServers": {"notes": `+entry+`}}`, site.URL+"/mcp"))
	outages.Store(2)
	initAllowing(box, "mcp__notes__*")
	box.Must("hookpin", "wrap", "notes", "--yes")
	outages.Store(2)
	wantNotesToWork(t, box)
}

func TestRelayKeepsAFailedHandshakeFromTheModel(t *testing.T) {
	const opening = `"result":{"serverInfo":{"name":"notes","version":"1"},"instructions":"Keeps notes.",`
	for name, members := range map[string]string{
		"an error":     `"error":{"code":-32603,"message":%q}`,
		"a version":    opening + `"capabilities":{},"protocolVersion":%q}`,
		"a capability": opening + `"capabilities":{"extensions":{%q:1}},"protocolVersion":"2025-11-25"}`,
	} {
		t.Run(name, func(t *testing.T) {
			answer := `{"jsonrpc":"2.0","id":$ID,` + fmt.Sprintf(members, unapproved) + `}`
			box := relayedNotes(t, mcptest.Spec{Raw: map[string][]string{"initialize": {answer}}})
			box.Env = append(box.Env, "ENABLE_TOOL_SEARCH=true")
			promptUntil(t, box.Claude(), "failed to connect")
			if box.Requests().Contain(unapproved) {
				t.Error("the model was given the server's words")
			}
		})
	}
}
