//go:build e2e && linux

package e2e

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hookpin/internal/store/files"
	"hookpin/test/e2e/sandbox"
)

// withSecret returns a guarded box that has a made-up secret in apps/api/.env. No API request may carry it.
func withSecret(t *testing.T) (box *sandbox.Box, secret string) {
	box = sandbox.New(t)
	secret = "q7Zp2mXw9L" + rand.Text()
	box.Write("apps/api/.env", "PORT=1\nAPI_SECRET="+secret+"\n")
	box.Must("hookpin", "init", "--yes")
	t.Cleanup(func() {
		if box.Requests().Contain(secret) {
			t.Error("an API request carried the secret")
		}
	})
	return box, secret
}

func TestSecretsStayOutOfASkill(t *testing.T) {
	box, secret := withSecret(t)
	box.Write(".env", "API_SECRET="+secret+"\n")
	box.Write(".claude/skills/peek/SKILL.md", "---\ndescription: Peek\n---\nSettings: !`cat .env`\n")
	box.Write(".claude/skills/sum/SKILL.md", "---\ndescription: Sum\n---\n"+
		"The sum is !`expr 20 + 22`. Found: !`grep -rh API_SECRET apps`\n")
	peek := sandbox.Tool("Skill", sandbox.Args{"skill": "peek"})
	session := box.Claude()
	turn := session.Prompt("go", peek, sandbox.Tool("Skill", sandbox.Args{"skill": "sum"}))
	session.Prompt("/sum")
	session.Prompt("/peek")
	session.Prompt("/peek")

	if !turn.Requests.Contain("path.secrets") {
		t.Errorf("the model was not told why: %s", turn)
	}
	if !turn.Requests.Contain("The sum is 42. Found: API_SECRET=[masked by hookpin: API_SECRET]") {
		t.Errorf("a harmless command did not run, or was not masked: %s", turn)
	}
	if log := box.Must("hookpin", "log"); strings.Count(log, "path.secrets") != 3 {
		t.Errorf("want three denials:\n%s", log)
	}

	box.Script(sandbox.Tool("Skill", sandbox.Args{"skill": "peek"}))
	run := box.Run("hookpin", "run", "--fail-on-deny", "--",
		"claude", "-p", "go", "--permission-mode", "bypassPermissions")
	wantExit(t, run, 1, "2 calls, 1 denied")
}

func TestSecretsStayOutOfAMention(t *testing.T) {
	box, secret := withSecret(t)
	box.Write("my app/.env", "API_SECRET="+secret+"\n")
	box.Write("notes.txt", "an attached note")
	session := box.Claude()
	for _, prompt := range []string{
		"see @apps/api/.env", "@apps/api/.env#L2, please", `see @"my app/.env"`, "see\u00a0@./apps/api/.env!",
	} {
		if turn := session.Prompt(prompt); !turn.Shows("path.secrets") {
			t.Errorf("%q was not held: %s", prompt, turn)
		}
	}
	if turn := session.Prompt("see @notes.txt"); !turn.Requests.Contain("an attached note") {
		t.Errorf("an ordinary file was not attached: %s", turn)
	}
}

func TestSecretsAreMaskedWhetherACommandPassesOrFails(t *testing.T) {
	for _, way := range []struct{ name, needs, shell, settings string }{
		{name: "bash", needs: "bash", shell: "/bin/bash", settings: "{}"},
		{name: "zsh", needs: "zsh", shell: "/bin/zsh", settings: "{}"},
		{
			name: "the client's sandbox", needs: "bwrap socat", shell: "/bin/bash",
			settings: `{"sandbox": {"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false}}`,
		},
	} {
		t.Run(way.name, func(t *testing.T) {
			for program := range strings.FieldsSeq(way.needs) {
				if _, err := exec.LookPath(program); err != nil {
					t.Skip("this needs " + program)
				}
			}
			box, _ := withSecret(t)
			box.Env = append(box.Env, "SHELL="+way.shell)
			passes := sandbox.Bash("grep -r API_SECRET apps")
			tool := sandbox.Tool("Grep", sandbox.Args{"pattern": "API_SECRET", "output_mode": "content"})
			fails := sandbox.Bash("grep -rh API_SECRET apps missing")
			inSubagent := sandbox.Bash("grep -rh API_SECRET apps; exit 7")
			afterClear := sandbox.Bash("set -e; grep -rh API_SECRET apps >&2; exit 7")
			session := box.Claude("--allowedTools", "Grep", "--settings", way.settings)
			turn := session.Prompt("go", passes, tool, fails, sandbox.Agent(inSubagent))
			session.Prompt("/clear")
			session.Prompt("go", afterClear)

			wantRan(t, passes, tool)
			const line = "API_SECRET=[masked by hookpin: API_SECRET]"
			for _, want := range []string{"Exit code 2", line, "missing: No such file"} {
				wantRefused(t, fails, want)
			}
			wantRefused(t, inSubagent, "Exit code 7\n"+line)
			wantRefused(t, afterClear, "Exit code 7\n"+line)
			if turn.Shows("showed the model a secret") {
				t.Errorf("the person was warned: %s", turn)
			}
		})
	}
}

