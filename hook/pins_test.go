package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"hookpin/internal/pin/standing"
	"hookpin/policy"
)

func TestPinnedServerIsCheckedOnceAndQuiet(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	r.start("startup", "")
	r.prompt("")
	r.call("send", "")
	r.start("compact", "")
	r.bare("ReadMcpResourceTool", `{"server":"mail"}`, "")
	r.bare("ListMcpResourcesTool", `{}`, "")
	r.call("later", "changed")
	r.wantListings(1)
}

func TestParallelCallsShareOneCheck(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() { r.call("send", "") })
	}
	wg.Wait()
	r.wantListings(1)
}

func TestWhatDriftDenies(t *testing.T) {
	for name, tt := range map[string]struct {
		served                     []string
		hold, send, read, resource string
	}{
		"changed": {
			served: []string{"", "send", unapproved, "read", "Reads."},
			hold:   "1 tool changed", send: "changed",
		},
		"added": {
			served: []string{"", "send", "Sends.", "read", "Reads.", unapproved, ""},
			hold:   "1 tool added",
		},
		"removed": {
			served: []string{"", "read", "Reads."},
			send:   "changed",
		},
		"twice": {
			served: []string{"", "send", "Sends.", "send", "Sends.", "read", "Reads."},
			hold:   "duplicated", send: "changed",
		},
		"instructions": {
			served: []string{unapproved, "send", "Sends.", "read", "Reads."},
			hold:   "instructions", send: "changed", read: "changed", resource: "changed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newPinRig(t)
			r.pin()
			r.serve(tt.served[0], tt.served[1:]...)
			r.start("startup", "hookpin pin mail")
			r.prompt(tt.hold)
			r.call("send", tt.send)
			r.call("read", tt.read)
			r.bare("ReadMcpResourceTool", `{"server":"mail"}`, tt.resource)
		})
	}
}

func TestAddedToolCannotBorrowAPinnedSpelling(t *testing.T) {
	r := newPinRig(t)
	r.serve("", "a_b", "")
	r.pin()
	r.serve("", "a.b", "", "a_b", "")
	r.call("a_b", "changed")
}

func TestUnverifiedServerIsCheckedAtTheCall(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	r.takeDown()
	r.start("startup", "could not be verified, because")
	r.prompt("")
	r.call("send", "could not be verified")
	r.serve("", "send", "Sends.", "read", unapproved)
	r.call("send", "")
	r.prompt("1 tool changed")
}

func TestChangedLaunchIsNotStarted(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	r.write(".mcp.json", strings.Replace(r.entries("mail"), "/mcp", "/mcp?other", 1))
	r.start("startup", "launch changed")
	r.call("send", "launch changed")
	r.configure("mail") // the client still runs the other one
	r.prompt("launch changed")
	r.wantListings(0)
}

func TestUnapprovedServerIsNotStarted(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	r.remove(".claude/settings.local.json")
	r.start("startup", "") // nor does the client start it
	r.want(r.call("send", "not enabled").Notice(), "enabledMcpjsonServers")
	r.prompt("")
	r.wantListings(0)

	r.options.Env = append(r.options.Env, "CLAUDE_CODE_SESSION_ATTENDED=0")
	r.start("startup", "") // this person pinned that launch
	r.call("send", "")
	r.wantListings(1)

	_ = os.RemoveAll(r.m.StateDir) // as in a fresh clone
	r.start("startup", "not enabled")
	r.prompt("enabledMcpjsonServers")
	r.call("send", "not enabled")
	r.wantListings(0)
	r.write(".claude/settings.local.json", `{"enabledMcpjsonServers": ["mail"]}`)
	r.prompt("")
	r.call("send", "")
}

func TestReviewingAColleaguesPinIsConsent(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	r.remove(".claude/settings.local.json")
	_ = os.RemoveAll(r.m.StateDir)
	r.options.Env = append(r.options.Env, "CLAUDE_CODE_SESSION_ATTENDED=0")
	r.prompt("not enabled")
	r.pin()
	r.prompt("")
	r.call("send", "")
}

