package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/files"
)

// fakeClient stands in for "claude". It is first on every test's PATH, so that none finds the machine's own;
// test/e2e has the real one. Files in the home folder steer it, since hookpin passes few variables on.
func fakeClient() {
	home := os.Getenv("HOME")
	switch os.Args[1] {
	case "--version":
		version, err := os.ReadFile(filepath.Join(home, "client-version"))
		if err != nil {
			version = []byte("2.1.358")
		}
		fmt.Println(strings.TrimSpace(string(version)), "(Claude Code)")
	case "doctor":
		fakeDoctor(files.Exists(filepath.Join(home, "client-hides-channel")))
	case "--init-only":
		if files.Exists(filepath.Join(home, "client-runs-no-hooks")) {
			return
		}
		hook := exec.Command("hookpin", "hook")
		hook.Stdin = strings.NewReader(
			`{"hook_event_name": "SessionStart", "source": "startup", "session_id": "` + os.Args[3] + `"}`)
		_ = hook.Run() // the real client ignores how it ends, too
	}
}

// fakeDoctor knows one fault that costs the whole file, and one that costs an entry.
func fakeDoctor(hidesChannel bool) {
	path, _ := filepath.Abs(".claude/settings.json")
	data, _ := os.ReadFile(path)
	settings := gjson.ParseBytes(data)
	channel := strings.Replace(settings.Get("autoUpdatesChannel").Str, "rc", "slow", 1)
	var complaints string
	if settings.Get("hooks.PostToolUse.0.hooks.0.timeout").Type == gjson.String {
		complaints += "- " + path + " › hooks.PostToolUse.0.hooks.0: Invalid command hook; entry ignored.\n"
	}
	if settings.Get("fallbackModel").Type == gjson.String || !gjson.ValidBytes(data) {
		complaints += "- " + path + " › fallbackModel: Expected array, but received string\n"
		channel = "latest"
	}
	if hidesChannel {
		channel = "stable"
	}
	fmt.Printf("Claude Code doctor\n\nAuto-update channel: %s\n\n%s", channel, complaints)
}
