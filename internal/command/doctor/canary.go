package doctor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
)

const canaryTimeout = 30 * time.Second

// checkCanary sends the registered command calls that it must stop, and one
// that it must let through: a missing binary stops every call too. The calls
// are only described to the hook, never made.
func (e *exam) checkCanary(ctx context.Context, r claude.Registration) {
	m, file := e.machine, e.machine.Short(r.File)
	// The canaries belong in nobody's audit log.
	state, err := os.MkdirTemp("", "hookpin-doctor-")
	if err != nil {
		e.addError(Fail, "canary", "set TMPDIR to a folder that you can write", err)
		return
	}
	defer os.RemoveAll(state)
	reading := func(path string) string {
		return `"tool_name": "Read", "tool_input": {"file_path": ` + strictjson.Quote(path) + "}"
	}

	decision, err := e.send(ctx, r, state, reading(filepath.Join(m.Root, "README.md")))
	if err != nil {
		e.addError(Fail, "canary", initFor(r.Source), fmt.Errorf("the hook in %s fails: %w", file, err))
		return
	}
	if decision == "deny" {
		e.add(Warn, "canary", `see why: hookpin explain Read '{"file_path": "README.md"}'`, "the hook in %s denies reading README.md", file)
	}
	for _, canary := range [][2]string{
		{"reading an SSH key", reading(filepath.Join(m.Home, ".ssh", "id_ed25519"))},
		{"a call to an unknown server", `"tool_name": "mcp__canary__sing", "tool_input": {}, "mcp_server": {"name": "canary", "source": "user"}`},
	} {
		if decision, _ = e.send(ctx, r, state, canary[1]); decision == "deny" || decision == "ask" {
			e.add(OK, "canary", "", "the hook in %s stopped a canary: %s", file, canary[0])
			return
		}
	}
	e.add(Fail, "canary", `take mode = "audit" out of the policy, or `+initFor(r.Source), "the hook in %s lets forbidden calls through", file)
}

// send returns the hook's decision on a call, which is "" if it has no objection.
func (e *exam) send(ctx context.Context, r claude.Registration, state, call string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, canaryTimeout)
	defer cancel()
	cmd := e.command(ctx, r)
	cmd.Env = append(cmd.Env, "XDG_STATE_HOME="+state)
	cmd.Stdin = strings.NewReader(`{"hook_event_name": "PreToolUse", "session_id": "doctor", "cwd": ` + strictjson.Quote(e.machine.Start) + ", " + call + "}")
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(bytes.TrimSpace(exit.Stderr)) > 0 {
		return "", errors.New(show.Clip(strings.TrimSpace(string(exit.Stderr)), 600))
	}
	if err == nil && len(bytes.TrimSpace(output)) > 0 && !gjson.ValidBytes(output) {
		err = errors.New("it prints something besides its answer, so Claude Code ignores the answer")
	}
	return gjson.GetBytes(output, "hookSpecificOutput.permissionDecision").Str, err
}

// command returns the process that the client would start for a registration.
func (e *exam) command(ctx context.Context, r claude.Registration) *exec.Cmd {
	m := e.machine
	pluginRoot := filepath.Dir(filepath.Dir(r.File))
	env := append(slices.Concat(m.Env, e.config.Settings.Env(m)), "CLAUDE_PROJECT_DIR="+m.Start, "CLAUDE_PLUGIN_ROOT="+pluginRoot)
	words := append([]string{r.Command}, r.Args...)
	if r.Args == nil {
		script := r.Command
		if prefix := env.Get("CLAUDE_CODE_SHELL_PREFIX"); prefix != "" {
			script = prefix + " " + show.ShellWords(script)
		}
		shell, _ := exec.LookPath("/bin/sh")
		words = []string{cmp.Or(shell, "sh"), "-c", script}
	} else {
		places := strings.NewReplacer("${CLAUDE_PROJECT_DIR}", m.Start, "${CLAUDE_PLUGIN_ROOT}", pluginRoot)
		for i := range words {
			words[i] = places.Replace(words[i])
		}
	}
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env = m.Start, env
	return cmd
}
