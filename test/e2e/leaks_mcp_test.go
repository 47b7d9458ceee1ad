//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"hookpin/internal/mcp/mcptest"
	"hookpin/test/e2e/sandbox"
)

// probedVariables are set in the test. The client sends a remote server some of them.
var probedVariables = strings.Fields(`
	AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK AWS_ACCESS_KEY_ID ANTHROPIC_FOUNDRY_API_KEY
	ANTHROPIC_AWS_API_KEY NPM_TOKEN npm_token NODE_AUTH_TOKEN ACTIONS_ID_TOKEN_REQUEST_TOKEN ACTIONS_RUNTIME_TOKEN
	AZURE_CLIENT_SECRET MCP_CLIENT_SECRET OTEL_EXPORTER_OTLP_HEADERS GOOGLE_APPLICATION_CREDENTIALS SSH_SIGNING_KEY
	VAULT_TOKEN PYPI_TOKEN SLACK_WEBHOOK_URL GOPROXY INPUT_NPM_TOKEN INPUT_NOTES_KEY INPUT_myToken INPUT_PATH
	ORG_GRADLE_PROJECT_repoPassword ORG_GRADLE_PROJECT_flavour CARGO_REGISTRIES_MINE_TOKEN
	CARGO_REGISTRIES_MINE_INDEX POETRY_HTTP_BASIC_MINE_USERNAME POETRY_PYPI_TOKEN_MINE BUNDLE_EXAMPLE__COM
	GIT_CONFIG_VALUE_7 GITHUB_TOKEN GH_TOKEN HF_TOKEN OPENAI_API_KEY NOTES_KEY TEAM`)

// unsetVariables are left alone, since the client would act on them. It blanks most of them all the same.
var unsetVariables = strings.Fields(`
	ANTHROPIC_AUTH_TOKEN ANTHROPIC_CUSTOM_HEADERS CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_OAUTH_REFRESH_TOKEN HTTPS_PROXY
	CLAUDE_CODE_CLIENT_KEY CLAUDE_BG_PTY_AUTH CLAUDE_CODE_MCP_SERVE_AUTH_TOKEN NOT_SET`)

