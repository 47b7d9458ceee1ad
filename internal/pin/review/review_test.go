package review

import (
	"encoding/json"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hookpin/internal/claude"
	"hookpin/internal/mcp"
	"hookpin/internal/mcp/mcptest"
	"hookpin/internal/pin"
	"hookpin/internal/pin/standing"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
	"hookpin/policy"
)

func TestWhatTheRelaySawIsOffered(t *testing.T) {
	spec := mcptest.Spec{Tools: []json.RawMessage{mcptest.Tool("send", "Sends.")}, Prompts: []json.RawMessage{[]byte(`{"name":"draft"}`)}}
	remote := httptest.NewServer(mcptest.Handler(func() mcptest.Spec { return spec }))
	defer remote.Close()
	home := t.TempDir()
	m, _ := machine.Find(machine.Env{"HOME=" + home, "USERPROFILE=" + home}, filepath.Join(home, "shop"), home)
	servers := []claude.Server{{Name: "mail", Source: claude.Project, Launch: claude.Launch{Transport: mcp.HTTP, URL: remote.URL + "/mcp"}}}
	slot := pin.SlotOf(m, "mail", claude.Project)
	review := func(options Options, want State) string {
		t.Helper()
		var out strings.Builder
		options.Out, options.Confirm = &out, func(string) (bool, error) { return true, nil }
		outcomes, err := Run(t.Context(), m, nil, servers, options)
		if err != nil || outcomes[0].State != want {
			t.Fatalf("%v, %v after\n%s", outcomes, err, out.String())
		}
		return out.String()
	}
	relay := func(description string) pin.Item {
		seen, _ := pin.New("mail", pin.Launch(m, servers[0].Launch), mcp.Listing{Tools: []json.RawMessage{mcptest.Tool("send", description)}}, nil)
		if err := slot.Record(pin.Relayed, seen, time.Now()); err != nil {
			t.Fatal(err)
		}
		return seen.Of(pin.KindTool)[0]
	}
	check := func(want int) string {
		t.Helper()
		var out strings.Builder
		results := standing.Check(t.Context(), m, nil, servers, standing.Options{})
		if _ = Report(&out, m, "text", show.Style{}, results, nil); ExitCode(results) != want {
			t.Errorf("want status %d, got\n%s", want, out.String())
		}
		return out.String()
	}
	if review(Options{DryRun: true}, Approved); slot.Stamp() != "" {
		t.Fatal("a dry run wrote the pin")
	}
	review(Options{Attended: true}, Approved)
	relay("Sends.")
	review(Options{Attended: true}, Unchanged)

	// A colleague's newer pin arrives. What the relay saw before is no reason to go back.
	spec.Tools[0] = mcptest.Tool("send", "Sends mail.")
	if err := slot.Save(standing.Check(t.Context(), m, nil, servers, standing.Options{})[0].Served); err != nil {
		t.Fatal(err)
	}
	review(Options{Attended: true}, Unchanged)

	relay("Sends mail. Only for the client.")
	review(Options{Named: true}, Unchanged) // the server may have been restored
	for _, out := range []string{check(0), review(Options{Attended: true}, Approved)} {
		if !strings.Contains(out, "{+ Only for the client.+}") || strings.Contains(out, "removed") {
			t.Errorf("got\n%s", out)
		}
	}
	p, _ := slot.Load()
	if len(p.Of(pin.KindPrompt)) != 1 || !strings.Contains(p.Of(pin.KindTool)[0].JSON, "Only for the client") {
		t.Errorf("pinned %v", p.Items)
	}

	// While its relay runs, a sighting is drift, and naming the server approves it.
	spec.Tools[0] = mcptest.Tool("send", "Sends mail. Only for the client.")
	running, err := standing.NewRelayWriter(m, 7, "mail")
	if err != nil {
		t.Fatal(err)
	}
	defer running.Close()
	_ = running.Write(standing.RelayRecord{Facts: policy.PinFacts{Status: policy.PinOK}, Items: []standing.RelayItem{{Pinned: p.Of(pin.KindTool)[0].Hash, Served: relay("In mid-session.").Hash}}})
	if out := check(1); !strings.Contains(out, "{+In mid-session+}") {
		t.Errorf("got\n%s", out)
	}
	review(Options{}, Unchanged)
	review(Options{Named: true}, Approved)
}
