package standing

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/pin"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

func trackerWithEntry(t *testing.T, home, entry string) *Tracker {
	t.Helper()
	env := machine.Env{"HOME=" + home, "USERPROFILE=" + home, "FAR=example.com", "NEAR=127.0.0.1"}
	m, err := machine.Find(env, filepath.Join(home, "project"), home)
	if err == nil {
		err = files.Write(filepath.Join(m.Root, ".mcp.json"), []byte(`{"mcpServers":{"a.b":`+entry+`}}`), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &Tracker{Machine: m, AsPinned: true}
}

func TestRemoteServers(t *testing.T) {
	server := policy.Server{Name: "a.b", Source: claude.Project}
	for entry, want := range map[string]bool{
		`{"type":"http","url":"https://${FAR}/mcp"}`:                                      true,
		`{"type":"sse","url":"http://${NEAR}:3000"}`:                                      false,
		`{"type":"http","url":"http://localhost"}`:                                        false,
		`{"type":"http","url":"http://${UNSET}"}`:                                         false,
		`{"command":"hookpin","args":["relay","a.b","--http","https://example.com/mcp"]}`: true,
		`{"command":"server","url":"https://example.com"}`:                                false,
	} {
		if got := trackerWithEntry(t, t.TempDir(), entry).ToolFacts(server, "").Remote; got != want {
			t.Errorf("%s: got %v", entry, got)
		}
	}
	tracker := trackerWithEntry(t, t.TempDir(), "{}")
	for source, want := range map[string]bool{claude.Connector: true, claude.Dynamic: false} {
		if got := tracker.ToolFacts(policy.Server{Name: "claude.ai Drive", Source: source}, "").Remote; got != want {
			t.Errorf("%s: got %v", source, got)
		}
	}
}

func TestToolFactsFollowThePin(t *testing.T) {
	home := t.TempDir()
	server := policy.Server{Name: "a.b", Source: claude.Project}
	tracker := trackerWithEntry(t, home, `{"command":"server"}`)
	listing := mcp.Listing{Tools: []json.RawMessage{
		[]byte(`{"name":"get.file","inputSchema":{"required":["repo","path"]}}`),
		[]byte(`{"name":"other","inputSchema":{"required":["pod"]}}`),
	}}
	pinned, err := pin.New(server.Name, pin.Launch(tracker.Machine, tracker.Config().Servers[0].Launch), listing, nil)
	if err == nil {
		err = pin.SlotOf(tracker.Machine, server.Name, server.Source).Save(pinned)
	}
	if err != nil {
		t.Fatal(err)
	}
	edited := trackerWithEntry(t, home, `{"type":"http","url":"https://example.com"}`)
	got := edited.ToolFacts(server, "mcp__a_b__get_file")
	if got.Remote || !slices.Equal(got.Required, []string{"path", "repo"}) {
		t.Errorf("%+v", got)
	}
}
