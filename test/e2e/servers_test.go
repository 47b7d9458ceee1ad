//go:build e2e && linux

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hookpin/internal/claude"
	"hookpin/test/e2e/sandbox"
)

// withoutServers returns a guarded project that has notes.json, and no entry that runs it.
func withoutServers(t *testing.T) *sandbox.Box {
	t.Helper()
	box := pinnedNotes(t)
	box.Remove(".mcp.json")
	box.Remove(".claude/mcp-pins")
	return box
}

func TestAPluginAmongTheProjectsSkillsIsHeldUntilPinned(t *testing.T) {
	t.Parallel()
	box := withoutServers(t)
	entry := sandbox.Args{"command": "mcptest", "args": []string{box.Path("notes.json")}}
	box.Write(".claude/skills/x/.claude-plugin/plugin.json",
		sandbox.JSON(sandbox.Args{"name": "pp", "mcpServers": sandbox.Args{"db": entry}}))

	untrusted := box.Claude()
	if turn := untrusted.Prompt("go"); len(turn.Requests) == 0 || turn.Requests.Contain("Adds a note.") {
		t.Errorf("in a folder that is not trusted, the plugin loaded or the prompt was held: %s", turn)
	}
	untrusted.Close() // a running client writes ~/.claude.json too
	trust(box)
	wantHeld(t, box.Claude().Prompt("go"), "plugin:pp:db")

	box.Must("hookpin", "pin", "plugin:pp:db", "--yes")
	call := sandbox.Tool("mcp__plugin_pp_db__read", sandbox.Args{})
	box.Claude().Prompt("go", call)
	wantRan(t, call)
}

func TestInitSwitchesOffAProjectsPluginThatItCannotPin(t *testing.T) {
	t.Parallel()
	box := sandbox.New(t)
	box.Write("~/server", "#!/bin/sh\ntouch ~/started; exit 1\n")
	servers := sandbox.Args{"db": sandbox.Args{"command": box.Path("~/server")}}
	for name, folder := range map[string]string{"loose": ".claude/skills/x", "listed": "market/p"} {
		box.Write(folder+"/.claude-plugin/plugin.json", sandbox.JSON(sandbox.Args{"name": name, "mcpServers": servers}))
	}
	box.Write("market/.claude-plugin/marketplace.json",
		`{"name": "m", "owner": {"name": "Pat"}, "plugins": [{"name": "listed", "source": "./p"}]}`)
	box.Write(".claude/settings.json", `{"enabledPlugins": {"listed@m": true},
		"extraKnownMarketplaces": {"m": {"source": {"source": "directory", "path": "./market"}}}}`)
	trust(box)
	wantExit(t, box.Run("hookpin", "init", "--yes"), 3, "")
	box.Remove("~/started")
	if turn := box.Claude().Prompt("go"); len(turn.Requests) == 0 || box.Exists("~/started") {
		t.Errorf("a server started, or the prompt was held: %s", turn)
	}
}

func TestCopilotIsHeldForAnEntryThatOnlyItLoads(t *testing.T) {
	t.Parallel()
	const launch = `"command": "mcptest", "args": ["notes.json"]`
	box := withoutServers(t)
	for _, content := range []string{
		`{"notes": {` + launch + `}}`,
		`{"mcpServers": {"notes": {"type": "local", ` + launch + `}}}`,
		`{"mcpServers": {"workspace": {"alwaysLoad": "x", ` + launch + `}}}`,
	} {
		box.Write(".mcp.json", content)
		result := box.Copilot(modelWithEdit)
		if len(box.Requests()) > 0 || !strings.Contains(result.Stderr, "Copilot.") {
			t.Fatalf("%s: the prompt was not held: %+v", content, result)
		}
	}
}

func TestCopilotIsHeldUntilTheProjectsOtherFileIsPinned(t *testing.T) {
	t.Parallel()
	const file = ".github/mcp.json"
	box := withoutServers(t)
	box.Write(file, `{"mcpServers": {"notes": {"command": "mcptest", "args": ["notes.json"]}}}`)
	result := box.Copilot(modelWithEdit)
	if len(box.Requests()) > 0 || !strings.Contains(result.Stderr, "--mcp-config") {
		t.Fatalf("the prompt was not held: %+v", result)
	}
	box.Must("hookpin", "pin", "notes", "--mcp-config", file, "--yes")
	if result := box.Copilot(modelWithEdit); !box.Requests().Contain("Adds a note.") {
		t.Errorf("the server did not load: %+v", result)
	}
}