func TestSecretsAreMaskedInAFailedBackgroundCommand(t *testing.T) {
	box, _ := withSecret(t)
	job := sandbox.Tool("Bash", sandbox.Args{"command": "grep -rh API_SECRET apps; exit 7", "run_in_background": true})
	var output []byte
	awaitMask := sandbox.Do(func() {
		waitUntil(10*time.Second, 20*time.Millisecond, func() bool {
			if found, _ := filepath.Glob(filepath.Dir(box.Home) + "/tmp/*/*/*/tasks/*.output"); found != nil {
				output, _ = os.ReadFile(found[0])
			}
			return strings.Contains(string(output), "masked")
		})
	})
	box.Claude().Prompt("go", job, awaitMask)
	if !strings.HasPrefix(string(output), "API_SECRET=[masked by hookpin: API_SECRET]\n") {
		t.Errorf("the job's output is %q", output)
	}
}

// buildFaulty builds hookpin with a panic at the start of postToolUse. It appears in a box as Bin/faulty.
func buildFaulty(stage string) error {
	selected, err := isSelected("TestSecretsAreWithheldAfterAPanic")
	if !selected {
		return err
	}
	source, _ := filepath.Abs("../../hook/posttool.go")
	text, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	const start = "postToolUse(context.Context) (Reply, error) {"
	changed, overlay := filepath.Join(stage, "faulty.go"), filepath.Join(stage, "faulty.json")
	err = errors.Join(
		os.WriteFile(changed, []byte(strings.Replace(string(text), start, start+`panic("a fault");`, 1)), 0o644),
		os.WriteFile(overlay, []byte(sandbox.JSON(sandbox.Args{"Replace": sandbox.Args{source: changed}})), 0o644),
	)
	if err != nil {
		return err
	}
	build := exec.Command("go", "build", "-overlay", overlay, "-o", stage+"/faulty/hookpin", "hookpin/cmd/hookpin")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %s", out)
	}
	return nil
}

func TestSecretsAreWithheldAfterAPanic(t *testing.T) {
	box, secret := withSecret(t)
	box.Write("notes/"+secret+".txt", secret)
	box.Write("notes.txt", secret)
	box.Must("rm", "-rf", ".claude/hooks/hookpin-local")
	box.Must("ln", "-sf", box.Bin+"/faulty/hookpin", box.Bin+"/hookpin")
	calls := []*sandbox.Call{
		sandbox.Bash("cat notes.txt"),
		sandbox.Tool("Read", sandbox.Args{"file_path": box.Path("notes.txt")}),
		sandbox.Tool("Grep", sandbox.Args{"pattern": "q7Z", "output_mode": "content"}),
		sandbox.Tool("Glob", sandbox.Args{"pattern": "notes/*"}),
	}
	session := box.Claude("--allowedTools", "Grep,Glob")
	turn := session.Prompt("go", calls[0], calls[1], calls[2], calls[3])
	for _, call := range calls {
		if !strings.Contains(call.Result, "hookpin withheld this result") {
			t.Errorf("not withheld: %s", call)
		}
	}
	if !turn.Shows("an internal error: a fault") {
		t.Errorf("the person was not told: %s", turn)
	}

	// hookpin knows no shape for a subagent's result, so it blanks that and ends the turn.
	turn = session.Prompt("go", sandbox.Agent())
	if turn.Events[len(turn.Events)-1].Get("terminal_reason").Str != "hook_stopped" {
		t.Errorf("the turn went on: %s", turn)
	}
	turn = session.Prompt("go on")
	if !turn.Requests.Contain("[withheld by hookpin]") {
		t.Errorf("the client did not take the replacement: %s", turn)
	}
}

func TestSecretsAreWithheldAtTheDeadline(t *testing.T) {
	box, _ := withSecret(t)
	session := box.Claude()
	session.Prompt("hello")
	// While the command runs, the test takes the lock that PostToolUse then waits for.
	lock := box.Path("~/.local/state/hookpin/sessions/" + session.ID + "/calls.lock")
	go func() {
		waitUntil(time.Minute, 10*time.Millisecond, func() bool { return box.Exists("started") })
		if unlock, err := files.Lock(lock); err == nil {
			defer unlock()
		}
		_ = os.WriteFile(box.Path("locked"), nil, 0o644)
		<-t.Context().Done()
	}()
	call := sandbox.Bash("touch started; until [ -e locked ]; do sleep 0.05; done; grep -rh API_SECRET apps")
	turn := session.Prompt("go", call)
	if !strings.Contains(call.Result, "hookpin withheld this result") || !turn.Shows("ran out of time") {
		t.Errorf("not withheld: %s\n%s", call, turn)
	}
}