func TestSourceIsPartOfIdentity(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	r.start("startup", "")
	r.callTo(policy.Server{Source: "user"}, "send", "not pinned")
	r.callTo(policy.Server{Source: "agent"}, "send", "could not be verified")
	r.callTo(policy.Server{Source: "dynamic"}, "send", "could not be verified")
	r.callTo(policy.Server{Name: "other"}, "send", "not pinned")
	r.bare("ReadMcpResourceTool", `{"server":"other"}`, "not pinned")
	r.prompt("")
	r.wantListings(1)
}

func TestServerIsFoundWithoutMCPServer(t *testing.T) {
	r := newPinRig(t)
	r.configure("my.mail")
	r.serve("", "b__t", "")
	r.pin()
	r.bare("mcp__my_mail__b__t", `{}`, "")
	r.bare("mcp__other__t", `{}`, "not pinned")
	r.configure("my.mail", "my_mail__b") // its tool t would be spelled the same
	r.bare("mcp__my_mail__b__t", `{}`, `"my_mail__b" is not pinned`)
	r.bare("ListMcpResourcesTool", `{}`, `"my_mail__b" is not pinned`)
	r.pin()
	r.bare("mcp__my_mail__b__t", `{}`, "")
}

func TestAnAmbiguousNameStartsNoRelayedServer(t *testing.T) {
	r := newPinRig(t)
	r.configure("mail", "mail__b")
	r.serve("", "b__t", "")
	r.pin()
	relay := r.startRelay()
	_ = relay.Write(standing.RelayRecord{Source: "project", Facts: policy.PinFacts{Status: policy.PinOK}})
	r.bare("mcp__mail__b__t", `{}`, "")
	r.wantListings(1) // of mail__b
}

func TestRunTakesItsOwnServers(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	r.options.RunDir = t.TempDir()
	if err := os.CopyFS(filepath.Join(r.options.RunDir, "project"), os.DirFS(r.m.ProjectDir)); err != nil {
		t.Fatal(err)
	}
	r.write(filepath.Join(r.options.RunDir, "mcp.json"), r.entries("mail"))
	r.configure("mail", "planted")
	r.remove(".claude/mcp-pins")
	r.start("startup", "")
	r.prompt("")
	r.callTo(policy.Server{Source: "dynamic"}, "send", "")
}

func TestRelayedServerGoesByTheRelaysRecord(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	wrapped := fmt.Sprintf(`{"command": "hookpin", "args": ["relay", "mail", "--http", %q], "url": %[1]q}`, r.url)
	r.write(".mcp.json", `{"mcpServers": {"mail": `+wrapped+`}}`)
	r.serve("", "send", unapproved, "read", "Reads.")
	r.start("startup", "")
	relay := r.startRelay()
	record := standing.RelayRecord{
		Source: "project",
		Facts:  policy.PinFacts{Status: policy.PinOK},
		Items: []standing.RelayItem{
			{Kind: "tool", Name: "send", Pinned: "h1:a", Served: "h1:b", Withheld: true},
			{Kind: "tool", Name: unapproved, Served: "h1:c", Withheld: true},
		},
	}
	_ = relay.Write(record)
	r.want(r.prompt("").Notice(), `withholds the tool "send" and 1 other definition`)
	r.want(r.prompt("").Notice(), "")
	r.want(r.call("read", "").Notice(), "")
	r.call("send", "changed")
	record.Items[1].Served = "h1:d"
	_ = relay.Write(record)
	r.want(r.call("read", "").Notice(), "withholds 1 new definition")
	r.callTo(policy.Server{Source: "agent"}, "read", "could not be verified")
	r.wantListings(0)

	relay.Close() // what the configuration says no longer counts
	r.call("send", "changed")
	r.call("read", "")
	r.wantListings(1)
}
