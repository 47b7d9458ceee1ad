//go:build e2e && linux

package e2e

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"hookpin/test/e2e/sandbox"
)

// A terminal is the interactive client, running under tmux.
type terminal struct {
	t   *testing.T
	box *sandbox.Box
}

// openTerminal starts the client in a folder that it trusts, where it does not ask about tools by itself.
func openTerminal(t *testing.T, box *sandbox.Box) terminal {
	t.Helper()
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("tmux is not installed")
	}
	box.Write("~/.claude.json", sandbox.JSON(sandbox.Args{
		"hasCompletedOnboarding":        true,
		"bypassPermissionsModeAccepted": true,
		"customApiKeyResponses":         sandbox.Args{"approved": []string{"dummy"}},
		"projects":                      sandbox.Args{box.Project: sandbox.Args{"hasTrustDialogAccepted": true}},
	}))
	term := terminal{t, box}
	term.tmux("new-session", "-d", "-x", "200", "-y", "100", "claude", "--permission-mode", "bypassPermissions")
	t.Cleanup(func() { term.tmux("kill-server") })
	term.waitFor("bypass permissions on")
	return term
}

func (term terminal) tmux(args ...string) string {
	return term.box.Must(append([]string{"tmux", "-u", "-S", term.box.Path("~/tmux")}, args...)...)
}

func (term terminal) screen() string { return term.tmux("capture-pane", "-p", "-J") }

func (term terminal) wait(what string, done func() bool) {
	term.t.Helper()
	if !waitUntil(time.Minute, 200*time.Millisecond, done) {
		term.t.Fatalf("waiting for %s; the screen:\n%s", what, term.screen())
	}
}

func (term terminal) waitFor(text string) {
	term.t.Helper()
	term.wait(text, func() bool { return strings.Contains(term.screen(), text) })
}

func (term terminal) waitForFile(path string) {
	term.t.Helper()
	term.wait(path, func() bool { return term.box.Exists(path) })
}

// prompt types a prompt once the client is idle, and lets the model take steps.
func (term terminal) prompt(text string, steps ...sandbox.Step) {
	term.t.Helper()
	term.wait("the end of the turn", func() bool { return !strings.Contains(term.screen(), "esc to interrupt") })
	term.box.Script(steps...)
	term.tmux("send-keys", "-l", text)
	term.waitFor(text)
	term.tmux("send-keys", "Enter")
}

const questionText = "Do you want to"

// answer waits for a question, and presses key until the question is gone.
func (term terminal) answer(key string) {
	term.t.Helper()
	term.waitFor(questionText)
	term.wait("the answer to be taken", func() bool {
		term.tmux("send-keys", key)
		isGone := func() bool { return !strings.Contains(term.screen(), questionText) }
		return waitUntil(5*time.Second, 100*time.Millisecond, isGone)
	})
}

func TestNeighbourIsAskedAboutOnce(t *testing.T) {
	box := sandbox.New(t)
	box.Must("git", "init", "--quiet", box.Path("~/lib"))
	box.Must("hookpin", "init", "--yes")
	term := openTerminal(t, box)

	term.prompt("first try", writeFile(box, "~/lib/a.txt"))
	term.answer("Escape")
	if box.Exists("~/lib/a.txt") {
		t.Fatal("the write ran after a no")
	}

	term.prompt("second try", writeFile(box, "~/lib/a.txt"), writeFile(box, "~/lib/deep/b.txt"))
	term.answer("Enter")
	term.waitForFile("~/lib/deep/b.txt") // with no further answer
	term.waitFor(`creating and editing files in "~/lib"`)
}

func TestDenialShowsItsReasonAndCanBeLifted(t *testing.T) {
	box := sandbox.New(t)
	box.Write(".claude/hookpin.toml", "version = 1\n[command.own]\ndeny = ['touch']\n")
	box.Must("hookpin", "init", "--yes")
	term := openTerminal(t, box)

	term.prompt("make the file", sandbox.Bash("touch made.txt"))
	term.waitFor(`command.own: the command "touch made.txt"`)
	term.waitFor("hookpin allow")
	if box.Requests().Contain("hookpin allow") {
		t.Error("the model was told how to loosen the policy")
	}

	box.Must("hookpin", "allow", "--yes")
	term.prompt("try again", sandbox.Bash("touch made.txt"))
	term.waitForFile("made.txt")
}
