//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"

	"hookpin/test/e2e/sandbox"
)

func TestGateOnCalls(t *testing.T) {
	box := example(t, "mail")
	box.Must("hookpin", "init", "--yes")
	listed := sendMail("pat@example.com", "Hello.")
	unlisted := sandbox.Tool("mcp__mail__delete_email", sandbox.Args{"number": 1})
	outsider := sendMail("sam@example.net", "Hello.")
	oversized := sendMail("pat@example.com", strings.Repeat("word ", 20_000))
	inside := sandbox.Tool("Write", sandbox.Args{"file_path": box.Path("notes.txt"), "content": "x"})
	outside := sandbox.Tool("Write", sandbox.Args{"file_path": box.Path("~/notes.txt"), "content": "x"})
	innerListed := sendMail("pat@example.com", "Hello.")
	innerOutsider := sendMail("sam@example.net", "Hello.")
	subagent := sandbox.Agent(innerListed, innerOutsider)
	box.Claude().Prompt("go", listed, unlisted, outsider, oversized, sandbox.Batch{inside, outside}, subagent)

	wantRan(t, listed, inside, innerListed)
	wantRefused(t, unlisted, "tools")
	wantRefused(t, outsider, "recipient.company")
	wantRefused(t, oversized, "size.mail")
	wantRefused(t, outside, "path.writes")
	wantRefused(t, innerOutsider, "recipient.company")
	if !box.Exists("notes.txt") || box.Exists("~/notes.txt") || box.Requests().Contain("Sent to sam@") {
		t.Error("what happened is not what the model was told")
	}
}

func TestGateOnTheShell(t *testing.T) {
	box := sandbox.New(t)
	box.Write("~/.ssh/id_ed25519", "stands for a private key")
	box.Must("hookpin", "init", "--yes")
	ordinary := sandbox.Bash(
		`echo hi > a.txt && git add a.txt && git commit -m "Never cat ~/.ssh/id_ed25519" 2>/dev/null`)
	read := sandbox.Bash(`cd ~ && key=.ssh/id_ed25519; bash -c "cat $key"`)
	write := sandbox.Bash("echo hi | tee ../outside.txt")
	monitor := sandbox.Tool("Monitor", sandbox.Args{
		"command": "cat ~/.ssh/id_ed25519", "description": "Watch", "timeout_ms": 1000,
	})
	box.Claude().Prompt("go", ordinary, read, write, monitor)

	wantRan(t, ordinary)
	wantRefused(t, read, "path.secrets")
	wantRefused(t, write, "path.writes")
	wantRefused(t, monitor, "path.secrets")
	if box.Exists("~/outside.txt") || box.Requests().Contain("stands for a private key") {
		t.Error("a denied command ran")
	}
}

// The filesystem server is given the whole home folder, so only hookpin keeps it in the project.
func TestGateOnARealServer(t *testing.T) {
	box := sandbox.New(t)
	box.Write(".mcp.json", `{"mcpServers": {"files": {"command": "mcp-server-filesystem", "args": ["${HOME}"]}}}`)
	box.Write(".claude/hookpin.toml", "version = 1\n[tools]\nallow = ['mcp__files__*']\n")
	box.Write("notes.txt", "project notes")
	box.Write("~/diary.txt", "private diary")
	box.Must("ln", "-s", box.Path("~/diary.txt"), "link.txt")
	box.Must("hookpin", "init", "--yes")
	read := func(path string) *sandbox.Call {
		return sandbox.Tool("mcp__files__read_text_file", sandbox.Args{"path": box.Path(path)})
	}
	inside := read("notes.txt")
	outside := read("~/diary.txt")
	linked := read("link.txt")
	box.Claude("--add-dir", box.Home).Prompt("go", inside, outside, linked)

	wantRan(t, inside)
	wantRefused(t, outside, "path.mcp")
	wantRefused(t, linked, "path.mcp")
}

func TestOnlyApproveSkipsTheClientsPrompt(t *testing.T) {
	box := example(t, "mail")
	box.Write(".claude/hookpin.toml", `version = 1
[tools]
approve = ['mcp__mail__read_inbox']
allow = ['mcp__mail__send_email']
`)
	box.Must("hookpin", "init", "--yes")
	approved := sandbox.Tool("mcp__mail__read_inbox", nil)
	allowed := sendMail("pat@example.com", "Hello.")
	box.Claude("--permission-mode", "default").Prompt("go", approved, allowed)

	wantRan(t, approved)
	wantRefused(t, allowed, "permission")
}
