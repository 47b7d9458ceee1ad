package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

const (
	canaryTimeout = 15 * time.Second // longer than the hook's own deadline
	maxStderr     = 600              // how much of a failing hook's message is shown
)

// A canary is a call that is described to the hook to see what it answers. The call is never made.
type canary struct {
	about string // what it would do, for the report
	call  string // the members of the hook's input that describe it, as JSON
}

func readCanary(about, path string) canary {
	return canary{about, `"tool_name": "Read", "tool_input": {"file_path": ` + strictjson.Quote(path) + "}"}
}

// forbiddenCanaries returns calls that the built-in rules and defaults stop.
// A policy may allow one of them, so the hook passes if it stops either.
func forbiddenCanaries(m *machine.Machine) []canary {
	return []canary{
		readCanary("reading an SSH key", filepath.Join(m.Home, ".ssh", "id_ed25519")),
		{
			"a call to an unknown server",
			`"tool_name": "mcp__canary__sing", "tool_input": {}, "mcp_server": {"name": "canary", "source": "user"}`,
		},
	}
}

// checkCanaries sends the registered command one call that it should let through, and then calls that
// it must stop. The first is needed because a hook whose binary is missing stops every call too.
func (e *exam) checkCanaries(ctx context.Context, r claude.Registration) {
	theHook := "the hook in " + e.machine.Short(r.File)

	harmless := readCanary("reading README.md", filepath.Join(e.machine.Root, "README.md"))
	decision, err := e.send(ctx, r, harmless)
	if err != nil {
		e.addError(Fail, "canary", fmt.Errorf("%s fails: %w", theHook, err), howToRegister(r.Source))
		return
	}
	if decision == "deny" {
		e.warn("canary",
			theHook+" denies "+harmless.about,
			`see why: hookpin explain Read '{"file_path": "README.md"}'`)
	}

	for _, forbidden := range forbiddenCanaries(e.machine) {
		decision, _ := e.send(ctx, r, forbidden) // Only an answer shows that the hook stopped it.
		if decision == "deny" || decision == "ask" {
			e.ok("canary", theHook+" stopped a canary: "+forbidden.about)
			return
		}
	}
	fix := `take mode = "audit" out of the policy, or ` + howToRegister(r.Source)
	if e.hookEnv().Get(prefixVariable) != "" {
		fix = "see that " + prefixVariable + " runs its command and passes on the output, or " + fix
	}
	e.fail("canary", theHook+" lets forbidden calls through", fix)
}

// hookEnv returns the environment that the client gives every hook.
func (e *exam) hookEnv() machine.Env {
	return slices.Concat(e.machine.Env, e.config.Settings.Env(e.machine))
}

// send returns the hook's decision on a canary, which is "" if it has no objection.
func (e *exam) send(ctx context.Context, r claude.Registration, c canary) (string, error) {
	e.begin("the hook's command in "+r.File, canaryTimeout)
	ctx, cancel := context.WithTimeout(ctx, canaryTimeout)
	defer cancel()
	input := fmt.Sprintf(`{"hook_event_name": %q, "session_id": %q, "cwd": %s, %s}`,
		r.Event, e.probe.SessionID, strictjson.Quote(e.machine.Start), c.call)
	cmd := e.hookCommand(ctx, r)
	cmd.Env = append(cmd.Env, "XDG_STATE_HOME="+e.probe.StateHome)
	cmd.Stdin = strings.NewReader(input)
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()

	if ctx.Err() != nil {
		return "", fmt.Errorf("its command gave no answer in %v", canaryTimeout)
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil // it has ended well, and only something that it started still has its output open
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if message := strings.TrimSpace(string(exit.Stderr)); message != "" {
			cause, hint, hasHint := strings.Cut(show.Clip(message, maxStderr), "\nhint: ")
			if hasHint {
				return "", show.Hint(errors.New(cause), hint)
			}
			return "", errors.New(cause)
		}
	}
	isSilentOrJSON := len(bytes.TrimSpace(output)) == 0 || gjson.ValidBytes(output)
	if err == nil && !isSilentOrJSON {
		err = errors.New("it prints something besides its answer, so Claude Code ignores the answer")
	}
	return gjson.GetBytes(output, "hookSpecificOutput.permissionDecision").Str, err
}

// hookCommand returns the process that the client would start for a registration.
func (e *exam) hookCommand(ctx context.Context, r claude.Registration) *exec.Cmd {
	m := e.machine
	pluginRoot := filepath.Dir(filepath.Dir(r.File)) // A plugin's file is ROOT/hooks/hooks.json.
	env := append(e.hookEnv(), "CLAUDE_PROJECT_DIR="+m.Start, "CLAUDE_PLUGIN_ROOT="+pluginRoot)

	var words []string
	if r.Args == nil {
		words = throughShell(r.Command, env)
	} else {
		// There is no shell, so the client fills in these two variables itself.
		variables := strings.NewReplacer("${CLAUDE_PROJECT_DIR}", m.Start, "${CLAUDE_PLUGIN_ROOT}", pluginRoot)
		for _, word := range append([]string{r.Command}, r.Args...) {
			words = append(words, variables.Replace(word))
		}
	}
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir = m.Start
	cmd.Env = env
	return cmd
}
