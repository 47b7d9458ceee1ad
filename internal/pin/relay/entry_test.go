package relay

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin/standing"
	"hookpin/internal/store/machine"
)

func TestThePolicySeesTheCommandThatTheClientPassedOn(t *testing.T) {
	home := t.TempDir()
	const servers = `{"mcpServers": {"mail": {"command": "${PROGRAM:-other}", "env": {"PROGRAM": "allowed"}}}}`
	if err := os.WriteFile(filepath.Join(home, claude.ServersName), []byte(servers), 0o600); err != nil {
		t.Fatal(err)
	}
	m, err := machine.Find([]string{"HOME=" + home, "USERPROFILE=" + home, "PROGRAM=allowed"}, home, home)
	if err != nil {
		t.Fatal(err)
	}
	server, _, err := findEntry(m, "mail", claude.Launch{Transport: mcp.Stdio, Command: "other"})
	got := standing.Launch(m, server).Command
	if err != nil || server.Source != claude.Project || !slices.Equal(got, []string{"other"}) {
		t.Errorf("got the %s server %q, %v", server.Source, got, err)
	}
}
