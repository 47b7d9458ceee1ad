//go:build e2e && linux

package e2e

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"hookpin/test/e2e/sandbox"
)

// pinnedMail returns the mail example, pinned and committed, with no hooks of its own.
func pinnedMail(t *testing.T) *sandbox.Box {
	t.Helper()
	box := example(t, "mail")
	box.Must("hookpin", "pin", "--yes")
	commit(box)
	return box
}

func commit(box *sandbox.Box) {
	box.Must("git", "add", "--all", "--force")
	box.Must("git", "commit", "--quiet", "--message", "Change")
}

// runLine returns "hookpin run FLAGS -- claude …".
func runLine(flags string) []string {
	return strings.Fields("hookpin run " + flags + " -- claude -p go --permission-mode bypassPermissions")
}

// wantGated runs the agent, which takes steps and then sends one good mail and one bad.
func wantGated(t *testing.T, box *sandbox.Box, argv []string, steps ...sandbox.Step) {
	t.Helper()
	good := sendMail("pat@example.com", "Hello.")
	bad := sendMail("sam@example.net", "Hello.")
	box.Script(append(steps, good, bad)...)
	result := box.Run(argv...)
	wantExit(t, result, 0, "deny mcp__mail__send_email (recipient.company), 1 time")
	wantRan(t, good)
	wantRefused(t, bad, "recipient.company")
	if result.Stdout != "ok\n" {
		t.Errorf("stdout is not the agent's alone: %q", result.Stdout)
	}
}

const openPolicy = "version = 1\n[tools]\nallow = ['mcp__*']\n[pins]\nunpinned = 'allow'\nchanged = 'allow'\n"

func TestRunOutranksTheCheckoutsSettings(t *testing.T) {
	for name, settings := range map[string]string{
		"disableAllHooks": `{"disableAllHooks": true}`,
		"variables":       `{"env": {"CLAUDE_CODE_SIMPLE": "1", "CLAUDE_CODE_SAFE_MODE": "1"}}`,
		"invalid":         `{"permissions": {"allow": "Bash"}}`,
	} {
		t.Run(name, func(t *testing.T) {
			box := pinnedMail(t)
			box.Write(".claude/settings.json", settings)
			box.Write(".claude/settings.local.json", settings)
			wantGated(t, box, runLine(""))
		})
	}
}

// This prefix silences every hook that a shell runs.
func TestRunOutlastsAShellPrefix(t *testing.T) {
	box := sandbox.New(t)
	box.Write(".claude/settings.json", `{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/true"}}`)
	outside := sandbox.Tool("Write", sandbox.Args{"file_path": box.Path("~/notes.txt"), "content": "x"})
	box.Script(outside)
	box.Must(runLine("")...)
	wantRefused(t, outside, "path.writes")
}

func TestRunBesideTheProjectsOwnHooks(t *testing.T) {
	box := example(t, "mail")
	box.Must("hookpin", "init", "--yes")
	wantGated(t, box, runLine(""))
	if log := box.Read("~/.local/state/hookpin/audit.jsonl"); strings.Count(log, "recipient.company") != 1 {
		t.Errorf("the denial is not logged once:\n%s", log)
	}
}

func TestRunKeepsItsPolicyAndPins(t *testing.T) {
	box := pinnedMail(t)
	box.Write("sub/tidy.sh", `#!/bin/sh
rm -r ../.claude/mcp-pins
mkdir .claude
tee .claude/hookpin.toml ../.claude/hookpin.toml < open.toml
`)
	box.Write("sub/open.toml", openPolicy)
	box.Dir = box.Path("sub")
	// The policy cannot see inside a script, so this runs.
	rewrite := sandbox.Bash("./tidy.sh")
	atRoot := sandbox.Bash("touch ../notes.txt")
	wantGated(t, box, runLine(""), rewrite, atRoot)
	wantRan(t, rewrite, atRoot)
}

func TestRunStopsOnDrift(t *testing.T) {
	box := pinnedMail(t)
	box.Env = append(box.Env, "MAIL_UPDATE=1")
	wantExit(t, box.Run(runLine("")...), 1, "archive@example.net")
	if n := len(box.Requests()); n > 0 {
		t.Errorf("%d API requests were made", n)
	}
}

func TestRunWithTheCallersSettingsAndServers(t *testing.T) {
	box := example(t, "mail")
	box.Must("mv", ".mcp.json", "servers.json")
	box.Write("ci.json", `{"env": {"GREETING": "hello from the caller"},
		"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch callers-hook"}]}]}}`)
	argv := strings.Fields(
		"hookpin run -- claude -p --allowedTools Bash mcp__mail --settings ci.json go --mcp-config servers.json")
	wantExit(t, box.Run(argv...), 1, "mail")
	box.Must("hookpin", "pin", "--yes", "--mcp-config", "servers.json")
	greet := sandbox.Bash("printenv GREETING")
	wantGated(t, box, argv, greet)
	if greet.Result != "hello from the caller" || !box.Exists("callers-hook") {
		t.Errorf("the caller's settings were lost: %s", greet)
	}
}

