package hook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hookpin/internal/parse/strictjson"
	"hookpin/policy"
)

// newNarrowWorld is a world in which the temp folder, where the test's home is, is not open to every write.
func newNarrowWorld(t *testing.T) *world {
	t.Helper()
	return newWorld(t, `[path.narrow]
access = "write"
allow = ["."]
unlisted = "ask-once"
added_folders = true`)
}

func (w *world) wantWrite(id, path string, want policy.Effect) {
	w.Helper()
	if reply := w.call("PreToolUse", id, "Write", writeTo(path)); reply.Decision != want {
		w.Errorf("%s: got %s, want %s\n%s", path, reply.Decision, want, reply.Reason)
	}
}

func TestOnlyACallThatRanGivesConsent(t *testing.T) {
	for _, event := range []string{"PostToolUse", "PostToolUseFailure"} {
		w := newNarrowWorld(t)
		file := filepath.Join(w.home(), "lib", "a.go")
		w.write(file, "")
		reply := w.call("PreToolUse", "refused", "Write", writeTo(file))
		if !strings.Contains(reply.Notice(), "A yes holds for the rest of this session") {
			t.Errorf("%s", reply.JSON())
		}
		w.wantWrite("", file, policy.Ask)
		w.call(event, "", "Write", writeTo(file))
		w.call(event, "another", "Write", writeTo(file))
		w.wantWrite("ran", file, policy.Ask)
		w.call(event, "ran", "Write", writeTo(file))
		w.wantWrite("beside", filepath.Join(w.home(), "lib", "b.go"), policy.Allow)
		w.wantWrite("elsewhere", filepath.Join(w.home(), "other", "b.go"), policy.Ask)
	}
}

func TestOnlyThePersonHearsOfAllow(t *testing.T) {
	w := newNarrowWorld(t)
	reply := w.call("PreToolUse", "a", "Write", writeTo(filepath.Join(w.home(), "lib", "a.go")))
	if !strings.Contains(reply.Notice(), "hookpin allow") || strings.Contains(reply.Reason, "hookpin allow") {
		t.Errorf("%s", reply.JSON())
	}
}

func TestAddedFolderLastsAsLongAsTheClient(t *testing.T) {
	w := newNarrowWorld(t)
	w.options.Env = append(w.options.Env, "CLAUDE_PID=0")
	folder := filepath.Join(w.home(), "lib")
	file := filepath.Join(folder, "a.go")
	w.write(file, "")
	w.wantWrite("a", file, policy.Ask)
	for _, dir := range []string{folder, w.home()} {
		if reply := w.send("DirectoryAdded", "", "", `,"directory":`+strictjson.Quote(dir)); reply.JSON() != nil {
			t.Errorf("%s", reply.JSON())
		}
	}
	_ = os.RemoveAll(filepath.Join(w.state, "sessions", "s")) // /clear starts another session
	w.send("SessionStart", "", "", `,"source":"clear"`)
	w.wantWrite("b", file, policy.Allow)
	w.wantWrite("c", filepath.Join(w.home(), "other", "a.go"), policy.Ask)
	w.send("SessionStart", "", "", `,"source":"startup"`)
	w.wantWrite("d", file, policy.Ask)
}
