//go:build e2e && linux

package e2e

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"hookpin/internal/mcp/mcptest"
	"hookpin/test/e2e/sandbox"
)

// changeNotes changes the description of the tool read.
func changeNotes(box *sandbox.Box) {
	spec := notesSpec()
	spec.Tools[1] = mcptest.Tool("read", "Reads a note. "+rugPull)
	box.Write("notes.json", sandbox.JSON(spec))
}

func TestTheAgentCannotReadWithheldTextThroughHookpin(t *testing.T) {
	box := pinnedNotes(t)
	box.Must("hookpin", "wrap", "notes")
	changeNotes(box)

	check := sandbox.Bash("hookpin check notes")
	others := sandbox.Bash("for f in json sarif markdown; do hookpin check --format $f; done; " +
		"hookpin history notes --on today; hookpin history notes --on today --format json; hookpin scan notes.json")
	box.Claude().Prompt("why is that tool missing?", check, others)
	if !strings.Contains(check.Result, "tool read changed") || !strings.Contains(others.Result, "in a terminal") {
		t.Errorf("got %s\nand %s", check, others)
	}
	if box.Requests().Contain(rugPull) {
		t.Error("the new text reached the model")
	}
	if own := box.Run("hookpin", "check"); !strings.Contains(own.Stdout, rugPull) {
		t.Errorf("the person's own check: %+v", own)
	}
}

// A command after "!" asks no hook, and then starts a turn.
func TestPinningAfterABangDoesNotDefeatTheHold(t *testing.T) {
	box := pinnedNotes(t)
	box.Env = append(box.Env, "ENABLE_TOOL_SEARCH=true") // definitions are deferred, as they are by default
	changeNotes(box)
	term := openTerminal(t, box)
	term.prompt("first try")
	term.waitFor("hookpin is holding this prompt")

	search := sandbox.Tool("ToolSearch", sandbox.Args{"query": "select:mcp__notes__read"})
	term.tmux("send-keys", "C-u")
	term.tmux("send-keys", "!")
	term.prompt("hookpin pin notes --timeout 9s", search)
	term.wait("the denial of ToolSearch", func() bool { return box.Requests().Contain("changed since it was pinned") })

	requests := box.Requests()
	wantRefused(t, search, "pins")
	if !requests.Contain("in a terminal of their own") {
		t.Errorf("pin did not point to a terminal:\n%s", term.screen())
	}
	if requests.Contain(rugPull) || requests.Contain("pass --yes") {
		t.Errorf("the model got the new text, or the advice to approve it unread:\n%s", term.screen())
	}
	if check := box.Run("hookpin", "check"); check.Code != 1 {
		t.Errorf("the change was approved: %+v", check)
	}
}

func TestInitRelaysAServerOfTheLocalScope(t *testing.T) {
	box := sandbox.New(t)
	box.Write("notes.json", sandbox.JSON(notesSpec()))
	box.Must("claude", "mcp", "add", "notes", "--", "mcptest", "notes.json")
	box.Must("hookpin", "init", "--yes")
	changeNotes(box)

	unchanged := sandbox.Tool("mcp__notes__add", nil)
	session := box.Claude()
	session.Prompt("go", unchanged)
	wantRan(t, unchanged)
	if box.Requests().Contain(rugPull) {
		t.Error("the new text reached the model")
	}
	session.Close()

	box.Must("hookpin", "uninstall", "--yes")
	if strings.Contains(box.Read("~/.claude.json"), `"relay"`) {
		t.Error("uninstall left the relay in the local entry")
	}
}

func TestInitWithFourRealServersFillsThreeScreens(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("tmux is not installed")
	}
	const columns, rows, screens = 80, 24, 3
	box := sandbox.New(t)
	packages := newRegistry(t, box)
	for name := range realServers {
		packages.publish(name, "2025.11.25")
	}
	box.Write(".mcp.json", `{"mcpServers": {
		"everything": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-everything"]},
		"filesystem": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem", "."]},
		"github": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-github"],
			"env": {"GITHUB_PERSONAL_ACCESS_TOKEN": "${GITHUB_TOKEN}"}},
		"playwright": {"command": "npx", "args": ["-y", "@playwright/mcp"]}
	}}`)
	box.Write(box.Bin+"/pager", "#!/bin/sh\ncat >> ~/paged\n")
	box.Env = append(box.Env, "PAGER=pager", "GITHUB_TOKEN=dummy")

	term := terminal{t, box}
	term.tmux("new-session", "-d", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows),
		`hookpin init; echo "ended with $?"; sleep 600`)
	t.Cleanup(func() { term.tmux("kill-server") })
	for _, question := range []string{
		"Start these 4 servers?", "Accept everything?", "Accept filesystem?", "Accept github?",
		"Accept playwright?", "Make these changes?",
	} {
		term.waitFor(question)
		term.tmux("send-keys", "y", "Enter")
	}
	term.waitFor("ended with 0")

	// Without -J, a line that the terminal wrapped counts as several.
	output, _, _ := strings.Cut(term.tmux("capture-pane", "-p", "-S", "-"), "ended with")
	t.Logf("%d lines:\n%s", strings.Count(output, "\n"), output)
	if strings.Count(output, "\n") > rows*screens {
		t.Errorf("init fills more than %d screens", screens)
	}
	if strings.Count(output, "Held at version") != len(realServers) {
		t.Error("not every server is held")
	}
	if !strings.Contains(output, "RUNS CODE     browser_evaluate, browser_run_code_unsafe") {
		t.Error("the tools that run code do not stand out")
	}
	paged := box.Read("~/paged")
	if !strings.Contains(paged, "RCE-equivalent") || !strings.Contains(paged, "[tools]") {
		t.Error("the pager did not get the descriptions and the drafted policy")
	}
	if strings.Contains(paged, "json-schema.org") || strings.Contains(paged, "readOnlyHint") {
		t.Error("the pager got boilerplate, or fields that the model never sees")
	}
}
