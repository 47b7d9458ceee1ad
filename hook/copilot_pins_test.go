package hook

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// fromCopilot wants Copilot's call of a tool stopped for this reason, or passed.
func (r *pinRig) fromCopilot(tool, reason string) {
	r.Helper()
	input := map[string]any{"timestamp": time.Now(), "tool_name": tool, "tool_input": struct{}{}}
	r.want(r.send(preToolUse, input).Reason, reason)
}

func TestCopilotsNamesAreLookedUpAmongThePins(t *testing.T) {
	long := strings.Repeat("x", 70)
	r := newPinRig(t)
	r.configure("a", "a-b")
	r.serve("", "c", "", "list.items", "", long+"A", "", long+"B", "")
	r.pin()
	r.remove(".claude/settings.local.json") // Copilot needs no approval of Claude Code's
	r.fromCopilot("a-b-c", "")
	r.fromCopilot("a-"+long[:61]+"2", "")
	r.fromCopilot("a-new", "not as it was pinned")

	r.session = "two"
	r.policy(`deny = ["mcp__a__list_items", "mcp__a__*B", "mcp__a__b-c"]`)
	r.fromCopilot("a-list-items", "mcp__a__list_items")
	r.fromCopilot("a-"+long[:62], "matches the deny entry")
	r.fromCopilot("a-b-c", "") // the server a has no tool b-c

	r.session = "three"
	r.serve("", "c", "", "b-c", "")
	r.pin()
	r.fromCopilot("a-b-c", "mcp__a__b-c")
}

func TestCopilotsUnpinnedServers(t *testing.T) {
	r := newPinRig(t)
	r.write(filepath.Join(r.m.Home, ".copilot", "mcp-config.json"), r.entries("my-notes"))
	r.fromCopilot("mail-send", `"mail" is not pinned`)
	r.fromCopilot("my-notes-send", `"my-notes" is not pinned`)
	r.fromCopilot("no-such-server-send", "is not pinned")
	r.fromCopilot(strings.Repeat("y", 64), "is not pinned")
	r.fromCopilot("github-mcp-server-get_issue", "")

	r.session = "two"
	r.policy(`deny = ["mcp__github-mcp-server__create_*"]`)
	r.fromCopilot("github-mcp-server-create_issue", "matches the deny entry")
	r.configure("github-mcp-server") // no longer the one that is built in
	r.fromCopilot("github-mcp-server-get_issue", "is not pinned")
}
