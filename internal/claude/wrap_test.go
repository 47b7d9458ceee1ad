package claude

import (
	"reflect"
	"strings"
	"testing"
)

// rewriteAll applies edit to every usable server of src.
func rewriteAll(src string, edit func(Server) (string, error)) (string, error) {
	var edits []Edit
	for _, s := range Parse(".mcp.json", []byte(src)).Servers {
		if entry, err := edit(s); err == nil {
			edits = append(edits, Edit{s, entry})
		}
	}
	return Rewrite(src, edits)
}

// checkRoundTrip wraps and unwraps src, and returns the wrapped text.
func checkRoundTrip(t *testing.T, src string, via []string) string {
	wrap := func(s Server) (string, error) { return s.Wrap(via) }
	wrapped, err := rewriteAll(src, wrap)
	if err != nil {
		return ""
	}
	before, after := Parse("", []byte(src)).Servers, Parse("", []byte(wrapped)).Servers
	for i, s := range before {
		if s.Relayed {
			return wrapped
		}
		if _, err := wrap(s); err != nil {
			continue
		}
		if !after[i].Relayed || after[i].Problem != nil || !reflect.DeepEqual(after[i].Launch, s.Launch) {
			t.Errorf("%s is not the same launch in %s", s.Name, wrapped)
		}
	}
	if twice, _ := rewriteAll(wrapped, wrap); twice != wrapped {
		t.Errorf("a second wrap gave %s", twice)
	}
	if back, _ := rewriteAll(wrapped, Server.Unwrap); back != src {
		t.Errorf("unwrapped to %q, want %q", back, src)
	}
	return wrapped
}

const awkwardEntries = `{"mcpServers":{"a":{"args":[],"command":"\u0078"},"b":{"command":"x","args":[
]},"c":{"command":"x","args":["--"]},"d":{"url":"https://example.com/${KEY}","type":"sse"}}}`

func TestUnwrapRestoresTheBytes(t *testing.T) {
	sources := []string{awkwardEntries}
	for _, number := range []string{"01", "02", "03", "04", "07", "08", "09", "10"} {
		sources = append(sources, fixture(t, number))
	}
	for _, src := range sources {
		for _, via := range [][]string{ViaPath(), ViaLauncher(), ViaFirstLauncher()} {
			if wrapped := checkRoundTrip(t, src, via); !strings.Contains(wrapped, `"relay"`) {
				t.Errorf("nothing was wrapped in %s", src)
			}
		}
	}
}

func FuzzWrap(f *testing.F) {
	f.Add(awkwardEntries)
	f.Add("{\"mcpServers\":{\"latin1\":{\"type\":\"sse\",\"url\":\"https://caf\xe9.example/\"}}}")
	f.Add("\ufeff {\r\n\t\"a\": {\"type\": \"streamable-http\", \"url\": \"http://u:p@h/x?y\"}}")
	f.Fuzz(func(t *testing.T, src string) { checkRoundTrip(t, src, ViaPath()) })
}

func TestOnlyExactFormsCountAsWrapped(t *testing.T) {
	for entry, want := range map[string]bool{
		`"command": "hookpin", "args": ["relay", "a", "--", "x"]`:                       true,
		`"command": "hookpin", "args": ["relay", "a", "--http", "https://example.com"]`: true,
		`"command": "hookpin", "args": ["relay", "b", "--", "x"]`:                       false,
		`"command": "hookpin", "args": ["relay", "a", "--"]`:                            false,
		`"command": "hookpin", "args": ["relay", "--run", "pins", "a", "--", "x"]`:      false,
		`"command": "./hookpin", "args": ["relay", "a", "--", "x"]`:                     false,
		`"command": "/elsewhere/hookpin", "args": ["relay", "a", "--", "x"]`:            false,
		`"command": "sh", "args": ["-c", "true", "hookpin", "relay", "a", "--", "x"]`:   false,
	} {
		if s := Parse("", []byte(`{"mcpServers": {"a": {`+entry+`}}}`)).Servers[0]; s.Relayed != want {
			t.Errorf("%s: relayed is %v", entry, s.Relayed)
		}
	}
}

func TestNoSecretInTheCommandLine(t *testing.T) {
	for url, want := range map[string]string{
		"https://example.com/v1/mcp":                 "https://example.com/v1/mcp",
		"https://example.com/mcp?key=x":              "https://example.com/mcp",
		"https://pat:x@example.com/mcp":              "https://example.com/mcp",
		"https://example.com/s/0123456789abcdef/mcp": "https://example.com/s/",
		"https://example.com/${KEY}/mcp":             "https://example.com/",
		"https://pat:x${REST}@example.com/mcp":       "-",
		"${URL}":                                     "-",
	} {
		if got := publicPart(url); got != want {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
}

func TestRefusesRelay(t *testing.T) {
	for settings, refused := range map[string]bool{
		`{}`:                        false,
		`{"allowedMcpServers": []}`: true,
		`{"allowedMcpServers": [{"serverName": "a"}]}`:                                     false,
		`{"allowedMcpServers": [{"serverName": "a"}, {"serverCommand": ["x"]}]}`:           true,
		`{"allowedMcpServers": [{"serverCommand": ["hookpin", "relay", "a", "--", "x"]}]}`: false,
		`{"deniedMcpServers": [{"serverCommand": ["hookpin", "relay", "a", "--", "x"]}]}`:  true,
	} {
		m := scratchMachine(t, "project", map[string]string{
			"project/.mcp.json":                             "{" + entries("x", "a") + "}",
			"system/claude-code/managed-settings.d/10.json": settings,
		})
		config := Load(m)
		if file := config.Settings.RefusesRelay(m, config.Servers[0], ViaPath()); (file != "") != refused {
			t.Errorf("%s: refused by %q", settings, file)
		}
	}
}
