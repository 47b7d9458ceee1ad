package hook_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"hookpin/hook"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/files"
	"hookpin/policy"
)

// A world is a scratch home with a project in it.
type world struct {
	*testing.T
	project, state string
	options        hook.Options
	calls          int
}

func newWorld(t *testing.T, source string) *world {
	t.Helper()
	home := t.TempDir()
	w := &world{T: t, project: filepath.Join(home, "project"), state: filepath.Join(home, ".local", "state", "hookpin")}
	env := []string{"HOME=" + home, "USERPROFILE=" + home, "CLAUDE_PROJECT_DIR=" + w.project}
	w.options = hook.Options{Env: env, System: home}
	w.write(w.policyPath(), "version = 1\n"+source)
	return w
}

func (w *world) policyPath() string { return filepath.Join(w.project, ".claude", "hookpin.toml") }

func (w *world) write(path, content string) {
	w.Helper()
	if err := files.Write(path, []byte(content), 0o600); err != nil {
		w.Fatal(err)
	}
}

func (w *world) send(event, id, tool, rest string) hook.Reply {
	w.Helper()
	const form = `{"hook_event_name":%q,"session_id":"s","cwd":%s,"tool_use_id":%q,"tool_name":%q,"tool_input":{}%s}`
	input := fmt.Sprintf(form, event, strictjson.Quote(w.project), id, tool, rest)
	reply, err := hook.Handle([]byte(input), w.options)
	if err != nil {
		w.Fatal(err)
	}
	return reply
}

// want makes a new call of a tool, and returns its id.
func (w *world) want(tool string, want policy.Effect, mentions string) string {
	w.Helper()
	w.calls++
	id := fmt.Sprint("toolu_", w.calls)
	reply := w.send("PreToolUse", id, tool, "")
	said := reply.Reason + "\n" + reply.Notice()
	if reply.Decision != want || !strings.Contains(said, mentions) {
		w.Errorf("call %d, of %s: got %s, want %s and %q\n%s", w.calls, tool, reply.Decision, want, mentions, said)
	}
	return id
}

func (w *world) logged() (entries []audit.Entry) {
	for entry, err := range audit.Read(w.state) {
		if err != nil {
			w.Fatal(err)
		}
		entries = append(entries, entry)
	}
	return entries
}

const (
	twoSkills = "[rate.x]\ntools = [\"Skill\"]\nmax = \"2/session\"\n"
	leak      = "[flow.x]\nprivate = [\"Private\"]\noutbound = [\"Send\"]\n"
)

func TestTwoRegistrationsCountAndLogOnce(t *testing.T) {
	w := newWorld(t, twoSkills)
	first := w.want("Skill", policy.Allow, "")
	second := w.want("Skill", policy.Allow, "")
	for _, id := range []string{second, first} {
		reply := w.send("PreToolUse", id, "Skill", "")
		if reply.Decision != policy.Allow {
			t.Errorf("%s again: %s", id, reply.Reason)
		}
	}
	w.want("Skill", policy.Deny, "rate.x")
	if n := len(w.logged()); n != 3 {
		t.Errorf("%d lines", n)
	}
}

func TestAskedCallCountsOnlyIfItRan(t *testing.T) {
	w := newWorld(t, leak+"[tools]\nask = [\"Private\"]")
	w.want("Private", policy.Ask, "tools")
	w.want("Send", policy.Allow, "")
	w.send("PostToolUse", w.want("Private", policy.Ask, "tools"), "Private", `,"tool_response":"ok"`)
	w.want("Send", policy.Ask, "read private data (Private at ")
}

func TestUnusableStateFiresOnlyTheRulesThatNeedIt(t *testing.T) {
	for name, spoil := range map[string]func(w *world){
		"no folder": func(w *world) {
			_ = os.RemoveAll(w.state)
			w.write(w.state, "")
		},
		"garbage": func(w *world) {
			paths, _ := filepath.Glob(filepath.Join(w.state, "sessions", "s", "*"))
			for _, path := range paths {
				w.write(path, "garbage")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, twoSkills+leak)
			w.want("Skill", policy.Allow, "")
			spoil(w)
			w.want("Skill", policy.Deny, "cannot be counted")
			w.want("Send", policy.Ask, "earlier calls are not known")
			w.want("Other", policy.Allow, "")
		})
	}
}

func TestLostMarkIsRememberedOnceStateRecovers(t *testing.T) {
	w := newWorld(t, leak)
	w.want("Private", policy.Allow, "")
	marks, _ := filepath.Glob(filepath.Join(w.state, "sessions", "s", "marks-*"))
	if err := errors.Join(os.Remove(marks[0]), os.Mkdir(marks[0], 0o700)); err != nil {
		t.Fatal(err)
	}
	w.want("Private", policy.Allow, "history cannot be saved")
	_ = os.Remove(marks[0])
	w.want("Send", policy.Ask, "earlier calls are not known")
}

