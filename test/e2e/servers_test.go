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

	if turn := box.Claude().Prompt("go"); len(turn.Requests) == 0 || turn.Requests.Contain("Adds a note.") {
		t.Errorf("in a folder that is not trusted, the plugin loaded or the prompt was held: %s", turn)
	}
	trusted := sandbox.Args{box.Project: sandbox.Args{"hasTrustDialogAccepted": true}}
	box.Write("~/.claude.json", sandbox.JSON(sandbox.Args{"projects": trusted}))
	wantHeld(t, box.Claude().Prompt("go"), "plugin:pp:db")

	box.Must("hookpin", "pin", "plugin:pp:db", "--yes")
	call := sandbox.Tool("mcp__plugin_pp_db__read", sandbox.Args{})
	box.Claude().Prompt("go", call)
	wantRan(t, call)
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
