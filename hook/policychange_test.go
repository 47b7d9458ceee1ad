package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"hookpin/hook"
	"hookpin/internal/parse/strictjson"
	"hookpin/policy"
)

const (
	noSkill   = "[tools]\ndeny = [\"Skill\"]\n"
	noOther   = "[tools]\ndeny = [\"Other\"]\n"
	uncovered = "no question covered"
)

func (w *world) rewrite(source string) { w.write(w.policyPath(), "version = 1\n"+source) }

func (w *world) prompt(text string) hook.Reply {
	return w.send("UserPromptSubmit", "", "", `,"prompt":`+strictjson.Quote(text))
}

// call sends one event of a call that has an input.
func (w *world) call(event, id, tool, input string) hook.Reply {
	w.Helper()
	const form = `{"hook_event_name":%q,"session_id":"s","cwd":%s,"tool_use_id":%q,"tool_name":%q,"tool_input":%s}`
	reply, err := hook.Handle(fmt.Appendf(nil, form, event, strictjson.Quote(w.project), id, tool, input), w.options)
	if err != nil {
		w.Error(err)
	}
	return reply
}

func writeTo(path string) string { return `{"file_path":` + strictjson.Quote(path) + `,"content":"x"}` }

func (w *world) changesLogged() (n int) {
	for _, entry := range w.logged() {
		if entry.Event == "policy" {
			n++
		}
	}
	return n
}

func (w *world) home() string { return filepath.Dir(w.project) }

func TestBothVersionsHoldUntilThePersonsPrompt(t *testing.T) {
	w := newWorld(t, noSkill)
	w.want("Skill", policy.Deny, "tools")
	w.call("PreToolUse", "cron", "CronCreate", `{"prompt":"check the build\n"}`)
	w.write(filepath.Join(w.project, ".claude", "scheduled_tasks.json"), `{"tasks":[{"prompt":"nightly"}]}`)
	w.rewrite("")
	w.want("Skill", policy.Deny, "the project policy changed (.claude/hookpin.toml), and "+uncovered)
	w.rewrite(noOther)
	w.want("Other", policy.Deny, uncovered)

	for _, text := range []string{
		"<task-notification>\n<task-id>1", `<agent-message from="a">hi`, "check the build", "nightly",
		"# Autonomous loop tick\n",
	} {
		if notice := w.prompt(text).Notice(); notice != "" {
			t.Errorf("%q: told again: %s", text, notice)
		}
		w.want("Skill", policy.Deny, "Its earlier version holds too")
	}
	w.send("UserPromptSubmit", "", "", `,"prompt":"go","source":"schedule_wakeup"`)
	w.send("SessionStart", "", "", `,"source":"compact"`)
	w.want("Skill", policy.Deny, "tools")

	w.prompt("<b>go</b> on")
	w.want("Skill", policy.Allow, "")
	w.want("Other", policy.Deny, "tools")
	if n := w.changesLogged(); n != 2 {
		t.Errorf("%d changes were logged", n)
	}
}

func TestChangeBetweenTurnsHoldsFromThePrompt(t *testing.T) {
	w := newWorld(t, noSkill)
	w.want("Skill", policy.Deny, "tools")
	w.rewrite("")
	if notice := w.prompt("try again").Notice(); !strings.Contains(notice, "from this prompt on") {
		t.Errorf("got %q", notice)
	}
	w.want("Skill", policy.Allow, "")
}

func TestEveryPolicyFileIsWatched(t *testing.T) {
	const loose = "version = 1\n[path.secrets]\nenabled = false\n"
	for name, change := range map[string]func(w *world){
		"a new user policy": func(w *world) { w.write(filepath.Join(w.home(), ".config/hookpin/hookpin.toml"), loose) },
		"a new local one":   func(w *world) { w.write(w.localPath(), loose) },
		"an allow_file":     func(w *world) { w.write(filepath.Join(w.project, "tools.txt"), "mcp__a__b\n") },
		"a deleted policy":  func(w *world) { _ = os.Remove(w.policyPath()) },
		"a broken policy":   func(w *world) { w.write(w.policyPath(), "version = ") },
	} {
		w := newWorld(t, "[tools]\nallow_file = \"tools.txt\"\n")
		w.write(filepath.Join(w.project, "tools.txt"), "")
		w.want("Skill", policy.Allow, "")
		change(w)
		reply := w.call("PreToolUse", "read", "Read", writeTo(filepath.Join(w.home(), ".ssh", "id_rsa")))
		if reply.Decision != policy.Deny || !strings.Contains(reply.Notice(), uncovered) {
			t.Errorf("%s: %s", name, reply.JSON())
		}
	}
}

func TestPolicyThatComesBackIsNoChange(t *testing.T) {
	w := newWorld(t, noSkill)
	w.want("Skill", policy.Deny, "tools")
	_ = os.Remove(w.policyPath())
	w.want("Skill", policy.Deny, "is gone, and this session keeps its copy")
	w.prompt("go")
	w.want("Skill", policy.Deny, "tools")
	w.rewrite(noSkill)
	w.want("Skill", policy.Deny, "tools")
	if n := w.changesLogged(); n != 1 {
		t.Errorf("%d changes were logged", n)
	}
}

