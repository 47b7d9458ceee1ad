package relay

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp"
	"hookpin/internal/mcp/mcptest"
	"hookpin/policy"
)

const (
	password = "violet-anchor-" + "parade-71"
	mask     = "[masked by hookpin: DB_PASSWORD]"
)

// answering returns a pinned project with a .env file, whose server answers a method with "result":… or "error":….
func answering(t *testing.T, transport, method, member string) *project {
	t.Helper()
	p := newProject(t, transport)
	p.write(".env", "DB_PASSWORD="+password+"\n")
	answer := `{"jsonrpc":"2.0", "id":$ID, ` + member + `}`
	p.serve(mcptest.Spec{Tools: defs(get), Prompts: defs(get), Raw: map[string][]string{method: {answer}}})
	p.pin(mcp.Listing{Tools: defs(get), Prompts: defs(get)})
	return p
}

func (p *project) answerTo(method string) gjson.Result {
	s := p.start()
	s.open()
	return s.ask(method, `{"name":"get"}`)
}

func TestOutputRulesMaskAnswers(t *testing.T) {
	// SECRET must be masked, and BINARY, which holds the same, must not.
	for _, tt := range []struct{ method, member string }{
		{"tools/call", `"result":{"content":[{"type":"text","text":"a SECRET"}], "n":1.0}`},
		{"tools/call", `"result":{"isError":true,"content":[{"type":"text","text":"a SECRET"}]}`},
		{"tools/call", `"result":{"structuredContent":{"content":[{"data":"SECRET"}]},"content":[{"text":"SECRET"}]}`},
		{"tools/call", `"result":{"structuredContent":["SECRET",{"a":"SECRET"}],"requestState":"BINARY"}`},
		{"tools/call", `"result":{"content":[{"type":"image","data":"BINARY"},{"resource":{"text":"SECRET"}}]}`},
		{"tools/call", `"error":{"code":-32000,"message":"no SECRET","data":{"url":["SECRET"]}}`},
		{"tasks/result", `"result":{"content":[{"type":"text","text":"SECRET"}]}`},
		{"resources/read", `"result":{"contents":[{"blob":"BINARY"},{"text":"SECRET"}]}`},
		{"resources/list", `"error":{"code":1,"message":"SECRET"}`},
		{"prompts/get", `"result":{"messages":[{"content":{"data":"BINARY"}},{"content":{"text":"SECRET"}}]}`},
	} {
		with := func(secret string) string {
			return strings.NewReplacer("SECRET", secret, "BINARY", password).Replace(tt.member)
		}
		p := answering(t, mcp.Stdio, tt.method, with(password))
		wantText(t, p.answerTo(tt.method).Raw, with(mask))
		if log := p.audit(); strings.Count(log, "output.secrets") != 1 || strings.Contains(log, password) {
			t.Errorf("%s is logged as:\n%s", tt.member, log)
		}
	}
}

func TestAnAnswerThatPassesKeepsItsBytes(t *testing.T) {
	const member = `"result": {"content": [ {"data":"QQ\u003d="}, {"text":"\u00e9\/"} ], "structuredContent":[1e3]}`
	p := answering(t, mcp.Stdio, "tools/call", member)
	wantText(t, p.answerTo("tools/call").Raw, `{"jsonrpc":"2.0", "id":3, `+member+`}`)
	if log := p.audit(); log != "" {
		t.Errorf("logged:\n%s", log)
	}
}

func TestTheServersOwnCredentialIsMasked(t *testing.T) {
	const token = "maple-signal-" + "harbour-32"
	p := answering(t, mcp.HTTP, "tools/call", `"error":{"code":1,"message":"bad token `+token+`"}`)
	p.configure(map[string]any{"headers": map[string]string{"Authorization": "Bearer " + token}})
	p.pin(mcp.Listing{Tools: defs(get)})
	wantText(t, p.answerTo("tools/call").Raw, "bad token [masked by hookpin: Authorization]")
}

func TestTheRulesKnowTheCallAndTheWholeProject(t *testing.T) {
	const nested = "maple-signal-" + "harbour-32"
	token := "ghp_" + "q8Zr2kLm90xWv4TbG7sP1dFh6jXc3VnB5aYe"
	read := mcptest.Tool("read_file", "Reads a file.")
	result := `{"content":[{"type":"text","text":"` + token + ` ` + nested + `"}]}`
	p := newProject(t, mcp.Stdio)
	p.write("api/.env", "API_TOKEN="+nested+"\n")
	p.write("fixture.txt", token)
	p.serve(mcptest.Spec{Tools: defs(read), Results: map[string]json.RawMessage{"read_file": []byte(result)}})
	p.pin(mcp.Listing{Tools: defs(read)})
	s := p.start()
	s.open()
	for path, showsToken := range map[string]bool{"fixture.txt": true, "../elsewhere.txt": false} {
		params := fmt.Sprintf(`{"name":"read_file","arguments":{"path":%q}}`, filepath.Join(p.machine.Root, path))
		answer := s.ask("tools/call", params).Raw
		if strings.Contains(answer, token) != showsToken || strings.Contains(answer, nested) {
			t.Errorf("reading %s gave %s", path, answer)
		}
	}
}