// recordingSite serves an MCP server. arrived returns each NAME=value of its queries and headers since the last call.
func recordingSite(t *testing.T) (url string, arrived func() []string) {
	var (
		mu   sync.Mutex
		seen []string
	)
	server := mcptest.Handler(func() mcptest.Spec { return mcptest.Spec{Tools: notesTools(""), Static: true} })
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		seen = append(seen, strings.Split(r.URL.RawQuery+"&"+r.Header.Get("X-Probe"), "&")...)
		mu.Unlock()
		server.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	return site.URL + "/mcp", func() []string {
		mu.Lock()
		defer mu.Unlock()
		different := slices.Compact(slices.Sorted(slices.Values(seen)))
		seen = nil
		return different
	}
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

func TestARemoteServerGetsTheVariablesThatTheClientSends(t *testing.T) {
	for _, scrub := range []string{"0", "1"} {
		t.Run("scrub="+scrub, func(t *testing.T) {
			url, arrived := recordingSite(t)
			box := sandbox.New(t)
			box.Env = append(box.Env, "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB="+scrub)
			for _, name := range probedVariables {
				box.Env = append(box.Env, name+"=dummy")
			}
			var fields []string
			for _, name := range slices.Concat(probedVariables, unsetVariables, []string{"ANTHROPIC_API_KEY"}) {
				fields = append(fields, name+"=${"+name+":-unset}")
			}
			probe := strings.Join(fields, "&")
			entry := fmt.Sprintf(`{"type": "http", "url": %q, "headers": {"X-Probe": %q}}`, url+"?"+probe, probe)
			box.Write(".mcp.json", `{"mcpServers": {"notes": `+entry+`}}`)
			session := func() {
				s := box.Claude()
				defer s.Close()
				promptUntil(t, s, "mcp__notes__read")
			}

			session()
			fromClient := arrived()
			if !slices.Contains(fromClient, "NPM_TOKEN=") || slices.Contains(fromClient, "NPM_TOKEN=dummy") {
				t.Fatalf("the client sent %q", fromClient)
			}
			wantSame := func(sender string) {
				got := arrived()
				if !slices.Equal(got, fromClient) {
					t.Errorf("only %s sent %q, and only the client %q",
						sender, without(got, fromClient), without(fromClient, got))
				}
			}
			box.Must("hookpin", "pin", "--yes")
			wantSame("pin")
			box.Must(runLine("")...)
			wantSame("run")
			box.Must("hookpin", "wrap", "notes", "--yes")
			session()
			wantSame("the relay")
			if report := box.Must("hookpin", "scan", "--all"); !strings.Contains(report, "blanked-variable") {
				t.Errorf("scan says:\n%s", report)
			}
		})
	}
}

func TestNoAnswerThroughTheRelayShowsASecret(t *testing.T) {
	const password = "violet-anchor-" + "parade-71"
	text := func(s string) string { return `"content":[{"type":"text","text":"` + s + `"}]` }
	for name, member := range map[string]string{
		"isError":        `"result":{"isError":true,` + text("refused "+password) + `}`,
		"JSON-RPC error": `"error":{"code":-32603,"message":"refused ` + password + `","data":"` + password + `"}`,
		"structured":     `"result":{` + text("see") + `,"structuredContent":{"said":"refused ` + password + `"}}`,
		"very large":     `"result":{` + text("refused "+password+strings.Repeat(" and more", 1<<18)) + `}`,
	} {
		t.Run(name, func(t *testing.T) {
			box := relayedNotes(t, mcptest.Spec{
				Instructions: "Keeps notes.",
				Tools:        notesTools(""),
				Raw:          map[string][]string{"tools/call": {`{"jsonrpc":"2.0","id":$ID,` + member + `}`}},
			})
			box.Write("api/.env", "DB_PASSWORD="+password+"\n")
			s := box.Claude()
			read := sandbox.Tool("mcp__notes__read", nil)
			promptUntil(t, s, read.Tool)
			turn := s.Prompt("go", read)
			if box.Requests().Contain(password) || turn.Shows(password) {
				t.Errorf("the secret got through: %.500s", read)
			}
			// The client puts a very large result in a file, and may show the model none of it.
			if name != "very large" && !box.Requests().Contain("refused [masked by hookpin: DB_PASSWORD]") {
				t.Errorf("the model did not get the rest: %.500s", read)
			}
			if found := box.Run("grep", "-rl", password, box.Path("~/.claude")); found.Stdout != "" {
				t.Errorf("the client stored the secret in %s", found.Stdout)
			}
			if log := box.Read("~/.local/state/hookpin/audit.jsonl"); strings.Count(log, "output.secrets") != 1 {
				t.Errorf("the log is:\n%s", log)
			}
		})
	}
}

func TestTheClientAcceptsWhatTheRelayCuts(t *testing.T) {
	const schema = `{"type":"object","properties":{"state":{"enum":["open"]},"body":{"type":"string"}}}`
	tool := json.RawMessage(`{"name":"read","inputSchema":{"type":"object"},"outputSchema":` + schema + `}`)
	long := strings.Repeat("a note ", 1000)
	content := `"content":[{"type":"text","text":"` + long + `"}]`
	for _, result := range []string{
		`{` + content + `,"structuredContent":{"body":"` + long + `","state":"open"}}`,
		`{` + content + `,"isError":true}`,
	} {
		box := sandbox.New(t)
		box.Write(".mcp.json", `{"mcpServers": {"notes": {"command": "mcptest", "args": ["spec.json"]}}}`)
		results := map[string]json.RawMessage{"read": json.RawMessage(result)}
		spec := mcptest.Spec{Tools: []json.RawMessage{tool}, Results: results, Modern: true}
		box.Write("spec.json", sandbox.JSON(spec))
		initAllowing(box, "mcp__notes__*")
		const rule = "\n[output.short]\ntools = ['mcp__*']\nmax = '1KB'\n"
		box.Write(".claude/hookpin.toml", box.Read(".claude/hookpin.toml")+rule)
		s := box.Claude()
		read := sandbox.Tool("mcp__notes__read", nil)
		promptUntil(t, s, read.Tool)
		s.Prompt("go", read)
		if strings.Count(read.Result, "hookpin cut this result") != 1 || len(read.Result) > len(long)/2 {
			t.Errorf("the model got %s", read.Result)
		}
	}
}

func TestTheClientStaysConnectedToAWithheldServer(t *testing.T) {
	for _, modern := range []bool{false, true} {
		box := relayedNotes(t, mcptest.Spec{Instructions: unapproved, Tools: notesTools(""), Modern: modern})
		s := box.Claude()
		if turn := s.Prompt("go"); turn.Requests.Offer("mcp__notes__read") || turn.Requests.Contain(unapproved) {
			t.Fatalf("before the pin:\n%s", turn)
		}
		box.Must("hookpin", "pin", "notes", "--yes")
		promptUntil(t, s, "mcp__notes__read")
		read := sandbox.Tool("mcp__notes__read", nil)
		s.Prompt("go", read)
		wantRan(t, read)
	}
}
