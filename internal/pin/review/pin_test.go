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

// A mailProject is a scratch project with one remote server, whose one tool is called send.
type mailProject struct {
	t       *testing.T
	spec    mcptest.Spec // what the server serves to hookpin's own connection
	machine *machine.Machine
	servers []claude.Server
	slot    pin.Slot
}

func newMailProject(t *testing.T) *mailProject {
	t.Helper()
	p := &mailProject{t: t}
	p.spec.Prompts = []json.RawMessage{[]byte(`{"name":"draft"}`)}
	remote := httptest.NewServer(mcptest.Handler(func() mcptest.Spec { return p.spec }))
	t.Cleanup(remote.Close)

	home := t.TempDir()
	env := machine.Env{"HOME=" + home, "USERPROFILE=" + home}
	p.machine, _ = machine.Find(env, filepath.Join(home, "shop"), home)
	launch := claude.Launch{Transport: mcp.HTTP, URL: remote.URL + "/mcp"}
	p.servers = []claude.Server{{Name: "mail", Source: claude.Project, Launch: launch}}
	p.slot = pin.SlotOf(p.machine, "mail", claude.Project)
	return p
}

// serve sets the description that hookpin's own connection gets.
func (p *mailProject) serve(description string) {
	p.spec.Tools = []json.RawMessage{mcptest.Tool("send", description)}
}

// relaySees records that the relay was served this description, and returns the tool.
func (p *mailProject) relaySees(description string) pin.Item {
	p.t.Helper()
	listing := mcp.Listing{Tools: []json.RawMessage{mcptest.Tool("send", description)}}
	seen, _ := pin.New("mail", pin.Launch(p.machine, p.servers[0].Launch), listing, nil)
	if err := p.slot.Record(pin.Relayed, seen, time.Now()); err != nil {
		p.t.Fatal(err)
	}
	return seen.Of(pin.KindTool)[0]
}

// review runs a review in which every question gets a yes, and returns its output.
func (p *mailProject) review(options Options, want State) string {
	p.t.Helper()
	var out strings.Builder
	options.Out = &out
	options.Confirm = func(string) (bool, error) { return true, nil }
	outcomes, err := Run(p.t.Context(), p.machine, nil, p.servers, options)
	if err != nil || outcomes[0].State != want {
		p.t.Fatalf("%v, %v after\n%s", outcomes, err, out.String())
	}
	return out.String()
}

func (p *mailProject) checkResults() []standing.Result {
	results, _ := standing.Check(p.t.Context(), p.machine, nil, p.servers, standing.Options{})
	return results
}

// check runs a check, and returns its output.
func (p *mailProject) check(wantStatus int) string {
	p.t.Helper()
	var out strings.Builder
	results := p.checkResults()
	_ = PrintCheck(&out, p.machine, "text", show.Style{}, results, nil)
	if CheckExitCode(results) != wantStatus {
		p.t.Errorf("want status %d, got\n%s", wantStatus, out.String())
	}
	return out.String()
}

func TestWhatTheRelaySawIsOffered(t *testing.T) {
	p := newMailProject(t)
	p.serve("Sends.")
	p.review(Options{DryRun: true}, Accepted)
	if p.slot.Stamp() != "" {
		t.Fatal("a dry run wrote the pin")
	}
	p.review(Options{Attended: true}, Accepted)
	p.relaySees("Sends.")
	p.review(Options{Attended: true}, Unchanged)

	// A colleague's newer pin arrives. The older text that the relay saw is not offered in its place.
	p.serve("Sends mail.")
	if err := p.slot.Save(p.checkResults()[0].Served); err != nil {
		t.Fatal(err)
	}
	p.review(Options{Attended: true}, Unchanged)

	// The relay has seen other text, but is not running. The server may have
	// been restored since, so the check passes and only a person can accept that text.
	p.relaySees("Sends mail. Only for the client.")
	p.review(Options{Named: true}, Unchanged)
	checked := p.check(0)
	reviewed := p.review(Options{Attended: true}, Accepted)
	for _, out := range []string{checked, reviewed} {
		if !strings.Contains(out, "{+ Only for the client.+}") || strings.Contains(out, "removed") {
			t.Errorf("got\n%s", out)
		}
	}
	pinned, _ := p.slot.Load()
	pinnedTool := pinned.Of(pin.KindTool)[0]
	if len(pinned.Of(pin.KindPrompt)) != 1 || !strings.Contains(pinnedTool.JSON, "Only for the client") {
		t.Errorf("pinned %v", pinned.Items)
	}

	// While its relay runs, a sighting is drift, and naming the server accepts it.
	p.serve("Sends mail. Only for the client.")
	running, err := standing.NewRelayWriter(p.machine, 7, "mail")
	if err != nil {
		t.Fatal(err)
	}
	defer running.Close()
	seenTool := p.relaySees("In mid-session.")
	_ = running.Write(standing.RelayRecord{
		Facts: policy.PinFacts{Status: policy.PinOK},
		Items: []standing.RelayItem{{Pinned: pinnedTool.Hash, Served: seenTool.Hash}},
	})
	checked = p.check(1)
	if !strings.Contains(checked, "{+In mid-session+}") {
		t.Errorf("got\n%s", checked)
	}
	p.review(Options{}, Unchanged)
	p.review(Options{Named: true}, Accepted)
}
