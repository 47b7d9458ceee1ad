package main

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hookpin/internal/mcp/mcptest"
)

func TestAHostedServerIsPinnedAndRelayedAfterLogin(t *testing.T) {
	site := mcptest.NewSite(mcptest.Spec{Tools: []json.RawMessage{mcptest.Tool("find", "Finds issues.")}})
	defer site.Close()
	dir := t.TempDir()
	config := `{"mcpServers":{"tracker":{"type":"http","url":"` + site.URL + `/mcp"}}}`
	if err := os.WriteFile(filepath.Join(dir, ".mcp.json"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(args string, status int, want string) {
		t.Helper()
		cmd := inScratch(dir, args)
		cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), want) {
			t.Fatalf("hookpin %s: %v, want status %d and %q in:\n%s", args, cmd.ProcessState, status, want, out)
		}
	}
	run("pin tracker --yes", 3, "hookpin login tracker")

	login := inScratch(dir, "login tracker --no-browser")
	stdout, _ := login.StdoutPipe()
	if err := login.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(stdout)
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		if strings.HasPrefix(line, site.URL) {
			mcptest.Browse(line)
		}
	}
	if err := login.Wait(); err != nil {
		t.Fatal(err)
	}

	run("pin tracker --yes", 0, "Finds issues.")
	run("wrap tracker --yes", 0, "relay")
	site.Revoke(false)
	run("relay tracker --http "+site.URL+"/mcp", 0, "Finds issues.")
	run("login tracker --forget", 0, "Forgot")
	run("check", 3, "[pins] skip")
}
