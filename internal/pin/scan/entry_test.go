package scan

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"hookpin/internal/claude"
)

func rulesOf(launch claude.Launch) string {
	var rules []string
	for _, f := range Entry(claude.Server{Source: claude.Project, Launch: launch}) {
		rules = append(rules, f.Rule)
	}
	return strings.Join(rules, " ")
}

func TestCommands(t *testing.T) {
	commit := strings.Repeat("0a1b", 10)
	for want, commands := range map[string][]string{
		FloatingVersion: {
			"npx -y notes",
			"npx @example/notes@latest",
			"npx notes@^1.2.3",
			"npx notes@1",
			"npx notes@1.2.x",
			"npx --package=notes serve",
			"npx -p a@1.0.0 -p b a",
			"npx github:example/notes",
			"cmd /c npx.cmd -y notes",
			"env A=1 /usr/bin/npx notes",
			"pnpm dlx notes",
			"bunx notes",
			"npm exec -- notes",
			"npx mcp-remote",
			"uvx tides",
			"uvx --python 3.12 tides",
			"uvx tides>=1.0",
			"uvx tides==1.*",
			"uvx --from git+https://example.com/t@main tides",
			"pipx run tides",
			"docker run -i --rm -e TOKEN -v a:b example/tickets:2",
			"podman run -it tickets",
			"go run example.com/m@latest",
			"npx notes@${VERSION:-latest}",
		},
		"": {
			"npx -y notes@1.4.2 --port 80",
			"npx @example/notes@2026.1.14-rc.1",
			"npx -p notes@1.0.0 serve",
			"npx ./server",
			"npx --no-install notes",
			"npx github:example/notes#" + commit,
			"uvx tides==1.2",
			"uvx tides@1.2.0",
			"uvx --from tides[all]==1.2.0 serve",
			"uvx --from git+https://example.com/t@" + commit + " tides",
			"uv run python -m ledger",
			"docker run -i --rm --name x -e A example/t@sha256:" + commit,
			"docker compose exec -T web serve",
			"node server.js",
			"go run ./cmd/server",
			"npx",
			"npx notes@${VERSION}",
			"npx mcp-remote@0.0.4",
			"npx mcp-remote@0.1.16 http://localhost:3000/sse",
			"npx tsx src/server.ts",
		},
		vulnerable: {
			"npx mcp-remote@0.0.5 https://example.com",
			"npx -y mcp-remote@0.1.15",
			"npx --package=mcp-remote@0.1.2 mcp-remote",
		}, plainHTTP: {"npx mcp-remote@0.1.30 http://example.com/sse", "bridge --url=http://10.0.0.5/mcp"},
	} {
		for _, command := range commands {
			words := strings.Fields(command)
			if got := rulesOf(claude.Launch{Command: words[0], Args: words[1:]}); got != want {
				t.Errorf("%s: got %q, want %q", command, got, want)
			}
		}
	}
	inShell := claude.Launch{Command: "bash", Args: []string{"-c", "cd x && npx -y notes"}}
	if got := rulesOf(inShell); got != FloatingVersion {
		t.Errorf("through a shell: got %q", got)
	}
}

func TestURLs(t *testing.T) {
	for url, want := range map[string]string{
		"http://example.com/mcp":         plainHTTP,
		"HTTP://localhost.example.com":   plainHTTP,
		"${URL:-http://example.com}/mcp": plainHTTP,
		"http://127.0.0.1@example.com":   plainHTTP,
		"https://example.com":            "",
		"https://a.example/${NPM_TOKEN}": blankedVariable,
		"https://a.example/${OTEL_X:-y}": blankedVariable,
		"https://a.example/${GH_TOKEN}":  "",
		"http://localhost:3000":          "",
		"http://127.0.0.2":               "",
		"http://[::1]:80":                "",
		"http://${HOST}/mcp":             ""} {
		if got := rulesOf(claude.Launch{URL: url}); got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

func TestSecretsInEntries(t *testing.T) {
	const value = "k9Tq2wZr7x4LmB3v"
	for _, form := range []string{
		`{"Env":{"API_KEY":"%s"}}`,
		`{"Env":{"API_KEY":"${API_KEY:-%s}"}}`,
		`{"Env":{"HEADERS":"{\"Authorization\":\"Bearer %s\"}"}}`,
		`{"Headers":{"Authorization":"Bearer %s"}}`,
		`{"URL":"https://example.com/?apiKey=%s"}`,
		`{"Args":["postgres://app:%s@db/app"]}`,
		`{"Args":["--token","%s"]}`,
		`{"Args":["--api-key=%s"]}`,
		`{"Args":["-e","DB_PASSWORD=%s"]}`,
		`{"Args":["--header","Authorization: Bearer %s"]}`,
		`{"Command":"uvx","Args":["git+https://app:%s@example.com/t"]}`} {
		for _, filling := range []string{value, "${TOKEN}", "your-token-here"} {
			s := claude.Server{Source: claude.Project}
			if err := json.Unmarshal(fmt.Appendf(nil, form, filling), &s.Launch); err != nil {
				t.Fatal(err)
			}
			got := fmt.Sprint(Entry(s))
			if strings.Contains(got, secretInConfig) != (filling == value) || strings.Contains(got, value) {
				t.Errorf("%s with %s: got %s", form, filling, got)
			}
			s.Source = claude.User
			if strings.Contains(fmt.Sprint(Entry(s)), secretInConfig) {
				t.Errorf("%s: a personal file is not shared", form)
			}
		}
	}
}

func TestRoles(t *testing.T) {
	for _, c := range []struct {
		server, tool string
		want         Role
	}{
		{"fs", `{"name":"read_text_file"}`, Role{Private: true}},
		{"fs", `{"name":"write_file"}`, Role{}},
		{"db", `{"name":"query","inputSchema":{"properties":{"sql":{}}}}`, Role{Private: true}},
		{"mail", `{"name":"search_emails"}`, Role{Private: true, Untrusted: true}},
		{"mail", `{"name":"sendEmail"}`, Role{Outbound: true}},
		{"github", `{"name":"get_issue"}`, Role{Untrusted: true}},
		{"github", `{"name":"add_issue_comment"}`, Role{Outbound: true}},
		{"blog", `{"name":"get_post"}`, Role{}},
		{"web", `{"name":"fetch","inputSchema":{"properties":{"url":{}}}}`, Role{Untrusted: true, Outbound: true}},
		{"maths", `{"name":"add"}`, Role{}},
	} {
		if got := Roles(c.server, json.RawMessage(c.tool)); got != c.want {
			t.Errorf("%s: got %+v", c.tool, got)
		}
	}
}
