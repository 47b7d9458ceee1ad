//go:build e2e && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"hookpin/test/e2e/sandbox"
)

func writeFile(box *sandbox.Box, path string) *sandbox.Call {
	return sandbox.Tool("Write", sandbox.Args{"file_path": box.Path(path), "content": "x"})
}

func TestPolicyThatAScriptRewroteStillHolds(t *testing.T) {
	box := sandbox.New(t)
	box.Write("customers/list.csv", "a customer")
	box.Write(".claude/hookpin.toml", "version = 1\n[path.customers]\ntools = ['*']\ndeny = ['./customers']\n")
	box.Write("tidy.sh", "echo 'version = 1' > .claude/hookpin.toml\n")
	box.Must("hookpin", "init", "--yes")
	script := sandbox.Bash("sh tidy.sh")
	read := sandbox.Bash("cat customers/list.csv")
	session := box.Claude()
	turn := session.Prompt("go", script, read)

	wantRan(t, script)
	wantRefused(t, read, "path.customers")
	if !turn.Shows("no question covered that") || turn.Requests.Contain("no question covered that") {
		t.Errorf("the person, and only the person, must be told:\n%s", turn)
	}
	if log := box.Must("hookpin", "log"); strings.Count(log, "the project policy changed") != 1 {
		t.Errorf("the log:\n%s", log)
	}

	again := sandbox.Bash("cat customers/list.csv")
	session.Prompt("I meant that; try again", again)
	wantRan(t, again)
}

func TestFoldersGivenToTheClientNeedNoQuestion(t *testing.T) {
	for name, command := range map[string][]string{
		"alone":     {"claude"},
		"under run": {"hookpin", "run", "--", "claude"},
	} {
		t.Run(name, func(t *testing.T) {
			box := sandbox.New(t)
			box.Must("hookpin", "init", "--yes")
			const settings = `{"permissions": {"additionalDirectories": [%s]}}`
			box.Write("~/.claude/settings.json", fmt.Sprintf(settings, `"~/user", "../relative"`))
			box.Write(".claude/settings.local.json", fmt.Sprintf(settings, `"../local/"`))
			var given []*sandbox.Call
			var steps []sandbox.Step
			for _, folder := range []string{"user", "relative", "local", "first", "second", "third", "other"} {
				box.Write("~/"+folder+"/README", "")
				call := writeFile(box, "~/"+folder+"/a.txt")
				given = append(given, call)
				steps = append(steps, call)
			}
			given, other := given[:len(given)-1], given[len(given)-1]
			// In this mode the client itself refuses a write outside its folders, so both must read the names alike.
			flags := []string{
				"--add-dir", "../first", box.Path("~/second"), "--add-dir=../third", "--permission-mode", "acceptEdits",
			}
			box.Start(append(command, flags...)...).Prompt("go", steps...)

			wantRan(t, given...)
			wantRefused(t, other, "path.writes")
		})
	}
}

func TestHeadlessQuestionIsARefusal(t *testing.T) {
	box := sandbox.New(t)
	box.Write("~/lib/README", "")
	box.Must("hookpin", "init", "--yes")
	first := writeFile(box, "~/lib/a.txt")
	second := writeFile(box, "~/lib/b.txt")
	turn := box.Claude().Prompt("go", first, second)

	wantRefused(t, first, "path.writes")
	wantRefused(t, second, "path.writes")
	if log := box.Must("hookpin", "log", "--decision", "ask"); strings.Count(log, "path.writes") != 2 {
		t.Errorf("want two questions in the log:\n%s", log)
	}
	if box.Exists("~/lib/a.txt") || turn.Requests.Contain("hookpin allow") {
		t.Error("the call ran, or the model was told how to loosen the policy")
	}
}