func TestPolicyThatAppearsInASessionWithoutOne(t *testing.T) {
	w := newWorld(t, "")
	_ = os.Remove(w.policyPath())
	w.send("SessionStart", "", "", `,"source":"startup"`)
	w.rewrite("mode = \"audit\"")
	w.want("mcp__a__b", policy.Deny, uncovered)
}

func TestOnlyAQuestionAboutTheGuardCoversAChange(t *testing.T) {
	edit := writeTo(".claude/hookpin.toml")
	for name, tc := range map[string]struct {
		tool, input        string
		ran, earlierChange bool
		want               policy.Effect
	}{
		"an edit":                  {tool: "Write", input: edit, ran: true, want: policy.Allow},
		"a command of hookpin's":   {tool: "Bash", input: `{"command":"hookpin init"}`, ran: true, want: policy.Allow},
		"a refused edit":           {tool: "Write", input: edit, want: policy.Deny},
		"an unrelated question":    {tool: "Asked", input: `{}`, ran: true, want: policy.Deny},
		"an edit after the change": {"Write", edit, true, true, policy.Deny},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, noSkill+`ask = ["Asked"]`)
			w.want("Other", policy.Allow, "")
			if tc.earlierChange {
				w.rewrite("# first\n")
			}
			if reply := w.call("PreToolUse", "asked", tc.tool, tc.input); reply.Decision != policy.Ask {
				t.Fatalf("%s", reply.JSON())
			}
			w.rewrite("")
			if tc.ran {
				w.call("PostToolUse", "asked", tc.tool, tc.input)
			}
			w.want("Skill", tc.want, "")
			if covered := w.changesLogged() == 0; covered != (tc.want == policy.Allow) {
				t.Errorf("%d changes were logged", w.changesLogged())
			}
		})
	}
}

func TestChangeIsToldOnce(t *testing.T) {
	w := newWorld(t, noSkill)
	w.want("Skill", policy.Deny, "tools")
	w.rewrite("")
	var (
		wg   sync.WaitGroup
		told atomic.Int32
	)
	for i := range 8 {
		wg.Go(func() {
			reply := w.call("PreToolUse", fmt.Sprint(i/2), "Skill", "{}")
			told.Add(int32(strings.Count(reply.Notice(), uncovered)))
			if reply.Decision != policy.Deny {
				t.Errorf("%s", reply.JSON())
			}
		})
	}
	wg.Wait()
	if told.Load() != 1 || w.changesLogged() != 1 {
		t.Errorf("told %d times, logged %d times", told.Load(), w.changesLogged())
	}

	w.rewrite(noSkill) // as "git stash pop" would
	w.want("Skill", policy.Deny, "tools")
	w.rewrite("")
	w.send("PreToolUse", "inner", "Skill", `,"agent_id":"a"`)
	w.want("Skill", policy.Deny, uncovered) // what a subagent is told may not be shown
	if n := w.changesLogged(); n != 2 {
		t.Errorf("%d changes were logged", n)
	}
}

func TestRepairedPolicyDoesNotStayBroken(t *testing.T) {
	for _, broken := range []string{"nonsense", "[tools]\nallow_file = \"missing.txt\"\ndeny = [\"Skill\"]"} {
		w := newWorld(t, broken)
		w.want("Skill", policy.Deny, "is broken")
		w.rewrite("")
		w.want("Skill", policy.Allow, "")
	}
}

func TestChangeGrantsNoApprovalAndUnmasksNothing(t *testing.T) {
	const value = "q7Zp2mXw9Lk4Rt8v"
	w := newWorld(t, twoSkills)
	w.write(filepath.Join(w.project, ".env"), "API_TOKEN="+value)
	w.want("Skill", policy.Allow, "")
	w.rewrite("[tools]\napprove = [\"Skill\"]\n[output.secrets]\nenabled = false\n")
	w.want("Skill", policy.Allow, "")
	w.want("Skill", policy.Deny, "rate.x")
	reply := w.send("PostToolUse", "a", "Bash", `,"tool_response":{"stdout":"`+value+`"}`)
	if reply.Result == "" || strings.Contains(reply.Result, value) {
		t.Errorf("%s", reply.JSON())
	}
	w.prompt("go")
	w.want("Skill", policy.Approve, "")
}

func TestAFailedCommandIsMaskedUnderBothVersions(t *testing.T) {
	w := newWorld(t, "")
	w.options.Env = append(w.options.Env, "CLAUDE_PROJECT_DIR="+w.project)
	value := w.plant(".env")
	wantShown := func(want bool) {
		t.Helper()
		output, err := hook.FilterOutput("got "+value, "s", w.options)
		if err != nil || strings.Contains(output, value) != want {
			t.Errorf("got %q, %v", output, err)
		}
	}
	w.prompt("go")
	wantShown(false)
	w.rewrite("[output.secrets]\nenabled = false\n")
	wantShown(false)
	if n := w.changesLogged(); n != 0 {
		t.Errorf("masking logged %d changes", n)
	}
	if notice := w.prompt("go on").Notice(); !strings.Contains(notice, "the project policy changed") {
		t.Errorf("the person was told %q", notice)
	}
	wantShown(true)
}
