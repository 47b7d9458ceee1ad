package hook

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hookpin/internal/mcp/mcptest"
	"hookpin/policy"
)

// A slowServer is the rig's second server, slow. While stall is set, it answers
// nothing, and interrupts the hook as soon as the server mail has been listed again.
type slowServer struct{ stall, changed atomic.Bool }

func (r *pinRig) addSlowServer() *slowServer {
	slow := &slowServer{}
	handler := mcptest.Handler(func() mcptest.Spec {
		if slow.changed.Load() {
			return mcptest.Spec{Instructions: unapproved}
		}
		return mcptest.Spec{}
	})
	interrupt := r.cancel
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !slow.stall.Load() {
			handler.ServeHTTP(w, req)
			return
		}
		r.awaitListingInHistory()
		interrupt()
		http.Error(w, "too late", http.StatusInternalServerError)
	}))
	r.Cleanup(server.Close)
	entry := fmt.Sprintf(`{"slow": {"type": "http", "url": %q}, "mail"`, server.URL+"/mcp")
	r.write(".mcp.json", strings.Replace(r.entries("mail"), `{"mail"`, entry, 1))
	return slow
}

// awaitListingInHistory returns once the history has a listing of mail.
func (r *pinRig) awaitListingInHistory() {
	for r.Context().Err() == nil {
		if events, _ := filepath.Glob(r.historyOfMail() + "/events.jsonl"); len(events) > 0 {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

func (r *pinRig) historyOfMail() string {
	return filepath.Join(r.m.StateDir, "history", "project", "*", "mail")
}

// startInterrupted starts a session, whose hook is ended after mail has answered and before slow has.
func (r *pinRig) startInterrupted(slow *slowServer) {
	_ = os.RemoveAll(filepath.Join(r.m.StateDir, "history"))
	slow.stall.Store(true)
	r.start("startup", "MCP server")
	slow.stall.Store(false)
	r.ctx = r.Context()
}

func TestInterruptedStartKeepsWhatItFound(t *testing.T) {
	for name, pid := range map[string]string{"known client": "99999998", "unknown client": ""} {
		t.Run(name, func(t *testing.T) {
			r := newPinRig(t)
			r.options.Env = append(r.options.Env, "CLAUDE_PID="+pid)
			r.policy("[pins]\nunverified = 'allow'")
			slow := r.addSlowServer()
			r.pin()
			r.serve("", "send", unapproved, "read", "Reads.")
			r.startInterrupted(slow)
			r.takeDown() // so that no later check can find the change again
			r.prompt("1 tool changed")
			r.call("send", "changed")
		})
	}
}

func TestInterruptedStartIsFinishedAtThePrompt(t *testing.T) {
	for reason, changed := range map[string]bool{"instructions added": true, "": false} {
		t.Run(reason, func(t *testing.T) {
			r := newPinRig(t)
			slow := r.addSlowServer()
			r.pin()
			slow.changed.Store(changed)
			r.startInterrupted(slow)
			r.prompt(reason)
		})
	}
}

func TestInterruptedCheckAtThePromptLiftsNoHold(t *testing.T) {
	r := newPinRig(t)
	r.pin()
	sound := r.readPin()
	r.serve("", "send", unapproved)
	r.write(".claude/mcp-pins/mail.json", "{")
	r.start("startup", "broken")
	r.write(".claude/mcp-pins/mail.json", sound)
	r.cancel()
	r.prompt("interrupted")
	r.ctx = context.WithoutCancel(r.ctx)
	r.prompt("1 tool changed")
}

func TestDeniedLaunchStaysDeniedWhileItRuns(t *testing.T) {
	edits := map[string]func(*pinRig){
		"removed":  func(r *pinRig) { r.configure() },
		"edited":   func(r *pinRig) { r.write(".mcp.json", `{"mcpServers": {"mail": {"command": "other"}}}`) },
		"unusable": func(r *pinRig) { r.write(".mcp.json", `{"mcpServers": {"mail": {}}}`) },
		"file cut": func(r *pinRig) { r.write(".mcp.json", "{") },
	}
	const lenient = "[pins]\nunpinned = 'allow'\nchanged = 'allow'\nunverified = 'allow'\n"
	for edit, apply := range edits {
		for _, state := range []string{"pinned", "unpinned", "skipped"} {
			t.Run(edit+"/"+state, func(t *testing.T) {
				r := newPinRig(t)
				pins := lenient
				switch state {
				case "pinned":
					r.pin()
				case "skipped":
					pins += "skip = ['mail']\n"
				}
				r.policy(pins + fmt.Sprintf("[servers]\ndeny = [{ url = %q }]", r.url))
				r.start("startup", "denied")
				apply(r)
				if reply := r.call("send", "deny list"); reply.Decision != policy.Deny {
					t.Errorf("got %v", reply.Decision)
				}
				r.prompt("denied")

				// Only the policy lifts it, and only once the person's prompt has ended the earlier version.
				r.configure("mail")
				r.policy(pins)
				r.call("send", "deny list")
				apply(r)
				r.call("send", "deny list")
				r.configure("mail")
				r.prompt("")
				r.call("send", "")
			})
		}
	}
}
