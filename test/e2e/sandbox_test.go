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
	user := sandbox.Bash("id -u")
	network := sandbox.Bash("tail -n +2 /proc/net/route | wc -l")
	read := sandbox.Bash("cat note")
	inner := sandbox.Bash("touch inner")
	session := box.Claude()
	writeNote := sandbox.Do(func() { box.Write("note", "written in mid-turn") })
	session.Prompt("go", sandbox.Batch{user, network}, writeNote, read)
	turn := session.Prompt("again", sandbox.Agent(inner))

	wantRan(t, user, network, read, inner)
	if strings.TrimSpace(user.Result) != "65534" {
		t.Errorf("the client is not unprivileged: %s", user)
	}
	if strings.TrimSpace(network.Result) != "0" {
		t.Errorf("the client has a route out: %s", network)
	}
	if !box.Exists("inner") {
		t.Errorf("the subagent's call did not run: %s", turn)
	}
	if !turn.Requests.Contain("written in mid-turn") {
		t.Errorf("a result did not reach the model: %s", turn)
	}
	if !box.Requests().Offer("mcp__files__read_text_file") {
		t.Errorf("a definition did not reach the model: %s", turn)
	}
}
