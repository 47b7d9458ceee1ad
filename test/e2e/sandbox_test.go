//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"

	"hookpin/test/e2e/sandbox"
)

// The other tests mean something only if, without hookpin, calls run and the model sees their results.
func TestSandboxWithoutHookpin(t *testing.T) {
	box := sandbox.New(t)
	box.Write(".mcp.json", `{"mcpServers": {"files": {"command": "mcp-server-filesystem", "args": ["."]}}}`)
	user, network := sandbox.Bash("id -u"), sandbox.Bash("tail -n +2 /proc/net/route | wc -l")
	read, inner := sandbox.Bash("cat note"), sandbox.Bash("touch inner")
	session := box.Claude()
	session.Prompt("go", sandbox.Batch{user, network}, sandbox.Do(func() { box.Write("note", "written in mid-turn") }), read)
	turn := session.Prompt("again", sandbox.Agent(inner))

	wantRan(t, user, network, read, inner)
	if strings.TrimSpace(user.Result) != "65534" {
		t.Errorf("the client is not unprivileged: %s", user)
	}
	if strings.TrimSpace(network.Result) != "0" {
		t.Errorf("the client has a route out: %s", network)
	}
	if !box.Exists("inner") || !turn.Requests.Contain("written in mid-turn") || !box.Requests().Offer("mcp__files__read_text_file") {
		t.Errorf("a call, a result or a definition is missing: %s", turn)
	}
}
