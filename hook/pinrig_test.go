package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"hookpin/internal/claude"
	"hookpin/internal/mcp/mcptest"
	"hookpin/internal/pin/review"
	"hookpin/internal/pin/standing"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/policyfile"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// unapproved is in every text of a server's that nobody approved. No reply may hold it.
const unapproved = "UNAPPROVED"

// A pinRig is a project whose servers are all one loopback server, and a session in it.
type pinRig struct {
	*testing.T
	options Options
	m       *machine.Machine
	url     string
	session string
	mode    string // the permission mode

	ctx    context.Context
	cancel context.CancelFunc

	mu           sync.Mutex // guards the rest
	spec         mcptest.Spec
	down         bool
	listings     int
	beforeAnswer func()
}

// clientPID is the process id of the rig's Claude Code.
const clientPID = 99999998

func newPinRig(t *testing.T) *pinRig {
	t.Helper()
	t.Parallel()
	home := t.TempDir()
	r := &pinRig{T: t, session: "one", beforeAnswer: func() {}}
	r.ctx, r.cancel = context.WithCancel(t.Context())
	r.options = Options{System: home, Env: []string{
		"HOME=" + home,
		"USERPROFILE=" + home,
		"CLAUDE_PROJECT_DIR=" + filepath.Join(home, "shop"),
		fmt.Sprint("CLAUDE_PID=", clientPID),
		"CLAUDE_CODE_SESSION_ATTENDED=1",
	}}
	r.m, _ = machine.Find(r.options.Env, home, home)
	sessions.FirstTime(r.m, r.m.Root, allIsWell) // the person has been here before
	handler := mcptest.Handler(func() mcptest.Spec {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.spec
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		r.beforeAnswer()
		down := r.down
		if req.Header.Get("Mcp-Method") == "server/discover" {
			r.listings++
		}
		r.mu.Unlock()
		if down {
			http.Error(w, unapproved, http.StatusInternalServerError)
			return
		}
		handler.ServeHTTP(w, req)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/mcp"
	r.serve("", "send", "Sends.", "read", "Reads.")
	r.configure("mail")
	r.policy("")
	r.write(".claude/settings.local.json", `{"enableAllProjectMcpServers": true}`)
	return r
}

func (r *pinRig) write(path, content string) {
	r.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.m.Root, path)
	}
	if err := files.Write(path, []byte(content), 0o644); err != nil {
		r.Fatal(err)
	}
}

func (r *pinRig) remove(path string) { _ = os.RemoveAll(filepath.Join(r.m.Root, path)) }

func (r *pinRig) policy(rest string) {
	r.write(".claude/hookpin.toml", "version = 1\n[tools]\nallow = [\"mcp__*\"]\n"+rest)
}

func (r *pinRig) entries(names ...string) string {
	var entries []string
	for _, name := range names {
		entries = append(entries, fmt.Sprintf(`%q: {"type": "http", "url": %q}`, name, r.url))
	}
	return `{"mcpServers": {` + strings.Join(entries, ",") + `}}`
}

func (r *pinRig) configure(names ...string) { r.write(".mcp.json", r.entries(names...)) }

// serve takes the instructions, then each tool's name and description.
func (r *pinRig) serve(instructions string, tools ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.down = false
	r.spec = mcptest.Spec{Modern: true, Static: true, Instructions: instructions}
	for i := 0; i < len(tools); i += 2 {
		r.spec.Tools = append(r.spec.Tools, mcptest.Tool(tools[i], tools[i+1]))
	}
}

// takeDown makes the server fail until the next serve.
func (r *pinRig) takeDown() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.down = true
}

func (r *pinRig) onRequest(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.beforeAnswer = f
}

// startRelay stands in for a relay of the server mail, which has yet to write its record.
func (r *pinRig) startRelay() *standing.RelayWriter {
	r.Helper()
	relay, err := standing.NewRelayWriter(r.m, clientPID, "mail")
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(relay.Close) // this also keeps the garbage collector from closing its lock in mid-test
	return relay
}

func (r *pinRig) readPin() string {
	data, _ := os.ReadFile(filepath.Join(r.m.ProjectDir, "mcp-pins", "mail.json"))
	return string(data)
}

// pin approves every server, or only some tools, as "hookpin pin --yes" would.
func (r *pinRig) pin(tools ...string) {
	r.Helper()
	layers, _ := policyfile.Layers(r.m)
	yes := func(string) (bool, error) { return true, nil }
	options := review.Options{Out: io.Discard, Confirm: yes, Tools: tools, AcceptFindings: true}
	if _, err := review.Run(r.Context(), r.m, layers, claude.Load(r.m).Servers, options); err != nil {
		r.Fatal(err)
	}
	r.takeListings()
}

func (r *pinRig) takeListings() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	n := r.listings
	r.listings = 0
	return n
}

func (r *pinRig) wantListings(want int) {
	r.Helper()
	if got := r.takeListings(); got != want {
		r.Errorf("the server was listed %d times, want %d", got, want)
	}
}

func (r *pinRig) send(name string, input map[string]any) Reply {
	r.Helper()
	input["hook_event_name"] = name
	input["session_id"] = r.session
	input["cwd"] = r.m.Root
	if name != "SessionStart" {
		input["permission_mode"] = r.mode
	}
	data, _ := json.Marshal(input)
	reply, err := HandleContext(r.ctx, data, r.options)
	if out := string(reply.JSON()); err != nil || strings.Contains(out, unapproved) {
		r.Errorf("%s: %v, %s", name, err, out)
	}
	return reply
}

// want wants got to hold want, and to be empty if want is.
func (r *pinRig) want(got, want string) {
	r.Helper()
	unexpected := want == "" && got != ""
	if unexpected || !strings.Contains(got, want) {
		r.Errorf("got %q, want %q", got, want)
	}
}

// start wants the person told something that holds notice, or nothing.
func (r *pinRig) start(source, notice string) {
	r.Helper()
	r.want(r.send("SessionStart", map[string]any{"source": source}).Notice(), notice)
}

// prompt wants the prompt held for a reason that holds this text, or not held.
func (r *pinRig) prompt(reason string) Reply {
	r.Helper()
	reply := r.send("UserPromptSubmit", map[string]any{})
	r.want(reply.Reason, reason)
	return reply
}

// call wants a call to a tool of the project's server mail stopped for this reason, or passed.
func (r *pinRig) call(tool, reason string) Reply {
	r.Helper()
	return r.callTo(policy.Server{}, tool, reason)
}

func (r *pinRig) callTo(server policy.Server, tool, reason string) Reply {
	r.Helper()
	name := cmp.Or(server.Name, "mail")
	reply := r.send(preToolUse, map[string]any{
		"tool_name": claude.ToolName(name, tool), "tool_input": struct{}{},
		"mcp_server": map[string]string{"name": name, "source": cmp.Or(server.Source, "project")},
	})
	r.want(reply.Reason, reason)
	return reply
}

// bare is call for an input that has no mcp_server.
func (r *pinRig) bare(tool, input, reason string) {
	r.Helper()
	r.want(r.send(preToolUse, map[string]any{"tool_name": tool, "tool_input": json.RawMessage(input)}).Reason, reason)
}
