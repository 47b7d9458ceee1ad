//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"

	"hookpin/test/e2e/sandbox"
)

func commitAll(box *sandbox.Box) {
	box.Must("git", "add", "--all")
	box.Must("git", "commit", "--allow-empty", "--message", "Work")
}

// hideHookpin moves the binary to a folder that is not on PATH.
func hideHookpin(box *sandbox.Box, folder string) {
	box.Must("mkdir", "-p", box.Path(folder))
	box.Must("mv", box.Bin+"/hookpin", box.Path(folder))
}

func TestASubfolderStartIsGuardedOnce(t *testing.T) {
	box := sandbox.New(t)
	box.Write("sub/deep/file", "")
	box.Must("hookpin", "init", "--vendor", "--yes")
	commitAll(box)
	box.Must("git", "worktree", "add", box.Path("~/tree"))
	box.Remove(box.Bin + "/hookpin") // so that only the launcher can find a binary

	for _, start := range []string{".", "sub/deep", "~/tree", "~/tree/sub"} {
		box.Dir = box.Path(start)
		s := box.Claude()
		runs := 0
		for _, event := range s.Prompt("start").Events {
			if event.Get("subtype").Str == "hook_started" && event.Get("hook_event").Str == "UserPromptSubmit" {
				runs++
			}
		}
		if runs != 1 {
			t.Errorf("in %s the hook ran %d times", start, runs)
		}
		wantStillGuarded(t, box, s)
		s.Close()
	}
}

func TestAShortPathLocksNobodyOut(t *testing.T) {
	box := sandbox.New(t)
	box.Write("notes.json", `{"tools": []}`)
	server := strings.TrimSpace(box.Must("which", "mcp-server-filesystem"))
	box.Write(".mcp.json", `{"mcpServers": {"files": {"command": "`+server+`", "args": ["."]},
		"notes": {"command": "mcptest", "args": ["notes.json"]}}}`)
	box.Must("hookpin", "init", "--yes")
	hideHookpin(box, "~/go/bin")

	// A server that needs the person's own PATH has the plain entry.
	turn := box.Claude().Prompt("go")
	if !turn.Shows(`the MCP server "notes" cannot start`) || turn.Shows(`"files" cannot start`) {
		t.Error(turn)
	}
	wantGuarded(t, box)
	wantFilesServer(t, box)
}

// This is how a relay starts on Windows.
func TestHookpinStandsInForSh(t *testing.T) {
	box := sandbox.New(t)
	addFilesServer(box)
	box.Must("hookpin", "init", "--vendor", "--yes")
	box.Write("~/.claude/settings.json", `{"env": {"HOOKPIN_RELAY": "hookpin"}}`)
	wantFilesServer(t, box)
	s := box.Claude()
	s.Prompt("go")
	if box.Running("hookpin -c") == nil {
		t.Error("the relay was started by sh")
	}
}

func TestABranchFromBeforeHookpinStillWorks(t *testing.T) {
	box := sandbox.New(t)
	addFilesServer(box)
	commitAll(box)
	box.Must("git", "branch", "old")
	box.Must("hookpin", "init", "--yes")
	commitAll(box)
	box.Must("git", "checkout", "old")
	wantGuarded(t, box)
}

func TestPowerShellRunsTheRegisteredCommand(t *testing.T) {
	box := sandbox.New(t)
	needPowerShell(t, box)
	box.Must("hookpin", "init", "--vendor", "--yes")
	box.Remove(box.Bin + "/hookpin")
	box.Remove(".claude/settings.local.json")
	// This is what the client does by itself on Windows without Git Bash.
	inPowerShell := func(path string) {
		box.Write(path, strings.ReplaceAll(box.Read(path), `"type"`, `"shell": "powershell", "type"`))
	}
	inPowerShell(".claude/settings.json")
	wantGuarded(t, box)

	box.Must("mkdir", "-p", box.Path("~/go/bin"))
	box.Must("sh", "-c", "mv .claude/hooks/hookpin-bin/hookpin-* ~/binary")
	wantHeld(t, box.Claude().Prompt("go"), "hookpin is not installed")

	box.Remove(".claude")
	box.Must("mv", box.Path("~/binary"), box.Path("~/go/bin/hookpin"))
	copyPlugin(t, box)
	inPowerShell("~/plugin/hooks/hooks.json")
	wantGuarded(t, box, "--plugin-dir", box.Path("~/plugin"))
}

func TestAUserHookWhoseBinaryIsGoneSaysHowToRepairIt(t *testing.T) {
	box := sandbox.New(t)
	box.Must("hookpin", "init", "--user", "--yes")
	hideHookpin(box, "~/elsewhere")
	wantHeld(t, box.Claude().Prompt("go"), "hookpin init --user")
}

func TestTheFirstScreen(t *testing.T) {
	const tool = `{"tools": [{"name": "read", "description": "Reads.", "inputSchema": {"type": "object"}}]}`
	setUp := func(t *testing.T) *sandbox.Box {
		box := sandbox.New(t)
		box.Write("notes.json", tool)
		box.Write(".mcp.json", `{"mcpServers":
			{"notes": {"command": "sh", "args": ["-c", "sleep 1; mcptest notes.json"]}}}`)
		box.Write(".claude/settings.local.json", `{"enableAllProjectMcpServers": true}`)
		box.Must("hookpin", "init", "--yes", "--accept-findings")
		return box
	}
	t.Run("all is well", func(t *testing.T) {
		term := openTerminal(t, setUp(t))
		term.waitFor("hookpin: the guard is on in this project")
		t.Log(term.screen())
	})
	t.Run("a relay withholds a tool", func(t *testing.T) {
		box := setUp(t)
		box.Write("notes.json", strings.Replace(tool, "Reads.", "Reads more.", 1))
		term := openTerminal(t, box)
		term.waitFor(`The relay withholds the tool "read"`)
		t.Log(term.screen())
	})
	t.Run("no binary", func(t *testing.T) {
		box := setUp(t)
		box.Remove(box.Bin + "/hookpin")
		term := openTerminal(t, box)
		term.waitFor("hookpin is not installed")
		term.prompt("hello there")
		term.waitFor("blocked by hook")
		t.Log(term.screen())
		if screen := term.screen(); strings.Contains(screen, "CLAUDE_PROJECT_DIR") {
			t.Errorf("the command is in the message's way:\n%s", screen)
		}
	})
}
