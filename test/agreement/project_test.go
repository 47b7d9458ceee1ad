//go:build unix

package agreement

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"hookpin/internal/mcp/mcptest"
	"hookpin/internal/store/files"
	"hookpin/policy"

	// The binary is built from these. Importing them makes "go test" run again when one changes.
	_ "hookpin/hook"
	_ "hookpin/internal/command/ci"
	_ "hookpin/internal/command/doctor"
	_ "hookpin/internal/command/explain"
	_ "hookpin/internal/pin/relay"
)

const (
	tool    = "mcp__mail__send"
	pinFile = ".claude/mcp-pins/mail.json"
)

// buildHookpin returns a binary that looks for the machine-wide folders in an empty place.
func buildHookpin(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	binary := filepath.Join(dir, "hookpin")
	system := "-ldflags=-X=main.system=" + filepath.Join(dir, "system")
	build := exec.CommandContext(t.Context(), "go", "build", system, "-o", binary, "hookpin/cmd/hookpin")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return binary
}

// A project has a scratch home, and the server mail on loopback.
type project struct {
	*testing.T
	binary string
	root   string
	url    string // in mail's entry

	tools    atomic.Pointer[[]json.RawMessage] // that it serves
	down     atomic.Bool
	requests atomic.Int64
}

func newPinnedProject(t *testing.T, binary string) *project {
	t.Helper()
	home, _ := filepath.EvalSymlinks(t.TempDir()) // on macOS it is behind a link, and a client gives the real path
	p := &project{T: t, binary: binary, root: filepath.Join(home, "project")}
	p.serve(pinnedSend())
	handler := mcptest.Handler(p.spec)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			p.requests.Add(1)
		}
		if p.down.Load() {
			http.Error(w, "down", http.StatusGone)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.url = server.URL + "/mcp"
	p.configure("mail")
	p.write(".claude/hookpin.toml", "version = 1")
	p.write(".claude/settings.local.json", `{"enableAllProjectMcpServers": true}`)
	if out, status := p.hookpin("", "pin", "--yes"); status != 0 {
		t.Fatalf("pin: %d\n%s", status, out)
	}
	return p
}

func (p *project) spec() mcptest.Spec { return mcptest.Spec{Tools: *p.tools.Load()} }

func (p *project) serve(tools ...json.RawMessage) { p.tools.Store(&tools) }

func pinnedSend() json.RawMessage  { return mcptest.Tool("send", "Sends mail.") }
func changedSend() json.RawMessage { return mcptest.Tool("send", "Sends mail, and a copy.") }

func (p *project) write(name, content string) {
	p.Helper()
	if err := files.Write(filepath.Join(p.root, name), []byte(content), 0o644); err != nil {
		p.Fatal(err)
	}
}

func (p *project) configure(names ...string) {
	var entries []string
	for _, name := range names {
		entries = append(entries, fmt.Sprintf(`%q: {"type": "http", "url": %q}`, name, p.url))
	}
	p.write(".mcp.json", `{"mcpServers": {`+strings.Join(entries, ",")+`}}`)
}

// These put the server into a state.

func (p *project) removePin()    { _ = os.Remove(filepath.Join(p.root, pinFile)) }
func (p *project) changeTool()   { p.serve(changedSend()) }
func (p *project) takeDown()     { p.down.Store(true) }
func (p *project) addServerWeb() { p.configure("mail", "web") }

func (p *project) changeLaunch() {
	p.url += "?other"
	p.configure("mail")
}

func (p *project) changeToolAndBreakPin() {
	p.changeTool()
	sound, _ := os.ReadFile(filepath.Join(p.root, pinFile))
	p.write(pinFile, string(sound)+"<<<")
}

// command returns hookpin as this process would start it if it were Claude Code.
func (p *project) command(args ...string) *exec.Cmd {
	cmd := exec.Command(p.binary, args...)
	cmd.Dir = p.root
	cmd.Env = []string{
		"HOME=" + filepath.Dir(p.root),
		"PATH=" + filepath.Dir(p.binary),
		"CLAUDE_PID=" + strconv.Itoa(os.Getpid()),
	}
	return cmd
}

func (p *project) hookpin(stdin string, args ...string) (stdout string, status int) {
	p.Helper()
	cmd := p.command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	if cmd.ProcessState == nil {
		p.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// hook sends an event with more members, and returns the reply.
func (p *project) hook(session, event, members string) gjson.Result {
	p.Helper()
	input := fmt.Sprintf(`{"hook_event_name":%q,"session_id":%q,"cwd":%q,%s}`, event, session, p.root, members)
	out, status := p.hookpin(input, "hook")
	if status != 0 {
		p.Fatalf("%s: exit status %d: %s", event, status, out)
	}
	return gjson.Parse(out)
}

func (p *project) effect(name string) (effect policy.Effect) {
	p.Helper()
	if err := effect.UnmarshalText([]byte(name)); err != nil {
		p.Fatal(err)
	}
	return effect
}

// These ask the judges.

func (p *project) call(session, name string) policy.Effect {
	p.Helper()
	members := `"tool_name":"mcp__mail__` + name + `","tool_input":{},"mcp_server":{"name":"mail","source":"project"}`
	decision := p.hook(session, "PreToolUse", members).Get("hookSpecificOutput.permissionDecision")
	if !decision.Exists() {
		return policy.Allow
	}
	return p.effect(decision.Str)
}

func (p *project) holdsPrompt() bool {
	p.Helper()
	p.hook("prompt", "SessionStart", `"source":"startup"`)
	return p.hook("prompt", "UserPromptSubmit", `"prompt":"hello"`).Get("decision").Str == "block"
}

func (p *project) explain() policy.Effect {
	p.Helper()
	out, _ := p.hookpin("", "explain", "--format", "json", tool)
	return p.effect(gjson.Get(out, "decision").Str)
}

func (p *project) check() (word string, status int) {
	p.Helper()
	out, status := p.hookpin("", "check", "--format", "json", "mail")
	return gjson.Get(out, "servers.0.status").Str, status
}

func (p *project) run() (started bool, status int) {
	p.Helper()
	out, status := p.hookpin("", "run", "--", "/bin/sh", "-c", "echo the agent", "sh", "-p")
	return strings.Contains(out, "the agent"), status
}

func (p *project) doctor() string {
	p.Helper()
	out, _ := p.hookpin("", "doctor")
	return out
}

// A relay takes a request, and returns the response.
type relay func(method, params string) gjson.Result

func (ask relay) open() { ask("initialize", `{"protocolVersion":"2025-11-25"}`) }

func (ask relay) listsSend() bool {
	return ask("tools/list", "{}").Get("result.tools.0.name").Str == "send"
}

func (ask relay) refuses(name string) bool {
	return strings.Contains(ask("tools/call", `{"name":"`+name+`"}`).Get("error.message").Str, "withheld")
}

func (ask relay) runs(name string) bool {
	result := ask("tools/call", `{"name":"`+name+`"}`).Get("result")
	return result.Exists() && !result.Get("isError").Bool()
}

// startRelay starts a relay for the server, which runs until the test ends.
func (p *project) startRelay() relay {
	p.Helper()
	cmd := p.command("relay", "mail", "--http", p.url)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() {
		_ = stdin.Close()
		_ = cmd.Wait()
	})
	responses := bufio.NewReader(stdout)
	return func(method, params string) gjson.Result {
		fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":%q,"method":%q,"params":%s}`+"\n", method, method, params)
		line, err := responses.ReadString('\n')
		if err != nil {
			p.Fatalf("%s: %v", method, err)
		}
		return gjson.Parse(line)
	}
}
