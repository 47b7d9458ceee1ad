package review

import (
	"encoding/json"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/host"
	"hookpin/internal/mcp"
	"hookpin/internal/mcptest"
	"hookpin/internal/pin"
	"hookpin/internal/text"
	"hookpin/internal/verify"
)

func TestWhatTheRelaySawIsOffered(t *testing.T) {
	spec := mcptest.Spec{Tools: []json.RawMessage{mcptest.Tool("send", "Sends.")}, Prompts: []json.RawMessage{[]byte(`{"name":"draft"}`)}}
	remote := httptest.NewServer(mcptest.Handler(func() mcptest.Spec { return spec }))
	defer remote.Close()
	home := t.TempDir()
	h, _ := host.Find(host.Env{"HOME=" + home, "USERPROFILE=" + home}, filepath.Join(home, "shop"), home)
	servers := []claude.Server{{Name: "mail", Source: claude.Project, Launch: claude.Launch{Transport: mcp.HTTP, URL: remote.URL + "/mcp"}}}
	slot := pin.SlotOf(h, "mail", claude.Project)
	review := func(dryRun bool, want State) string {
		t.Helper()
		var out strings.Builder
		outcomes, err := Run(t.Context(), h, nil, servers, Options{Out: &out, DryRun: dryRun, Confirm: func(string) (bool, error) { return true, nil }})
		if err != nil || outcomes[0].State != want {
			t.Fatalf("%v, %v after\n%s", outcomes, err, out.String())
		}
		return out.String()
	}
	relay := func(description string) {
		seen, _ := pin.New("mail", pin.Launch(h, servers[0].Launch), mcp.Listing{Tools: []json.RawMessage{mcptest.Tool("send", description)}}, nil)
		if err := slot.Record(pin.Relayed, seen, time.Now()); err != nil {
			t.Fatal(err)
		}
	}
	if review(true, Approved); slot.Stamp() != "" {
		t.Fatal("a dry run wrote the pin")
	}
	review(false, Approved)
	relay("Sends.")
	review(false, Unchanged)

	// A colleague's newer pin arrives. What the relay saw before is no reason to go back.
	spec.Tools[0] = mcptest.Tool("send", "Sends mail.")
	if err := slot.Save(verify.Check(t.Context(), h, nil, servers, verify.Options{})[0].Served); err != nil {
		t.Fatal(err)
	}
	review(false, Unchanged)

	relay("Sends mail. Only for the client.")
	var report strings.Builder
	_ = Report(&report, h, "text", text.Style{}, verify.Check(t.Context(), h, nil, servers, verify.Options{}), nil)
	for _, out := range []string{report.String(), review(false, Approved)} {
		if !strings.Contains(out, "{+ Only for the client.+}") || strings.Contains(out, "removed") {
			t.Errorf("got\n%s", out)
		}
	}
	if p, _ := slot.Load(); len(p.Of(pin.KindPrompt)) != 1 || !strings.Contains(p.Of(pin.KindTool)[0].JSON, "Only for the client") {
		t.Errorf("pinned %v", p.Items)
	}
}
