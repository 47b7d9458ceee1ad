// Package released tests that this hookpin opens what an earlier one wrote, with nothing lost and no drift.
//
// The binary of commit ec41769 wrote testdata/ec41769/home, as the user /home/pat, and printed the files in
// testdata/ec41769/printed. Never regenerate or edit them: people have such files, so a failure here means
// that an upgrade would break them. A new format gets a new folder beside this one.
package released

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"hookpin/internal/mcp/mcptest"
)

// What the files were written with.
const (
	writtenHome   = "/home/pat"
	writtenOrigin = "http://127.0.0.1:34213" // of the server that was logged in to
	writtenSecret = "q8Zr2kLm90xWv4Tb"
)

// TestScripts runs each transcript in testdata in $WORK/home/shop, in a copy of the released files.
func TestScripts(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the files were written on Linux")
	}
	bin := buildPrograms(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin)
			return restore(env)
		},
	})
}

// buildPrograms returns a folder with all that a transcript may run: hookpin, the test server and sh.
func buildPrograms(t *testing.T) string {
	t.Helper()
	bin := t.TempDir()
	// This keeps hookpin from reading the organisation's files of the machine that runs the test.
	system := "-X 'main.system=" + t.TempDir() + "'"
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags", system, "-o", bin,
		"hookpin/cmd/hookpin", "hookpin/internal/mcp/mcptest/mcptest")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if err := os.Symlink("/bin/sh", filepath.Join(bin, "sh")); err != nil {
		t.Fatal(err)
	}
	return bin
}

// restore copies the released files to $WORK. The home folder, the secret and the
// port all differ from those they were written with, as on a teammate's machine.
func restore(env *testscript.Env) error {
	const secret = "h3Yd7pNc51uEj6Ka"
	home := filepath.Join(env.WorkDir, "home")
	project := filepath.Join(home, "shop")
	state := filepath.Join(home, ".local", "state", "hookpin")
	tracker := httptest.NewServer(trackerHandler())
	env.Defer(tracker.Close)

	env.Cd = project
	env.Setenv("HOME", home)
	env.Setenv("TZ", "UTC")
	env.Setenv("STATE", state)
	env.Setenv("SERVERS", filepath.Join(home, "servers"))
	env.Setenv("NOTES_TOKEN", secret)
	env.Setenv("TRACKER", tracker.URL)

	if err := os.CopyFS(env.WorkDir, os.DirFS("testdata/ec41769")); err != nil {
		return err
	}
	return errors.Join(
		os.Mkdir(filepath.Join(project, ".git"), 0o755),
		replaceIn(filepath.Join(home, "servers", "notes.json"), writtenHome, home, writtenSecret, secret),
		reword(filepath.Join(env.WorkDir, "printed")),
		moveHistory(state, project),
		moveLogin(state, tracker.URL),
	)
}

// reword puts today's words for a person's yes and no into what the release printed. Nothing else may differ.
func reword(printed string) error {
	return errors.Join(
		replaceIn(filepath.Join(printed, "report.txt"), "Approved tools", "Pinned tools"),
		replaceIn(filepath.Join(printed, "log.txt"), "approve  pin", "accept   pin", "deny     pin", "refuse   pin"),
		replaceIn(filepath.Join(printed, "history-clock.txt"), "approved", "accepted"),
		replaceIn(filepath.Join(printed, "history-mail.txt"), "approved", "accepted"),
		replaceIn(filepath.Join(printed, "history-notes.txt"), "approved", "accepted"),
	)
}

// replaceIn rewrites a file, given pairs of old and new text.
func replaceIn(path string, pairs ...string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(strings.NewReplacer(pairs...).Replace(string(data))), 0o600)
}

// moveHistory renames the project's history, whose folder is named by a hash of the project's path.
func moveHistory(state, project string) error {
	folder := func(path string) string {
		return filepath.Join(state, "history", "project", fmt.Sprintf("shop-%.6x", sha256.Sum256([]byte(path))))
	}
	return os.Rename(folder(writtenHome+"/shop"), folder(project))
}

// moveLogin points the login at the test's own server. Its file is named by a hash of the server's URL.
func moveLogin(state, origin string) error {
	file := func(origin string) string {
		return filepath.Join(state, "logins", fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(origin+"/mcp"))))
	}
	if err := os.Rename(file(writtenOrigin), file(origin)); err != nil {
		return err
	}
	return replaceIn(file(origin), writtenOrigin, origin)
}

// trackerHandler is a server that has revoked the login's access token, so that
// hookpin needs the rest of the login to get a new one.
func trackerHandler() http.Handler {
	const renewed = "access-2"
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcptest.Handler(func() mcptest.Spec {
		return mcptest.Spec{Token: renewed, Tools: []json.RawMessage{mcptest.Tool("find", "Finds tickets.")}}
	}))
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		want := map[string]string{
			"refresh_token": "refresh-1",
			"client_id":     "client",
			"resource":      "http://" + r.Host + "/mcp",
		}
		for name, value := range want {
			if r.FormValue(name) != value {
				http.Error(w, "wrong "+name, http.StatusBadRequest)
				return
			}
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer"}`, renewed)
	})
	return mux
}
