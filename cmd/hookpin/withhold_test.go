package main

import (
	"io"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"hookpin/hook"
	"hookpin/internal/store/files"
)

const resultStart = `{"hook_event_name":"PostToolUse","session_id":"s","tool_name":"Bash","tool_input":{},` +
	`"tool_use_id":"t","tool_response":{"stdout":"`

func TestResultPastTheLimitIsWithheld(t *testing.T) {
	out, err := hookProcess(t, t.TempDir(), resultStart+strings.Repeat("a", hook.MaxInput)+`"}}`).Output()
	if text := gjson.GetBytes(out, "hookSpecificOutput.updatedToolOutput.stdout").Str; err != nil || text == "" {
		t.Errorf("%v: %s", err, out)
	}
}

// Each hook waits for ever, for the session's lock or for the rest of its input.
func TestWatchdogAnswersTheEventThatItInterrupts(t *testing.T) {
	t.Parallel()
	const decision, replacement = "hookSpecificOutput.permissionDecision", "hookSpecificOutput.updatedToolOutput.stdout"
	tests := []struct {
		input, path, want string
		status            int
	}{
		{skillCall(1, "{}"), decision, "deny", 2},
		{strings.Replace(skillCall(1, "{}"), "PreToolUse", "PreSkillShellCommand", 1), decision, "deny", 2},
		{resultStart + `text"}}`, replacement, "withheld", 0},
		{resultStart, replacement, "withheld", 0},
		{`{"hook_event_name":"UserPromptSubmit",`, "decision", "block", 2},
	}
	home := t.TempDir()
	unlock, err := files.Lock(filepath.Join(home, ".local", "state", "hookpin", "sessions", "s", "calls.lock"))
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()

	var group sync.WaitGroup
	for _, tt := range tests {
		cmd := hookProcess(t, home, tt.input)
		if !gjson.Valid(tt.input) {
			cmd.Stdin = nil
			stdin, _ := cmd.StdinPipe()
			_, _ = io.WriteString(stdin, tt.input)
		}
		group.Go(func() {
			out, _ := cmd.Output()
			event := gjson.GetBytes(out, "hookSpecificOutput.hookEventName")
			isOwnEvent := !event.Exists() || event.Str == gjson.Get(tt.input, "hook_event_name").Str
			answers := strings.Contains(gjson.GetBytes(out, tt.path).Str, tt.want) && isOwnEvent
			if !answers || cmd.ProcessState.ExitCode() != tt.status || !strings.Contains(string(out), "out of time") {
				t.Errorf("%s: %v: %s", tt.input, cmd.ProcessState, out)
			}
		})
	}
	group.Wait()
	if logged := countLogged(t, home); logged["deny"] != len(tests) {
		t.Errorf("logged %v", logged)
	}
}