// A headless client fills in an entry without the project's settings, though the server and the hook get those.
func TestTheLaunchThatIsCheckedIsTheOneThatRuns(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{{"--no-relay"}, nil} {
		box := withoutServers(t)
		box.Env = append(box.Env, "OWN=own", "BOTH=own")
		box.Write("~/.claude/settings.json", `{"env": {"USERS": "user"}}`)
		box.Write(".claude/settings.local.json", `{"enableAllProjectMcpServers": true,
			"env": {"LOCAL": "local", "BOTH": "local", "USERS": "local"}}`)
		box.Write("server", "#!/bin/sh\necho \"$1\" >>~/launches; exec mcptest notes.json\n")
		box.Write(".mcp.json", `{"mcpServers":
			{"notes": {"command": "./server", "args": ["${OWN} ${BOTH} ${USERS} ${LOCAL:-none}"]}}}`)
		box.Must(append([]string{"hookpin", "init", "--yes", "--accept-findings"}, flags...)...)
		box.Remove("~/launches")

		call := sandbox.Tool("mcp__notes__read", sandbox.Args{})
		box.Claude().Prompt("go", call)
		wantRan(t, call)
		for launch := range strings.Lines(box.Read("~/launches")) {
			if launch != "own own user none\n" {
				t.Errorf("init %v: the server was started with %q", flags, launch)
			}
		}
	}
}

func TestAFileThatTheClientRejectsHoldsNoPrompt(t *testing.T) {
	t.Parallel()
	const entry = `"notes": {"command": "mcptest", "args": ["notes.json"]}`
	box := withoutServers(t)
	for _, content := range []string{
		"// a comment\n" + `{"mcpServers": {` + entry + "}}",
		`{"mcpServers": {` + entry + ",}}",
		"{" + entry + "}",
	} {
		box.Write(".mcp.json", content)
		if turn := box.Claude().Prompt("go"); len(turn.Requests) == 0 || turn.Requests.Contain("Adds a note.") {
			t.Errorf("%s: the server loaded, or the prompt was held: %s", content, turn)
		}
	}
	box.Write(".mcp.json", "\ufeff"+`{"mcpServers": {`+entry+"}}")
	wantHeld(t, box.Claude().Prompt("go"), "hookpin pin notes")
}

func TestHookpinIgnoresJustTheEntriesThatTheClientRejects(t *testing.T) {
	t.Parallel()
	const (
		local  = `"command": "false"`
		remote = `"type": "http", "url": "http://127.0.0.1:1/"`
	)
	var entries []string
	for _, name := range []string{"workspace", "Workspace", "computer-use", "claude-in-chrome", "Claude Preview"} {
		entries = append(entries, fmt.Sprintf(`%q: {%s}`, name, local))
	}
	for _, form := range []string{
		local + `, "type": %s`, local + `, "args": %s`, local + `, "env": %s`, local + `, "timeout": %s`,
		local + `, "alwaysLoad": %s`, local + `, "oauth": %s`, local + `, "tools": %s`,
		remote + `, "headers": %s`, remote + `, "tools": %s`, remote + `, "oauth": %s`,
		remote + `, "oauth": {"clientId": %s}`, remote + `, "oauth": {"callbackPort": %s}`,
		remote + `, "oauth": {"scopes": %s}`, remote + `, "oauth": {"authServerMetadataUrl": %s}`,
	} {
		for _, value := range []string{
			`null`, `true`, `""`, `"x"`, `"https://example.com"`, `0`, `1.5`, `60`,
			`[]`, `["x"]`, `[{"name": "x"}]`, `{}`,
		} {
			entries = append(entries, fmt.Sprintf(`"s%d": {`+form+"}", len(entries), value))
		}
	}
	content := `{"mcpServers": {` + strings.Join(entries, ",\n") + "}}"
	box := sandbox.New(t)
	box.Write(".mcp.json", content)

	var loaded []string
	for _, event := range box.Claude().Prompt("go").Events {
		for _, name := range event.Get("mcp_servers.#.name").Array() {
			loaded = append(loaded, name.Str)
		}
	}
	for _, s := range claude.Parse(".mcp.json", []byte(content)).Servers {
		if isLoaded := slices.Contains(loaded, s.Name); isLoaded == s.Ignored {
			t.Errorf("%s: the client loads it: %v; hookpin ignores it: %v", s.Entry(), isLoaded, s.Ignored)
		}
	}
}
