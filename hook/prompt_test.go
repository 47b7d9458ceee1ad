package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hookpin/policy"
)

func TestPinningLiftsTheHold(t *testing.T) {
	r := newPinRig(t)
	r.start("startup", "is not pinned")
	r.prompt("hookpin pin mail")
	r.wantListings(0)
	r.pin()
	r.prompt("")

	r.serve("", "send", "New.", "read", "New.")
	r.start("resume", "2 tools changed")
	r.pin("send")
	r.prompt("1 tool changed")
	r.call("send", "")
	r.pin()
	r.prompt("")
	r.call("read", "")
}

// The client keeps what it has loaded, whatever happens to the server.
func TestOnlyARestartRejects(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	r.serve("", "send", unapproved)
	r.start("startup", "changed")
	r.serve("", "send", "Another text.")
	r.pin()
	r.prompt("hint: restart the agent")
	r.call("send", "changed")
	r.remove(".mcp.json")
	r.prompt("holding")
	r.session = "two"
	r.start("clear", "changed")
	r.prompt("holding")
	for _, source := range []string{"resume", "fork"} {
		r.session = source
		r.start(source, "changed")
		r.prompt("holding")
	}
	r.options.Env = append(r.options.Env, "CLAUDE_PID=99999999")
	r.start("resume", "")
	r.prompt("")
	r.options.Env = append(r.options.Env, "CLAUDE_PID=99999998")
	r.session = "three"
	r.start("startup", "")
	r.prompt("")
}

// In this mode the client starts a project's servers without asking, and records no approval.
func TestBypassModeIsHeldToo(t *testing.T) {
	r := newPinRig(t)
	r.remove(".claude/settings.local.json")
	r.start("startup", "")
	r.prompt("")
	r.mode = "bypassPermissions"
	r.prompt("is not pinned")
	r.wantListings(0)
	r.pin()
	r.prompt("")
	r.prompt("")
	r.call("send", "")
	r.wantListings(1)

	r.serve("", "send", unapproved)
	r.start("startup", "")
	r.prompt("1 tool changed")

	_ = os.RemoveAll(r.m.StateDir) // as in a fresh clone
	r.takeListings()
	r.start("startup", "the guard is on")
	r.prompt("not enabled")
	r.wantListings(0)

	r.write(".claude/settings.local.json", `{"disabledMcpjsonServers": ["mail"]}`)
	r.start("startup", "")
	r.prompt("")
}

func TestClientThatDoesNotSayWhetherItAsksIsHeld(t *testing.T) {
	r := newPinRig(t)
	r.remove(".claude/settings.local.json")
	r.options.Env = append(r.options.Env, "CLAUDE_CODE_SESSION_ATTENDED=")
	r.start("startup", "is not pinned")
	r.prompt("is not pinned")
	r.wantListings(0)
}

func TestAnotherBranchHoldsNothing(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	r.start("startup", "")
	pin := r.readPin()
	r.remove(".claude/mcp-pins")
	r.call("send", "not pinned")
	r.prompt("")
	r.write(".claude/mcp-pins/mail.json", pin)
	r.call("send", "")
}

func TestHoldFollowsThePolicy(t *testing.T) {
	r := newPinRig(t)
	r.policy("[pins]\nunpinned = \"allow\"")
	r.start("startup", "")
	r.prompt("")
	r.policy("[pins")
	r.prompt("")
	r.policy("[pins]\nchanged = \"ask\"")
	r.pin()
	r.serve("", "send", unapproved)
	r.start("startup", "changed")
	r.prompt("")
	if reply := r.call("send", "changed"); reply.Decision != policy.Ask {
		t.Errorf("got %v", reply.Decision)
	}
	r.write(".claude/hookpin.toml", "version = 1\nmode = \"audit\"")
	r.prompt("")
	r.policy("")
	r.prompt("changed")
	r.takeListings()
	r.policy("[pins]\nskip = [\"mail\"]")
	r.start("startup", "")
	r.call("send", "")
	r.wantListings(0)
}

func TestUnpinnedPersonalServerHoldsNothing(t *testing.T) {
	r := newPinRig(t)
	r.remove(".mcp.json")
	r.write(r.m.ClaudeJSON, r.entries("mine"))
	r.start("startup", "hookpin pin mine")
	r.prompt("")
	r.callTo(policy.Server{Name: "mine", Source: "user"}, "send", "not pinned")
}

func TestBrokenPinHolds(t *testing.T) {
	r := newPinRig(t)
	r.policy("[pins]\nunverified = \"ask\"")
	r.pin()
	pin := r.readPin()
	r.write(".claude/mcp-pins/mail.json", strings.Replace(pin, "Sends.", "Edited.", 1))
	r.start("startup", "text and its hash disagree")
	r.prompt("broken")
	r.call("read", "could not be verified")
	r.wantListings(0)
	r.pin()
	r.prompt("")
}

func TestDeniedServerHolds(t *testing.T) {
	r := newPinRig(t)
	r.configure("mail", "db")
	r.pin()
	r.policy("[servers]\napart = [[\"mail\"], [\"db\"]]")
	r.start("startup", "servers")
	r.prompt(`one session with "db"`)
	r.call("send", "servers")
	r.configure("mail") // db still runs
	r.prompt(`"db" is denied`)
	r.configure("mail", "db")
	r.policy("")
	r.prompt("")
	r.call("send", "")

	r.policy("[servers]\napart = [[\"mail\"], [\"inline\"]]")
	r.call("send", "")
	r.callTo(policy.Server{Name: "inline", Source: "agent"}, "send", "servers")
}

func TestLostStateHoldsStill(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	r.serve("", "send", unapproved, "read", "Reads.")
	r.prompt("changed") // with no SessionStart
	held, _ := filepath.Glob(filepath.Join(r.m.StateDir, "sessions", "one", "servers-v2", "held", "*"))
	r.write(held[0], "{")
	r.prompt("changed")
	_ = os.RemoveAll(r.m.StateDir)
	r.write(r.m.StateDir, "not a folder")
	r.start("startup", "cannot be kept")
	r.prompt("changed")
	r.call("send", "changed")
	r.call("read", "")
}
