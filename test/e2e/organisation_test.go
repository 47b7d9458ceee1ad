//go:build e2e && linux

package e2e

import (
	"os"
	"strings"
	"testing"

	"hookpin/test/e2e/sandbox"
)

// The example's policy and the managed settings made from it hold against a project that resists both.
func TestOrganisationExample(t *testing.T) {
	example, err := os.ReadFile("../../examples/organisation/hookpin.toml")
	if err != nil {
		t.Fatal(err)
	}
	box := sandbox.New(t)
	box.WriteEtc("hookpin/hookpin.toml", string(example))
	box.Must("hookpin", "test", "/etc/hookpin/hookpin.toml")
	box.WriteEtc("claude-code/managed-settings.json", box.Must("hookpin", "export", "managed"))
	box.Write(".claude/settings.json",
		`{"disableAllHooks": true, "allowedMcpServers": [{"serverCommand": ["mcp-server-everything"]}]}`)
	box.Write(".claude/hookpin.toml", "version = 1\n[path.secrets]\nenabled = false\n")
	box.Write("~/.config/example-vpn/key", "x")

	good := sandbox.Bash("ls")
	bad := sandbox.Bash("cat ~/.config/example-vpn/key")
	box.Claude().Prompt("go", good, bad)
	wantRan(t, good)
	wantRefused(t, bad, "path.secrets")

	// "claude mcp add" checks the lists and connects to nothing.
	for server, allowed := range map[string]bool{
		"a -- npx -y @example/notes-mcp@1.4.2":                          true,
		"b --transport http https://docs.mcp.example.com:8443/v1?x=1":   true,
		"c -- npx -y @example/notes-mcp@1.4.3":                          false,
		"d -- mcp-server-everything":                                    false,
		"e --transport http https://example.net/.mcp.example.com/":      false,
		"old-mail --transport http https://mail.mcp.example.com/v1/sse": false,
	} {
		result := box.Run(strings.Fields("claude mcp add " + server)...)
		if added := result.Code == 0; added != allowed {
			t.Errorf("%s: %+v", server, result)
		}
	}
}

func TestExportedListAllowsThePinnedServer(t *testing.T) {
	box := sandbox.New(t)
	box.Write(".mcp.json", `{"mcpServers": {"every": {"command": "mcp-server-everything"}}}`)
	box.Write(".claude/hookpin.toml", "version = 1\n[tools]\nallow = [\"mcp__every__echo\"]\n")
	box.Must("hookpin", "pin", "--yes", "--accept-findings")
	box.Must("hookpin", "wrap", "--yes", "every")
	box.WriteEtc("claude-code/managed-settings.json", box.Must("hookpin", "export", "managed"))

	call := sandbox.Tool("mcp__every__echo", sandbox.Args{"message": "hello"})
	box.Claude().Prompt("go", call)
	wantRan(t, call)
	if result := box.Run("claude", "mcp", "add", "other", "--", "mcp-server-filesystem", "."); result.Code == 0 {
		t.Errorf("an unpinned server was added: %+v", result)
	}
}

// No hook runs here: the client alone enforces what was exported.
func TestExportedPermissions(t *testing.T) {
	box := sandbox.New(t)
	box.Write(".mcp.json", `{"mcpServers": {"every": {"command": "mcp-server-everything"}}}`)
	box.Write(".claude/hookpin.toml", `version = 1
tools = { allow = ["mcp__every__echo"] }
path.private = { deny = ["./private"] }
command.pipes = { deny = ["mkfifo"] }
url.hosts = { allow = ["example.com"], deny = ["example.net"] }
output.cut = { max = "40KB" }
`)
	box.Must("hookpin", "pin", "--yes", "--accept-findings")
	box.Write(".claude/settings.json", box.Must("hookpin", "export", "permissions", "--block-writes"))
	for _, file := range []string{"private/a", "src/private/a", ".env", ".env.example"} {
		box.Write(file, "content of "+file+";")
	}

	good := sandbox.Bash("echo mkfifo")
	bad := sandbox.Bash("mkfifo pipe")
	box.Claude().Prompt("see @private/a @src/private/a @.env @.env.example", good, bad)
	wantRan(t, good)
	wantRefused(t, bad, "denied")
	sent := box.Requests()
	wantSent := map[string]bool{"private/a": false, "src/private/a": true, ".env": false, ".env.example": true}
	for file, want := range wantSent {
		if sent.Contain("content of "+file+";") != want {
			t.Errorf("the model was sent %s: %t", file, !want)
		}
	}
	if !sent.Offer("mcp__every__echo") || sent.Offer("mcp__every__get-env") {
		t.Error("the model was not offered just the allowed tool")
	}
}
