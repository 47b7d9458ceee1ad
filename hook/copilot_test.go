package hook_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hookpin/hook"
	"hookpin/internal/parse/strictjson"
	"hookpin/policy"
)

// copilotEvent returns an event as Copilot writes it. Each has a timestamp of its own.
func (w *world) copilotEvent(event, session, tool, input, rest string) string {
	const form = `{"hook_event_name":%q,"session_id":%q,"timestamp":%q,"cwd":%s,"tool_name":%q,"tool_input":%s%s}`
	w.calls++
	moment := time.Now().Add(time.Duration(w.calls) * time.Millisecond).Format(time.RFC3339Nano)
	return fmt.Sprintf(form, event, session, moment, strictjson.Quote(w.project), tool, input, rest)
}

func (w *world) wantOfEvent(event string, want policy.Effect, mentions string) hook.Reply {
	w.Helper()
	reply, _ := hook.Handle([]byte(event), w.options) // the reply has the error's text
	if said := string(reply.JSON()); reply.Decision != want || !strings.Contains(said, mentions) {
		w.Errorf("%.400s: got %s, want %s and %q\n%s", event, reply.Decision, want, mentions, said)
	}
	return reply
}

func (w *world) wantOfCopilot(tool, input string, want policy.Effect, mentions string) {
	w.Helper()
	w.wantOfEvent(w.copilotEvent("PreToolUse", "s", tool, input, ""), want, mentions)
}

func (w *world) ranInCopilot(tool, input string) {
	w.Helper()
	w.wantOfEvent(w.copilotEvent("PostToolUse", "s", tool, input, `,"tool_result":{"text_result_for_llm":""}`), 0, "")
}

func patchOf(lines ...string) string {
	return strictjson.Quote("*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch\n")
}

const liveValue = "q8Zr2LmX0vTb7KpW4sNc9HdY"

func TestCopilotsCallsMeetTheSameRules(t *testing.T) {
	w := newWorld(t, `
[path.kept]
access = "remove"
deny = ["./kept"]
[path.named]
tools = ["Write", "Edit"]
args = ["file_path"]
deny = ["./vendor"]
[size.written]
tools = ["Write", "Edit"]
args = ["content", "new_string"]
max = "100 bytes"
`)
	w.write(filepath.Join(w.project, ".env"), "API_TOKEN="+liveValue+"\n")
	w.write(filepath.Join(w.project, "kept"), "text\n")
	w.write(filepath.Join(w.project, "src", "a.go"), "text\n")
	long := strings.Repeat("x", 101)
	tests := []struct {
		tool, input string
		want        policy.Effect
		mentions    string
	}{
		{"Read", `{"path":"kept"}`, policy.Allow, ""},
		{"Read", `{"path":".env"}`, policy.Deny, "path.secrets"},
		{"Read", `{"file_path":"kept","path":".env"}`, policy.Deny, "twice"},
		{"Read", `{}`, policy.Deny, "has no path"},
		{"Write", `{"path":"vendor/a","file_text":""}`, policy.Deny, "path.named"},
		{"Write", `{"path":"~/../vendor/a","file_text":""}`, policy.Deny, "path.named"},
		{"Write", `{"path":"a","file_text":"` + long + `"}`, policy.Deny, "size.written"},
		{"Edit", `{"path":".claude/hookpin.toml","old_str":"a","new_str":"b"}`, policy.Ask, "path.guard"},
		{"Grep", `{"pattern":"a","paths":["src","kept"]}`, policy.Allow, ""},
		{"Grep", `{"pattern":"a","paths":["src",".env"]}`, policy.Deny, "path.secrets"},
		{"Grep", `{"pattern":"a","paths":"src .env"}`, policy.Deny, "path.secrets"},
		{"Edit", patchOf("*** Add File: a", "+1", "*** Update File: kept", "*** Delete File: b"), policy.Allow, ""},
		{"Edit", patchOf("*** Add File: a", "+1", "*** Add File: vendor/a", "+1"), policy.Deny, "path.named"},
		{"Edit", patchOf("*** Add File: a", "+1", "*** Delete File: kept"), policy.Deny, "path.kept"},
		{"Edit", patchOf("*** Update File: kept", "*** Move to: b"), policy.Deny, "path.kept"},
		{"Edit", patchOf("*** Update File: a", "*** Move to: .mcp.json"), policy.Ask, "path.guard"},
		{"Edit", patchOf("*** Update File: .env", "*** Move to: b"), policy.Deny, "path.secrets"},
		{"Edit", patchOf("*** Update File: a", "+"+long), policy.Deny, "size.written"},
		{"Edit", patchOf("*** Add File: a.go", "+"+liveValue), policy.Ask, "API_TOKEN"},
		{"Edit", `"diff --git"`, policy.Deny, "the patch cannot be read"},
		{"read_bash", `{"shellId":"0"}`, policy.Allow, ""},
		{"sql", `{"query":"select 1"}`, policy.Allow, ""},
		{"report_intent", `{"intent":"Reading .env"}`, policy.Allow, ""},
		{"other-send", `{}`, policy.Deny, "mcp__other__send"},
	}
	for _, test := range tests {
		w.wantOfCopilot(test.tool, test.input, test.want, test.mentions)
	}
}

