//go:build unix

package main

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"hookpin/internal/mcp/mcptest"
)

func TestEndingEitherSideLeavesNoProcess(t *testing.T) {
	stubborn := mcptest.Spec{Child: true, IgnoreTerm: true}
	signal := func(sig syscall.Signal) func(*exec.Cmd, io.WriteCloser) {
		return func(cmd *exec.Cmd, _ io.WriteCloser) { _ = cmd.Process.Signal(sig) }
	}
	hangUp := func(_ *exec.Cmd, stdin io.WriteCloser) { _ = stdin.Close() }
	for _, c := range []struct {
		name, command string
		spec          mcptest.Spec
		end           func(*exec.Cmd, io.WriteCloser)
		status        int
	}{
		{"the client hangs up", "relay", mcptest.Spec{Child: true}, hangUp, 0},
		{"on a stubborn server", "relay", stubborn, hangUp, 128 + 9},
		{"a signal passes", "relay", mcptest.Spec{Child: true}, signal(syscall.SIGHUP), 128 + 1},
		{"a signal is ignored", "relay", stubborn, signal(syscall.SIGTERM), 128 + 9},
		{"the relay is killed", "relay", stubborn, signal(syscall.SIGKILL), -1},
		{"the server exits", "relay", mcptest.Spec{Child: true, Exit: 7}, func(*exec.Cmd, io.WriteCloser) {}, 7},
		{"the lister is killed", "pin --yes", mcptest.Spec{Child: true, IgnoreTerm: true, Hang: true}, signal(syscall.SIGKILL), -1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			c.spec.Log = filepath.Join(dir, "log")
			spec, _ := json.Marshal(c.spec)
			if err := os.WriteFile(filepath.Join(dir, "spec.json"), spec, 0o600); err != nil {
				t.Fatal(err)
			}
			cmd := inScratch(dir, c.command+" mail -- mcptest spec.json")
			stdin, _ := cmd.StdinPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			for deadline := time.Now().Add(time.Minute); mcptest.Logged(c.spec.Log, "child ") == nil && time.Now().Before(deadline); {
				time.Sleep(10 * time.Millisecond)
			}
			c.end(cmd, stdin)
			_ = cmd.Wait()
			if left := mcptest.Survivors(c.spec.Log); len(left) > 0 || cmd.ProcessState.ExitCode() != c.status {
				t.Errorf("%v, want status %d; processes left: %v", cmd.ProcessState, c.status, left)
			}
		})
	}
}