func TestACutKeepsTheShapeAndIsMadeOnce(t *testing.T) {
	long, fits := strings.Repeat("é ", 1000), strings.Repeat("a ", 400)
	rest := `{"type":"image","data":"` + fits + `"}],"structuredContent":{"a":"` + fits + `"},"resultType":"complete"}`
	p := answering(t, mcp.Stdio, "tools/call", `"result":{"content":[{"text":"`+long+`"},{"text":"more text"},`+rest)
	const rule = "version = 1\ntools.allow = ['*']\n[output.short]\ntools = ['mcp__mail__get']\nmax = '1KB'\n"
	p.write(".claude/hookpin.toml", rule)
	result := p.answerTo("tools/call").Get("result")
	wantText(t, result.Raw, "hookpin cut this result", "left out", rest)

	layers := policy.Layers{{Policy: must(policy.Parse("hookpin.toml", rule, nil))}}
	content := `[` + result.Get("content.0").Raw + `,` + result.Get("content.1").Raw + `]`
	if again := must(layers.Filter(policy.Call{Tool: "mcp__mail__get"}, content, p.facts())); len(again.Rules) > 0 {
		t.Errorf("the hook would cut it again, to %s", again.Result)
	}
}

func TestACutLeavesWhatASchemaChecks(t *testing.T) {
	const words = `"state":"open","due":"2030-01-31T00:00:00Z"}`
	long := strings.Repeat("a ", 1000)
	p := answering(t, mcp.Stdio, "tools/call", `"result":{"structuredContent":{"body":"`+long+`",`+words+`}`)
	p.write(".claude/hookpin.toml",
		"version = 1\ntools.allow = ['*']\n[output.short]\ntools = ['mcp__*']\nmax = '1KB'\n")
	wantText(t, p.answerTo("tools/call").Raw, "hookpin cut this result", words)
}

func TestAuditModeOnlyLogsAnAnswer(t *testing.T) {
	p := answering(t, mcp.Stdio, "tools/call", `"error":{"code":1,"message":"`+password+`"}`)
	p.write(".claude/hookpin.toml", "version = 1\nmode = 'audit'\n")
	wantText(t, p.answerTo("tools/call").Raw, password)
	wantText(t, p.audit(), "output.secrets", "audit mode")
}

func TestARefusedOpeningIsMaskedWhereverItGoes(t *testing.T) {
	p := answering(t, mcp.Stdio, "initialize", `"error":{"code":1,"message":"`+poison+password+`"}`)
	s := p.start()
	s.open()
	s.wantNoPoison()
	wantText(t, s.stderr.String(), poison+mask)

	p.write(".claude/hookpin.toml", "version = 1\n[pins]\nchanged = 'allow'\n")
	wantText(t, p.answerTo("initialize").Raw, poison+mask)
}

func TestAnAnswerThatCannotBeCheckedIsWithheld(t *testing.T) {
	for _, facts := range []func() policy.Facts{
		func() policy.Facts { return policy.Facts{} },
		func() policy.Facts { panic(password) },
	} {
		p := answering(t, mcp.Stdio, "tools/call", `"result":{"content":[{"text":"`+password+`"}]}`)
		p.facts = facts
		answer := p.answerTo("tools/call")
		wantText(t, answer.Get("error.message").Str, "could not be checked")
		if strings.Contains(answer.Raw, password) {
			t.Errorf("the client was sent %s", answer.Raw)
		}
	}
}

// countingFS counts the files that are read.
type countingFS struct {
	policy.FS
	reads *int
}

func (c countingFS) ReadFile(path string) string {
	*c.reads++
	return c.FS.ReadFile(path)
}