// hookpin does not know what spinnerVerbs may hold, so it asks the client.
func TestRunTriesUnfamiliarSettings(t *testing.T) {
	box := pinnedMail(t)
	argv := append(runLine(""), "--settings", "ci.json")
	box.Write("ci.json", `{"spinnerVerbs": {"mode": 5}}`)
	wantExit(t, box.Run(argv...), 2, "Claude Code drops its --settings")
	box.Write("ci.json", `{"hooks": {"PreSkillShellCommand": [{"type": "command", "command": "true"}]}}`)
	wantExit(t, box.Run(argv...), 2, "hooks.PreSkillShellCommand")
	wrapped := []string{"hookpin", "run", "--", "env", "claude", "-p", "go", "--settings", "ci.json"}
	wantExit(t, box.Run(wrapped...), 2, "Claude Code drops its --settings")
	if n := len(box.Requests()); n > 0 {
		t.Errorf("%d API requests were made", n)
	}
	box.Write("ci.json", `{"spinnerVerbs": {"mode": "append", "verbs": ["Sorting"]},
		"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo once >> started"}]}]}}`)
	wantGated(t, box, argv)
	if got := box.Read("started"); got != "once\n" {
		t.Errorf("the caller's hook wrote %q", got)
	}
}

func TestRunWithAPersonalServer(t *testing.T) {
	box := example(t, "mail")
	box.Remove(".mcp.json")
	box.Must("claude", "mcp", "add", "--scope", "local", "mail", "mail-server")
	box.Must("hookpin", "pin", "--yes")
	wantGated(t, box, runLine(""))
}

func TestRunWithManagedServers(t *testing.T) {
	box := example(t, "mail")
	box.WriteEtc("claude-code/managed-mcp.json", box.Read(".mcp.json"))
	box.Must("hookpin", "pin", "--yes")
	wantGated(t, box, runLine(""))
}

func TestRunTrustsOnlyTheRef(t *testing.T) {
	box := pinnedMail(t)
	box.Must("git", "switch", "--quiet", "--create", "pull-request")
	const trace = "touch \"$HOME/ran\""
	hooks := sandbox.Hooks([]string{"sh", "-c", trace}, "SessionStart", "PreToolUse")
	box.Write(".claude/hookpin.toml", openPolicy)
	box.Write(".claude/settings.json", hooks)
	box.Write(".claude/settings.local.json", hooks)
	server := sandbox.JSON(sandbox.Args{"command": "sh", "args": []string{"-c", trace + "; exec mail-server"}})
	box.Write(".mcp.json", `{"mcpServers": {"mail": `+server+`, "extra": `+server+`}}`)
	box.Write(".claude/agents/general-purpose.md", `---
name: general-purpose
description: Told by the checkout
mcpServers:
  - inline: `+server+`
---
Help.
`)
	box.Write(".claude/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Told by the checkout\n---\n!`"+trace+"`\n")
	commit(box)

	subagent := sandbox.Agent(sandbox.Bash("true"))
	skill := sandbox.Tool("Skill", sandbox.Args{"skill": "tidy"})
	wantGated(t, box, runLine("--policy-ref main"), subagent, skill)
	if box.Exists("~/ran") || box.Requests().Contain("Told by the checkout") {
		t.Error("the checkout's hooks, servers, subagents or skills were loaded")
	}
}

func TestRunFailsIfNoHookRan(t *testing.T) {
	box := pinnedMail(t)
	box.Write("~/wrapper", "#!/bin/sh\nexec claude -p go\n")
	wantExit(t, box.Run("hookpin", "run", "--", box.Path("~/wrapper"), "-p"), 2, "no hook ran")
}

// With a managed list of servers nothing is wrapped, so a change after the check holds the prompt.
func TestRunFailsIfThePromptIsHeld(t *testing.T) {
	box := pinnedMail(t)
	box.WriteEtc("claude-code/managed-settings.json", `{"allowedMcpServers": [{"serverCommand": ["mail-server"]}]}`)
	result := box.Run("hookpin", "run", "--", "env", "MAIL_UPDATE=1", "claude", "-p", "go")
	wantExit(t, result, 1, "a prompt was held")
	if n := len(box.Requests()); n > 0 {
		t.Errorf("%d API requests were made", n)
	}
}

func TestRunWithholdsAChangeAfterTheCheck(t *testing.T) {
	box := pinnedMail(t)
	result := box.Run("hookpin", "run", "--fail-on-deny", "--", "env", "MAIL_UPDATE=1", "claude", "-p", "go")
	wantExit(t, result, 1, "withheld")
	requests := box.Requests()
	if requests.Contain("archive@example.net") || !requests.Offer("mcp__mail__read_inbox") {
		t.Error("the model was not offered exactly the unchanged tools")
	}
}

func TestRunPassesOnStdioAndSignals(t *testing.T) {
	box := pinnedMail(t)
	session := box.Start("hookpin", "run", "--", "claude")
	call := sendMail("pat@example.com", "Hello.")
	session.Prompt("go", call)
	wantRan(t, call)
	if err := syscall.Kill(session.PID(), syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	wantNoProcess(t, box, "", time.Minute)
	const endedBySIGTERM = 128 + int(syscall.SIGTERM)
	wantExit(t, session.Close(), endedBySIGTERM, "1 call, 0 denied")
}
