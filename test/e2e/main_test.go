//go:build e2e && linux

// Package e2e tests hookpin inside the real Claude Code. Run it with "make e2e".
package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"hookpin/internal/mcp/mcptest"
	"hookpin/test/e2e/sandbox"
)

// programs are on the PATH of every box.
var programs = sandbox.Programs{
	Packages: []string{"hookpin/cmd/hookpin", "hookpin/examples/mail/mail-server"},
	Mains:    map[string]func(){"mcptest": mcptest.Main},
	Prepare:  []func(string) error{buildInstallers, buildFaulty, offerPowerShell, offerUV},
}

func TestMain(m *testing.M) { os.Exit(sandbox.Main(programs, m.Run)) }

func wantRan(t *testing.T, calls ...*sandbox.Call) {
	t.Helper()
	for _, call := range calls {
		if !call.Ran {
			t.Errorf("the call did not run: %s", call)
		}
	}
}

func wantRefused(t *testing.T, call *sandbox.Call, reason string) {
	t.Helper()
	if !call.Refused(reason) {
		t.Errorf("the call was not refused with %q: %s", reason, call)
	}
}

// waitUntil reports whether done came true within limit. It asks again after each pause.
func waitUntil(limit, pause time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for !done() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// wantNoProcess waits, for up to limit, until no process of the box has text in its command line.
func wantNoProcess(t *testing.T, box *sandbox.Box, text string, limit time.Duration) {
	t.Helper()
	allEnded := func() bool { return len(box.Running(text)) == 0 }
	if !waitUntil(limit, 50*time.Millisecond, allEnded) {
		t.Fatalf("still running: %q", box.Running(text))
	}
}

func wantExit(t *testing.T, result sandbox.Result, code int, stderr string) {
	t.Helper()
	if result.Code != code || !strings.Contains(result.Stderr, stderr) {
		t.Errorf("want exit status %d and %q on stderr, got %+v", code, stderr, result)
	}
}