func TestUnwritableLogIsReportedAndBlocksNothing(t *testing.T) {
	w := newWorld(t, "")
	w.write(filepath.Join(w.state, audit.FileName, "in-the-way"), "")
	w.want("Skill", policy.Allow, "the audit log")
}

func TestVanishedPolicyStillHolds(t *testing.T) {
	w := newWorld(t, "[tools]\ndeny = [\"Skill\"]")
	w.want("Skill", policy.Deny, "tools")
	w.write(w.policyPath(), "version = ")
	w.want("Other", policy.Deny, ".claude/hookpin.toml:1")
	_ = os.Remove(w.policyPath())
	w.want("Skill", policy.Deny, "tools")
	w.want("Other", policy.Allow, "")
}

func TestStaleOrDamagedCopyChangesNoDecision(t *testing.T) {
	w := newWorld(t, "[tools]\ndeny = [\"Skill\"]")
	w.want("Skill", policy.Deny, "tools")
	w.write(w.policyPath(), "version = 1\n[tools]\ndeny = [\"Other\"]")
	w.prompt("go")
	w.want("Skill", policy.Allow, "")
	path := filepath.Join(w.state, "sessions", "s", "policy-project")
	kept, _ := os.ReadFile(path)
	for i := range kept {
		damaged := slices.Clone(kept)
		damaged[i] ^= 1
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		w.want("Other", policy.Deny, `tools: the tool "Other"`)
	}
	if len(kept) == 0 {
		t.Error("there is no copy")
	}
}

func TestAuditModeOnlyLogs(t *testing.T) {
	w := newWorld(t, "mode = \"audit\"\n[tools]\ndeny = [\"Skill\"]")
	w.want("Skill", policy.Allow, "")
	if e := w.logged()[0]; e.Decision != "allow" || e.AuditOnly != "deny" || e.Rules[0] != "tools" {
		t.Errorf("%+v", e)
	}
}

func TestResultsAreMaskedOrReported(t *testing.T) {
	w := newWorld(t, "")
	const value = "q7Zp2mXw9Lk4Rt8v"
	w.write(filepath.Join(w.project, ".env.local"), "\ufeffAPI_TOKEN="+value+"\r\n")
	result := func(id, tool, response string) hook.Reply {
		return w.send("PostToolUse", id, tool, `,"tool_response":`+response)
	}

	out := string(result("a", "Bash", `{"stdout":"x `+value+`","interrupted":false}`).JSON())
	keepsShape := strings.Contains(out, `"updatedToolOutput":{"stdout":"x `) &&
		strings.Contains(out, `"interrupted":false}`)
	if strings.Contains(out, value) || !keepsShape {
		t.Errorf("got %s", out)
	}
	reply := result("b", "Bash", `{"stdout":"plain text, long enough"}`)
	if reply.JSON() != nil {
		t.Errorf("an unchanged result was replaced: %s", reply.JSON())
	}
	reply = result("d", "Bash", `{"stdout":"q7Zp2m\u001b[31mXw9Lk4Rt8v"}`)
	if strings.Contains(reply.Result, "Xw9L") || reply.Result == "" {
		t.Errorf("a colour code inside the secret: %s", reply.JSON())
	}
	reply = result("e", "mcp__a__b", strings.Repeat("[", 300)+strings.Repeat("]", 300))
	if !strings.Contains(reply.Result, "withheld") {
		t.Errorf("a result that is too deep: %s", reply.JSON())
	}
	reply = w.send("PostToolUseFailure", "c", "Bash", `,"error":"`+value+`"`)
	reported := strings.Contains(reply.Notice(), "showed the model a secret")
	if reply.Result != "" || !reported || w.logged()[4].Rules[0] != "output.secrets" {
		t.Errorf("a failed call: %s", reply.JSON())
	}
}

func TestOldSessionsAreRemoved(t *testing.T) {
	w := newWorld(t, "")
	for name, days := range map[string]int{"old": 31, "recent": 29} {
		dir := filepath.Join(w.state, "sessions", name)
		then := time.Now().AddDate(0, 0, -days)
		w.write(filepath.Join(dir, "calls"), "")
		_ = os.Chtimes(filepath.Join(dir, "calls"), then, then)
		_ = os.Chtimes(dir, then, then)
	}
	w.send("SessionStart", "", "", `,"source":"startup"`)
	exists := func(name string) bool { return files.Exists(filepath.Join(w.state, "sessions", name)) }
	if exists("old") || !exists("recent") {
		t.Error("want only the recent session")
	}
}
