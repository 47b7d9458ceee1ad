package hook_test

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"hookpin/hook"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/store/audit"
	"hookpin/internal/store/machine"
	"hookpin/internal/store/sessions"
	"hookpin/policy"
)

// plant writes a made-up secret into a file, named from the project, and returns it.
func (w *world) plant(name string) string {
	value := "q7Zp2mXw9L" + rand.Text()
	w.write(filepath.Join(w.project, name), "API_TOKEN="+value+"\n")
	return value
}

// sendCall sends an event about a call with these arguments.
func (w *world) sendCall(event, tool, input, rest string) hook.Reply {
	w.calls++
	const form = `{"hook_event_name":%q,"session_id":"s","cwd":%s,"tool_use_id":"t%d","tool_name":%q,"tool_input":%s%s}`
	data := fmt.Sprintf(form, event, strictjson.Quote(w.project), w.calls, tool, input, rest)
	reply, _ := hook.Handle([]byte(data), w.options)
	return reply
}

func (w *world) prints(command, output string) hook.Reply {
	input := `{"command":` + strictjson.Quote(command) + "}"
	return w.sendCall("PostToolUse", "Bash", input, `,"tool_response":{"stdout":`+strictjson.Quote(output)+"}")
}

func (w *world) masks(value string) bool { return w.prints("make", "got "+value).Result != "" }

func (w *world) start() { w.send("SessionStart", "", "", `,"source":"startup"`) }

func TestSecretsOfTheWholeProjectAreMaskedAndNeverStored(t *testing.T) {
	w := newWorld(t, "")
	w.write(filepath.Join(w.project, "env", "pyvenv.cfg"), "")
	w.write(filepath.Join(w.project, "other", ".git"), "gitdir: "+w.project+"/.git/worktrees/other")
	w.write(filepath.Join(w.project, "module", ".git"), "gitdir: ../.git/modules/module")
	live := map[string]bool{
		"apps/api/.env": true, "a/b/c/d/e/.env.local": true, "web/.envrc": true, "module/.env": true,
		"node_modules/x/.env": false, "pkg/testdata/.env": false, "apps/.env.example": false, "env/.env": false,
		"other/.env": false,
	}
	values := map[string]string{}
	for name := range live {
		values[name] = w.plant(name)
	}
	for name, want := range live { // with no SessionStart
		if got := w.masks(values[name]); got != want {
			t.Errorf("%s: masked is %t", name, got)
		}
	}
	fetch := w.sendCall("PreToolUse", "WebFetch", `{"url":"https://example.com/?k=`+values["apps/api/.env"]+`"}`, "")
	if fetch.Decision != policy.Deny {
		t.Errorf("sending a nested secret: %s", fetch.JSON())
	}
	_ = filepath.WalkDir(w.state, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), values["apps/api/.env"]) {
			t.Errorf("%s holds a secret", path)
		}
		return nil
	})
}

func TestWorkTreeKnowsTheSecretsOfTheMainCheckout(t *testing.T) {
	w := newWorld(t, "")
	main := filepath.Join(filepath.Dir(w.project), "main")
	w.write(filepath.Join(w.project, ".git"), "gitdir: "+main+"/.git/worktrees/project")
	w.write(filepath.Join(main, ".git", "worktrees", "project", "commondir"), "../..")
	password := "k9Xv2mQ7p" + rand.Text()
	w.write(filepath.Join(main, ".git", "config"), "\turl = https://me:"+password+"@example.com/a.git\n")
	for _, value := range []string{w.plant("../main/.env"), w.plant("../main/api/.env"), password} {
		if !w.masks(value) {
			t.Errorf("%s is shown", value)
		}
	}
}

func TestLaterFilesCountWithoutAnotherSearch(t *testing.T) {
	w := newWorld(t, "")
	w.start()
	atRoot, named, unseen := w.plant(".env"), w.plant("web/.env.local"), w.plant("api/.env")
	w.prints("cd web && vercel env pull > .env.local", "")
	if !w.masks(atRoot) || !w.masks(named) || w.masks(unseen) {
		t.Errorf("masked: %t, %t, %t", w.masks(atRoot), w.masks(named), w.masks(unseen))
	}
	w.start()
	if !w.masks(unseen) {
		t.Error("a resumed session did not search again")
	}
}

