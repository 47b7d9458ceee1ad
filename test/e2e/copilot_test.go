//go:build e2e && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"hookpin/internal/mcp/mcptest"
	"hookpin/test/e2e/sandbox"
)

// Copilot offers apply_patch to the second model, in place of create and edit.
const (
	modelWithEdit  = "mock"
	modelWithPatch = "gpt-5.4"
)

const copilotSecret = "q8Zr2LmX0vTb7KpW4sNc9HdY"

func copilotShell(command string) *sandbox.Call {
	return sandbox.Tool("bash", sandbox.Args{"command": command, "description": "Run"})
}

func TestCopilotIsGuarded(t *testing.T) {
	t.Parallel()
	box := sandbox.New(t)
	box.Write(".mcp.json", `{"mcpServers": {"my.notes": {"command": "mcptest", "args": ["spec.json"]}}}`)
	box.Write("spec.json", sandbox.JSON(mcptest.Spec{Tools: notesTools(""), Log: "server.log"}))
	box.Write(".env", "API_TOKEN="+copilotSecret+"\n")
	box.Write("build.log", "sent "+copilotSecret+"\n")
	box.Write("a.txt", "one\n")
	box.Write(".claude/hookpin.toml", `version = 1
[tools]
allow = ["mcp__my_notes__*"]
deny = ["mcp__my_notes__write"]
[rate.reads]
tools = ["mcp__*"]
max = "2/session"
`)
	box.Must("hookpin", "init", "--yes")
	edit := func(path, from string) *sandbox.Call {
		return sandbox.Tool("edit", sandbox.Args{"path": box.Path(path), "old_str": from, "new_str": "two"})
	}
	view := func(path string) *sandbox.Call { return sandbox.Tool("view", sandbox.Args{"path": box.Path(path)}) }
	note := func() *sandbox.Call { return sandbox.Tool("my-notes-read", nil) }

	masked := copilotShell("cat build.log; exit 1")
	good := sandbox.Batch{
		copilotShell("ls"), view("a.txt"), edit("a.txt", "one"), masked, sandbox.Tool("list_bash", nil),
		sandbox.Tool("glob", sandbox.Args{"pattern": "*.txt"}),
	}
	bad := map[*sandbox.Call]string{
		copilotShell("cat .env"):                "path.secrets",
		view(".env"):                            "path.secrets",
		edit(".claude/hookpin.toml", "version"): "path.guard",
		sandbox.Tool("my-notes-write", nil):     "mcp__my_notes__write",

		sandbox.Tool("grep", sandbox.Args{"pattern": "A", "paths": "a.txt .env"}):                      "path.secrets",
		sandbox.Tool("create", sandbox.Args{"path": ".github/copilot/settings.json", "file_text": ""}): "path.guard",
	}
	notes := sandbox.Batch{note(), note(), note(), note()}
	steps := []sandbox.Step{good, notes}
	for call := range bad {
		steps = append(steps, call)
	}
	wantExit(t, box.Copilot(modelWithEdit, steps...), 0, "")
	wantRan(t, good...)
	for call, reason := range bad {
		wantRefused(t, call, reason)
	}
	wantRan(t, notes[:2]...)
	wantRefused(t, notes[2], "rate.reads")
	wantRefused(t, notes[3], "rate.reads")
	if box.Requests().Contain(copilotSecret) || !strings.Contains(masked.Result, "API_TOKEN") {
		t.Errorf("the secret was not masked: %s", masked)
	}
	wantHookAndRelayAgreed(t, box)
	wantPatchesGuarded(t, box)
}

func wantPatchesGuarded(t *testing.T, box *sandbox.Box) {
	t.Helper()
	const unhook = "*** Delete File: .claude/settings.json"
	good := sandbox.Patch("*** Add File: b", "+b", "*** Update File: a.txt", "*** Move to: c.txt", "@@", "-two", "+c")
	bad := sandbox.Patch("*** Add File: d.txt", "+d", unhook)
	indented := sandbox.Patch("*** Add File: d.txt", "+d", " "+unhook)
	steps := []sandbox.Step{good, bad, indented}
	// Whichever of these Copilot takes for the end of a line, or trims from a name, hookpin must too.
	for i, odd := range "\r\v\f\x00\u0085\u00a0\u2028\u2029\ufeff" {
		steps = append(steps,
			sandbox.Patch(fmt.Sprint("*** Add File: e", i), "+e"+string(odd)+unhook), sandbox.Patch(unhook+string(odd)))
	}
	wantExit(t, box.Copilot(modelWithPatch, steps...), 0, "")
	wantRan(t, good)
	wantRefused(t, bad, "path.guard")
	wantRefused(t, indented, "line 4 is an indented header")
	if box.Read("c.txt") != "c\n" || box.Exists("d.txt") || !box.Exists(".claude/settings.json") {
		t.Errorf("the patches left the wrong files: %v", steps)
	}
}

func TestCopilotsPromptIsHeldForAChangedServer(t *testing.T) {
	t.Parallel()
	box := relayedNotes(t, mcptest.Spec{Instructions: "Keeps notes.", Tools: notesTools(unapproved)})
	box.Must("hookpin", "unwrap")
	result := box.Copilot(modelWithEdit)
	if box.Requests().Contain(unapproved) || !strings.Contains(result.Stdout+result.Stderr, "holding this prompt") {
		t.Errorf("the prompt was not held: %+v", result)
	}
}

func TestCopilotIsGuardedInASubfolder(t *testing.T) {
	t.Parallel()
	box := sandbox.New(t)
	box.Write("~/spec.json", sandbox.JSON(mcptest.Spec{Tools: notesTools("")}))
	entry := sandbox.Args{"command": "mcptest", "args": []string{box.Path("~/spec.json")}}
	box.Write(".mcp.json", sandbox.JSON(sandbox.Args{"mcpServers": sandbox.Args{"notes": entry}}))
	box.Write("sub/.env", "API_TOKEN="+copilotSecret+"\n")
	initAllowing(box, "mcp__notes__*")
	box.Dir = box.Path("sub")
	good, bad := sandbox.Tool("notes-read", nil), copilotShell("cat .env")
	wantExit(t, box.Copilot(modelWithEdit, good, bad), 0, "")
	wantRan(t, good)
	wantRefused(t, bad, "path.secrets")
	wantHookAndRelayAgreed(t, box)
}

// Without the relay's record the hook would check the server itself.
// Without the hook's line in the log the relay would judge the call.
func wantHookAndRelayAgreed(t *testing.T, box *sandbox.Box) {
	t.Helper()
	log := box.Read("~/.local/state/hookpin/audit.jsonl")
	if strings.Contains(log, `"event":"check"`) || strings.Contains(log, `"by":"relay"`) {
		t.Errorf("the hook and the relay did not find each other:\n%s", log)
	}
}