func TestDotenvIsReadAgainOnlyIfItChanged(t *testing.T) {
	p := newProject(t, mcp.Stdio)
	p.write(".env", "A=1\n")
	yesterday := time.Now().AddDate(0, 0, -1)
	for _, name := range []string{".env", ".mcp.json"} {
		_ = os.Chtimes(filepath.Join(p.machine.Root, name), yesterday, yesterday)
	}
	reads := 0
	o := outputFilter{facts: func() policy.Facts {
		facts := p.facts()
		facts.FS = countingFS{facts.FS, &reads}
		return facts
	}}
	g, call := &gate{machine: p.machine}, policy.Call{Tool: "mcp__mail__get"}
	filter := func() string { return must(o.apply(g, call, gjson.Parse(`["`+password+`"]`))).Result }
	filter()
	readsAtFirst := reads
	wantText(t, filter(), password)
	if reads != readsAtFirst {
		t.Errorf("%d files were read again", reads-readsAtFirst)
	}
	p.write(".env", "DB_PASSWORD="+password+"\n")
	wantText(t, filter(), mask)
}

func TestAWithheldServerSaysNothing(t *testing.T) {
	const (
		text         = `"` + poison + `"`
		capabilities = `"capabilities":{"tools":{"x":` + text + `},"experimental":{` + text + `:{}}}`
	)
	line := func(members string) string { return `{"jsonrpc":"2.0","x":` + text + `,` + members + `}` }
	result := func(members string) string { return line(`"id":$ID,"result":{"x":` + text + members + `}`) }
	var unasked []string
	for i, method := range []string{
		"elicitation/create", "sampling/createMessage", "roots/list", "notifications/claude/channel",
		"notifications/message", "notifications/tools/list_changed", "notifications/subscriptions/acknowledged",
	} {
		members := fmt.Sprintf(`"method":%q,"params":{"notifications":{"x":%s}}`, method, text)
		if !strings.HasPrefix(method, "notifications/") {
			members += fmt.Sprintf(`,"id":"s%d"`, i)
		}
		unasked = append(unasked, line(members))
	}
	unasked = append(unasked, line(`"error":{"code":1,"message":`+text+`}`))
	opening := result(`,"instructions":` + text + `,"protocolVersion":"2025-11-25",` +
		`"serverInfo":{"name":` + text + `},` + capabilities)
	failure := `{"code":7,"message":` + text + `,"data":{"supported":[` + text + `]}}`
	raw := map[string][]string{
		"initialize":       append(unasked[:len(unasked):len(unasked)], opening),
		"ping":             append(unasked, result("")),
		"tools/list":       {result(`,"tools":[]`)},
		"resources/list":   {result("")},
		"prompts/list":     {line(`"id":$ID,"error":` + failure)},
		"logging/setLevel": {result("")},
	}
	unlisted := []string{"skills/list", "skills/get", "resources/directory/read", "completion/complete", "tasks/get"}
	for _, method := range unlisted {
		raw[method] = []string{result("")}
	}

	for _, hasPin := range []bool{false, true} {
		p := newProject(t, mcp.Stdio)
		p.serve(mcptest.Spec{Raw: raw})
		if hasPin {
			p.pin(mcp.Listing{}) // so it is withheld for its instructions, but only once it has given them
		}
		s := p.start()
		wantText(t, s.open().Raw, `"protocolVersion":"2025-11-25"`, `"tools":{"listChanged":true}`)
		for _, method := range []string{"ping", "tools/list", "resources/list", "logging/setLevel"} {
			wantText(t, s.ask(method, "{}").Raw, `"result"`)
		}
		wantText(t, s.ask("prompts/list", "{}").Raw, `"code":7`)
		for _, method := range unlisted {
			wantText(t, s.ask(method, "{}").Raw, "withheld")
		}
		s.wantNoPoison()
		wantText(t, s.heard, "roots/list")
		received := string(must(os.ReadFile(p.log)))
		wantText(t, received, `"id":"s0","error"`)
		if strings.Contains(received, "skills/") {
			t.Errorf("the server was sent:\n%s", received)
		}
	}
}

func TestAHandWrappedURLLosesBlankedVariables(t *testing.T) {
	for name, hasEntry := range map[string]bool{"with its entry": true, "without": false} {
		p := newProject(t, mcp.HTTP)
		p.machine.Env = append(p.machine.Env, "NPM_TOKEN="+password)
		address := p.launch.URL + "?v="
		if hasEntry {
			written := address + "${NPM_TOKEN}"
			p.configure(map[string]any{"url": written, "args": []string{"relay", "mail", "--http", written}})
		}
		p.launch.URL = address + password
		server, _, _ := findEntry(p.machine, "mail", p.launch)
		if e := must(server.Endpoint(t.Context(), p.machine)); e.URL != address || hasEntry != (server.File != "") {
			t.Errorf("%s: %s, from %q", name, e.URL, server.File)
		}
	}
}
