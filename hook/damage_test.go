package hook

import (
	"os"
	"path/filepath"
	"testing"

	"hookpin/internal/pin/standing"
	"hookpin/policy"
)

const askIfChanged = "[pins]\nchanged = \"ask\"\nunverified = \"allow\""

func (r *pinRig) wantAsked(reason string) {
	r.Helper()
	if reply := r.call("send", reason); reply.Decision != policy.Ask {
		r.Errorf("got %v, want ask", reply.Decision)
	}
}

func TestDamagingAPinLoosensNoCall(t *testing.T) {
	r := newPinRig(t)
	r.policy(askIfChanged)
	r.pin()
	r.serve("", "send", unapproved)
	r.wantAsked("changed")
	r.write(".claude/mcp-pins/mail.json", r.readPin()+"<<<")
	r.wantAsked("is broken")
}

func TestDamagingAPinOrARecordLoosensNoRelayedCall(t *testing.T) {
	r := newPinRig(t)
	r.policy(askIfChanged)
	relay := r.startRelay()
	broken := policy.PinFacts{Status: policy.PinBroken, Detail: "its pin cannot be read"}
	if err := relay.Write(standing.RelayRecord{Source: "project", Facts: broken}); err != nil {
		t.Fatal(err)
	}
	r.wantAsked("its pin cannot be read")

	records, _ := filepath.Glob(filepath.Join(r.m.StateDir, "relays", "*.json"))
	r.write(records[0], "{")
	r.wantAsked("its relay's record cannot be read")
}

// The first release kept a session's checks in pins/, with sets as strings.
func TestUpgradeInMidSessionChecksAgainQuietly(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	state := filepath.Join(r.m.StateDir, "sessions", r.session, "pins")
	r.write(filepath.Join(state, "started"), `{"version":1,"time":1,"relayed":[],"pending":[]}`)
	r.write(filepath.Join(state, "project-mail.json"),
		`{"version":1,"name":"mail","source":"project","status":1,"tools":" mcp__mail__send mcp__mail__read "}`)
	r.serve("", "send", unapproved, "read", "Reads.")

	r.want(r.prompt("1 tool changed").Notice(), "")
	r.want(r.call("read", "").Notice(), "")
	r.call("send", "changed")
	r.wantListings(1)
	if _, err := os.Stat(state); err != nil {
		t.Errorf("the other release lost its state: %v", err)
	}
}

func TestEndedContextLeavesTheServerUnverified(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	r.cancel()
	r.call("send", "interrupted")
}