func TestClaudeCodesCallCannotPassForCopilots(t *testing.T) {
	w := newWorld(t, "")
	w.options.Env = append(w.options.Env, "COPILOT_CLI=1")
	for _, own := range []string{`,"tool_use_id":"toolu_1"`, `,"transcript_path":"t"`} {
		for input, mentions := range map[string]string{
			`{"file_path":".env","path":"a","timestamp":"now"}`: "path.secrets",
			`{"path":"a"}`:        "has no path",
			`{"file_path":" "}`:   "has no path",
			`{"file_path":["a"]}`: "has no path",
		} {
			reply := w.wantOfEvent(w.copilotEvent("PreToolUse", "s", "Read", input, own), policy.Deny, mentions)
			if reply.StandsAlone() {
				t.Errorf("%s is answered as Copilot would be", input)
			}
		}
		patch := patchOf("*** Delete File: a")
		w.wantOfEvent(w.copilotEvent("PreToolUse", "s", "Edit", patch, own), policy.Deny, "not an object")
		w.wantOfEvent(w.copilotEvent("PreToolUse", "s", "Workflow", `{"script":""}`, own), policy.Allow, "")
	}
}

func TestCopilotIsAskedOnceOnlyAfterAYes(t *testing.T) {
	w := newWorld(t, "[path.x]\naccess = \"write\"\nallow = [\"./src\"]\nunlisted = \"ask-once\"\n")
	both := patchOf("*** Add File: a/1", "+1", "*** Add File: b/1", "+1")
	w.wantOfCopilot("Edit", both, policy.Ask, "path.x")
	w.wantOfCopilot("Edit", both, policy.Ask, "path.x") // the first was refused
	w.ranInCopilot("Edit", both)
	w.wantOfCopilot("Write", `{"path":"a/1"}`, policy.Allow, "")
	w.wantOfCopilot("Write", `{"path":"b/1"}`, policy.Allow, "")
	w.wantOfCopilot("Write", `{"path":"c/1"}`, policy.Ask, "path.x")
}

func TestCopilotsCallCountsOnceIfItRuns(t *testing.T) {
	w := newWorld(t, "[rate.x]\ntools = [\"Write\"]\nmax = \"4/session\"\n")
	both := patchOf("*** Add File: a", "+1", "*** Add File: b", "+1")
	inBatch := w.copilotEvent("PreToolUse", "s", "Edit", both, "") // equal calls of one batch are the same event
	w.wantOfEvent(inBatch, policy.Allow, "")
	w.wantOfEvent(inBatch, policy.Allow, "")

	const asked = `{"path":".mcp.json"}`
	w.wantOfCopilot("Write", asked, policy.Ask, "path.guard") // refused
	inBatch = w.copilotEvent("PreToolUse", "s", "Write", asked, "")
	w.wantOfEvent(inBatch, policy.Ask, "path.guard")
	w.wantOfEvent(inBatch, policy.Ask, "path.guard")
	w.ranInCopilot("Write", asked)
	w.wantOfEvent(inBatch, policy.Ask, "path.guard") // three have run
	w.ranInCopilot("Write", asked)
	w.wantOfCopilot("Edit", both, policy.Deny, "rate.x")
	if first := w.logged()[0]; first.Tool != "Write" || first.CallID != "" {
		t.Errorf("the log has %+v", first)
	}
}

