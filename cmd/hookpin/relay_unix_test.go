//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"hookpin/internal/mcp/mcptest"
)

// statusAfter is the exit status with which the relay reports that a signal ended its server.
func statusAfter(sig syscall.Signal) int { return 128 + int(sig) }

// awaitChild waits until the test server has logged that it started its child process.
func awaitChild(log string) {
	deadline := time.Now().Add(time.Minute)
	for mcptest.Logged(log, "child ") == nil && time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
	}
}

func TestEndingEitherSideLeavesNoProcess(t *testing.T) {
	const killed = -1 // the ExitCode of a process that a signal ended
	willing := mcptest.Spec{Child: true}
	stubborn := mcptest.Spec{Child: true, IgnoreTerm: true}
	tests := []struct {
		name    string
		command string
		server  mcptest.Spec
		hangUp  bool           // close hookpin's stdin
		signal  syscall.Signal // send this to hookpin
		status  int
	}{
		{name: "the client hangs up", command: "relay", server: willing, hangUp: true, status: 0},
		{
			name: "on a stubborn server", command: "relay", server: stubborn,
			hangUp: true, status: statusAfter(syscall.SIGKILL),
		},
		{
			name: "a signal passes", command: "relay", server: willing,
			signal: syscall.SIGHUP, status: statusAfter(syscall.SIGHUP),
		},
		{
			name: "a signal is ignored", command: "relay", server: stubborn,
			signal: syscall.SIGTERM, status: statusAfter(syscall.SIGKILL),
		},
		{name: "the relay is killed", command: "relay", server: stubborn, signal: syscall.SIGKILL, status: killed},
		{name: "the server exits", command: "relay", server: mcptest.Spec{Child: true, Exit: 7}, status: 7},
		{
			name: "the lister is killed", command: "pin --yes",
			server: mcptest.Spec{Child: true, IgnoreTerm: true, Hang: true},
			signal: syscall.SIGKILL, status: killed,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			tt.server.Log = filepath.Join(dir, "log")
			spec, _ := json.Marshal(tt.server)
			if err := os.WriteFile(filepath.Join(dir, "spec.json"), spec, 0o600); err != nil {
				t.Fatal(err)
			}
			cmd := inScratch(dir, tt.command+" mail -- mcptest spec.json")
			stdin, _ := cmd.StdinPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			awaitChild(tt.server.Log)

			if tt.hangUp {
				_ = stdin.Close()
			}
			if tt.signal != 0 {
				_ = cmd.Process.Signal(tt.signal)
			}
			_ = cmd.Wait()
			survivors := mcptest.Survivors(tt.server.Log)
			if len(survivors) > 0 || cmd.ProcessState.ExitCode() != tt.status {
				t.Errorf("%v, want status %d; processes left: %v", cmd.ProcessState, tt.status, survivors)
			}
		})
	}
}