func TestUnreadFilesAndBoundsAreToldOnce(t *testing.T) {
	for want, prepare := range map[string]func(*world){
		"api/.env:2 cannot be read": func(w *world) {
			w.write(filepath.Join(w.project, "api", ".env"), "A=1\nT\x00O\x00K\x00E\x00N\x00=\x00")
		},
		"the limit is 16 MiB": func(w *world) {
			w.write(filepath.Join(w.project, ".env"), strings.Repeat("#", 16<<20+1))
		},
		"leaves out big/.env": func(w *world) {
			w.write(filepath.Join(w.project, "big", ".env"), strings.Repeat("#", 1<<20+1))
		},
		"leaves out p200/.env": func(w *world) {
			for i := range 201 {
				w.plant(fmt.Sprintf("p%03d/.env", i))
			}
		},
	} {
		w := newWorld(t, "")
		prepare(w)
		inSubagent := w.sendCall("PostToolUse", "Bash", "{}", `,"agent_id":"a","tool_response":{}`).Notice()
		first, second := w.prints("ls", "").Notice(), w.prints("ls", "").Notice()
		if inSubagent != "" || !strings.Contains(first, want) || second != "" {
			t.Errorf("want %q once, got %q, %q and %q", want, inSubagent, first, second)
		}
	}
}

func TestUncheckedResultIsWithheldInItsToolsShape(t *testing.T) {
	const tooDeep = 300
	deep := `,"x":` + strings.Repeat("[", tooDeep) + strings.Repeat("]", tooDeep)
	for tool, textAt := range map[string]string{
		"Bash": "stdout", "Read": "file.content", "Grep": "content", "mcp__a__b": "@this", "Future": "text",
	} {
		w := newWorld(t, "")
		const response = `,"tool_response":{"status":"completed","text":"A secret"}`
		out := w.sendCall("PostToolUse", tool, "{}", response+deep).JSON()
		specific := gjson.GetBytes(out, "hookSpecificOutput")
		isWithheld := strings.Contains(specific.Get("updatedToolOutput."+textAt).Str, "withheld")
		stops := gjson.GetBytes(out, "continue").Raw == "false"
		if !isWithheld || specific.Get("hookEventName").Str != "PostToolUse" || stops != (tool == "Future") {
			t.Errorf("%s: %s", tool, out)
		}
		if e := w.logged()[0]; e.Event != audit.EventResult || e.Tool != tool || !strings.Contains(e.Note, "withheld") {
			t.Errorf("%s: logged %+v", tool, e)
		}
	}
}

func TestSkillCommandIsJudgedAndCountedAsACall(t *testing.T) {
	w := newWorld(t, "[rate.x]\ntools = [\"Bash\"]\nmax = \"2/session\"\n[command.x]\nask = [\"make\"]\n")
	w.plant(".env")
	for _, step := range []struct{ command, want string }{
		{"cat .env", "deny"}, {"ls", ""}, {"make", "ask"}, {"ls", "deny"}, // the question counted, with no PostToolUse
	} {
		out := w.sendCall("PreSkillShellCommand", "Bash", `{"command":"`+step.command+`"}`, "").JSON()
		specific := gjson.GetBytes(out, "hookSpecificOutput")
		isOwnEvent := step.want == "" || specific.Get("hookEventName").Str == "PreSkillShellCommand"
		if specific.Get("permissionDecision").Str != step.want || !isOwnEvent {
			t.Errorf("%s: %s", step.command, out)
		}
	}
	logged := w.logged()
	if len(logged) != 4 || slices.ContainsFunc(logged, func(e audit.Entry) bool { return e.Event != audit.EventCall }) {
		t.Errorf("logged %+v", logged)
	}
}

func TestToolWithAServerIsThatServers(t *testing.T) {
	w := newWorld(t, "")
	reply := w.sendCall("PreToolUse", "Read", "{}", `,"mcp_server":{"name":"in.proc","source":"dynamic"}`)
	if reply.Decision.Passes() || w.logged()[0].Tool != "mcp__in_proc__Read" {
		t.Errorf("%s, logged %+v", reply.JSON(), w.logged())
	}
}

func TestAskingToAllowKeepsTheObjectionBefore(t *testing.T) {
	w := newWorld(t, "[tools]\ndeny = [\"Skill\"]\n")
	w.want("Skill", policy.Deny, "tools")
	reply := w.sendCall("PreToolUse", "Bash", `{"command":"hookpin allow --yes"}`, "")
	if reply.Decision != policy.Ask {
		t.Fatalf("got %s", reply.JSON())
	}
	last, err := sessions.LoadLast(&machine.Machine{StateDir: w.state, Root: w.project})
	if err != nil || last.Tool != "Skill" {
		t.Errorf("got %+v, %v", last, err)
	}
}
