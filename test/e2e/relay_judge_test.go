//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"

	"hookpin/internal/mcp/mcptest"
	"hookpin/test/e2e/sandbox"
)

func TestRelayJudgesCallsWhenHooksAreOff(t *testing.T) {
	box := relayedNotes(t, mcptest.Spec{Instructions: "Keeps notes.", Tools: notesTools(""), Log: "server.log"})
	box.Write(".env", "API_TOKEN=k7Qp4f9a2c71e8b3d605\n")
	box.Write(".claude/settings.local.json", `{"disableAllHooks": true}`)
	good := sandbox.Tool("mcp__notes__read", sandbox.Args{"path": "README.md"})
	bad := sandbox.Tool("mcp__notes__read", sandbox.Args{"path": ".env"})
	box.Claude().Prompt("go", good, bad)

	wantRan(t, good)
	if !strings.Contains(bad.String(), "path.secrets") || strings.Contains(box.Read("server.log"), ".env") {
		t.Errorf("the call was not refused: %s", bad)
	}
	log := box.Read("~/.local/state/hookpin/audit.jsonl")
	if strings.Count(log, `"event":"PreToolUse"`) != 2 || strings.Count(log, `"by":"relay"`) != 2 {
		t.Errorf("the relay alone should have logged both calls:\n%s", log)
	}
}

// The relay knows a judged call by its id and the bytes of its arguments, which the client must give both alike.
func TestRelayKnowsTheCallsThatTheHookJudged(t *testing.T) {
	box := relayedNotes(t, mcptest.Spec{Instructions: "Keeps notes.", Tools: notesTools("")})
	odd := sandbox.Args{"text": "é😀<\u2028\x7f/\n", "7": 1.5, "big": 1e21, "more": sandbox.Args{"b": nil, "1": true}}
	calls := []*sandbox.Call{
		sandbox.Tool("mcp__notes__write", odd),
		sandbox.Tool("mcp__notes__read", nil),
		sandbox.Tool("mcp__notes__read", nil),
		sandbox.Tool("mcp__notes__read", nil),
	}
	s := box.Claude()
	s.Prompt("go", calls[0], calls[1], sandbox.Agent(calls[2]))
	s.Prompt("/clear")
	s.Prompt("go", calls[3])

	wantRan(t, calls...)
	if log := box.Read("~/.local/state/hookpin/audit.jsonl"); strings.Contains(log, `"by":"relay"`) {
		t.Errorf("a call was judged twice:\n%s", log)
	}
}

func TestRelayPassesACallThatThePersonAllowed(t *testing.T) {
	box := relayedNotes(t, mcptest.Spec{Instructions: "Keeps notes.", Tools: notesTools(""), Log: "server.log"})
	box.Write(".claude/hookpin.toml", "version = 1\n[tools]\nask = ['mcp__notes__write']\n")
	term := openTerminal(t, box)
	term.prompt("write it", sandbox.Tool("mcp__notes__write", sandbox.Args{"text": "allowed once"}))
	term.answer("Enter")
	term.wait("the call", func() bool { return strings.Contains(box.Read("server.log"), "allowed once") })
	if log := box.Read("~/.local/state/hookpin/audit.jsonl"); strings.Count(log, `"event":"PreToolUse"`) != 1 {
		t.Errorf("the call was not logged once:\n%s", log)
	}
}

func TestRelayJudgesTheCallsOfAnotherClient(t *testing.T) {
	box := relayedNotes(t, mcptest.Spec{Instructions: "Keeps notes.", Tools: notesTools(""), Log: "server.log"})
	box.Must("git", "init", "--quiet")
	box.Write(".github/copilot/settings.json", `{"disableAllHooks": true}`)
	good := sandbox.Tool("notes-read", sandbox.Args{"path": "README.md"})
	bad := sandbox.Tool("notes-read", sandbox.Args{"path": "~/.ssh/id_rsa"})
	wantExit(t, box.Copilot(modelWithEdit, good, bad), 0, "")

	received := box.Read("server.log")
	if !strings.Contains(received, "README.md") || strings.Contains(received, "id_rsa") {
		t.Errorf("the server was sent:\n%s", received)
	}
	log := box.Read("~/.local/state/hookpin/audit.jsonl")
	if !strings.Contains(bad.Result, "path.secrets") || strings.Count(log, `"by":"relay"`) != 2 {
		t.Errorf("the relay did not judge both calls: %s\n%s", bad, log)
	}
}
