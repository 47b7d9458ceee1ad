//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"

	"hookpin/test/e2e/sandbox"
)

func TestGateOnPowerShell(t *testing.T) {
	box, _ := withSecret(t)
	needPowerShell(t, box)
	box.Env = append(box.Env, "CLAUDE_CODE_USE_POWERSHELL_TOOL=1")
	box.Write(".env", "NOTE=stands for a credential\n")
	powerShell := func(script string) *sandbox.Call {
		return sandbox.Tool("PowerShell", sandbox.Args{"command": script})
	}
	status := powerShell("git status")
	inside := powerShell(`'hi' | Set-Content .\a.txt`)
	search := powerShell("Get-ChildItem apps -Recurse -Force -File | Select-String API_SECRET")
	read := powerShell("Get-Content .env")
	outside := powerShell(`'hi' > ~\outside.txt`)
	box.Claude("--allowedTools", "PowerShell").Prompt("go", status, inside, search, read, outside)

	wantRan(t, status, inside, search)
	wantRefused(t, read, "path.secrets")
	wantRefused(t, outside, "path.writes")
	if !box.Exists("a.txt") || box.Exists("~/outside.txt") || box.Requests().Contain("stands for a credential") {
		t.Error("what happened is not what the model was told")
	}
	if !box.Requests().Contain("[masked by hookpin: API_SECRET]") {
		t.Errorf("the secret was not masked: %s", search)
	}
	if replayed := box.Run("hookpin", "replay").Stdout; !strings.Contains(replayed, "1 asked, 1 denied") {
		t.Errorf("replay does not show the denied call:\n%s", replayed)
	}
}