func TestCopilotsSubagentsShareTheSession(t *testing.T) {
	w := newWorld(t, leak)
	of := func(agent, parent, tool string) string {
		ids := fmt.Sprintf(`,"agent_id":%q,"parent_agent_id":%q`, agent, parent)
		return w.copilotEvent("PreToolUse", agent, tool, "{}", ids)
	}
	w.wantOfEvent(of("child", "s", "Agent"), policy.Allow, "")
	w.wantOfEvent(of("grandchild", "child", "Private"), policy.Allow, "")
	w.wantOfCopilot("Send", "{}", policy.Ask, "flow.x")

	// A subagent's task is not the person's prompt, so it accepts no change of policy.
	w.write(w.policyPath(), "version = 1\n")
	w.wantOfEvent(strings.Replace(of("child", "s", ""), "PreToolUse", "UserPromptSubmit", 1), 0, "")
	w.wantOfCopilot("Send", "{}", policy.Ask, "flow.x")
}

func TestAuditModeLogsAnyFileOfAPatch(t *testing.T) {
	w := newWorld(t, "mode = \"audit\"\n[path.x]\ndeny = [\"./b\"]\n")
	w.wantOfCopilot("Edit", patchOf("*** Delete File: a", "*** Delete File: b", "*** Delete File: c"), policy.Allow, "")
	if logged := w.logged(); len(logged) != 1 || logged[0].AuditOnly != "deny" {
		t.Errorf("the log has %+v", logged)
	}
}

func TestCopilotsResultIsMaskedOrWithheld(t *testing.T) {
	w := newWorld(t, "")
	w.options.Env = append(w.options.Env, "API_TOKEN="+liveValue)
	const replaced = `{"modifiedResult":{"resultType":"success","textResultForLlm":"`
	for result, want := range map[string]string{
		`{"text_result_for_llm":"it is ` + liveValue + `"}`: replaced + "it is [",
		`{"text":"` + liveValue + `"}`:                      replaced + "hookpin withheld",
	} {
		for _, tool := range []string{"Bash", "Edit", "other-get", "read_bash"} {
			event := w.copilotEvent("PostToolUse", "s", tool, `"?"`, `,"tool_result":`+result)
			reply, err := hook.Handle([]byte(event), w.options)
			got := string(reply.JSON())
			if err != nil || !strings.HasPrefix(got, want) || strings.Contains(got, liveValue) {
				t.Errorf("%s, %s: got %s and %v", tool, result, got, err)
			}
		}
	}
}

func TestCopilotsOwnFilesAreGuarded(t *testing.T) {
	w := newWorld(t, "")
	for command, want := range map[string]policy.Effect{
		"cat ~/.copilot/config.json":                 policy.Deny,
		"cat ~/.copilot/mcp-secrets/a":               policy.Deny,
		"cat ~/.copilot/settings.json":               policy.Allow,
		"echo > .github/copilot/settings.local.json": policy.Ask,
		"echo > .github/extensions/a/extension.mjs":  policy.Ask,
		"echo > .github/mcp.json":                    policy.Ask,
		"echo > .github/copilot-instructions.md":     policy.Allow,
		"copilot config --repo disableAllHooks true": policy.Ask,
		"copilot config disableAllHooks true":        policy.Ask,
		"copilot mcp add a -- b":                     policy.Ask,
		"copilot mcp list":                           policy.Allow,
	} {
		w.wantOfCopilot("Bash", `{"command":`+strictjson.Quote(command)+"}", want, "")
	}
}
