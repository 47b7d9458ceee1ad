package claude

import (
	"encoding/json"
	"strings"

	"hookpin/internal/store/machine"
)

// LauncherPath is where a project keeps its launcher.
const LauncherPath = machine.ClaudeDirName + "/hooks/hookpin"

// hookTimeout, in seconds, is longer than the hook's longest deadline, so that
// the hook gives up first and says why. A client that ignores onFailure lets
// the call run when a hook times out.
const hookTimeout = 60

// Events returns the events that hookpin registers for.
func Events() []string {
	return []string{
		"PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart", "UserPromptSubmit", "ConfigChange",
		"DirectoryAdded", "PreSkillShellCommand",
	}
}

// A Handler is one command hook.
type Handler struct {
	Type      string   `json:"type"`
	Command   string   `json:"command"`
	Args      []string `json:"args,omitempty"` // without them, a shell runs Command
	Timeout   float64  `json:"timeout"`
	OnFailure string   `json:"onFailure"`
}

// A Group is handlers with no matcher, which therefore see every tool.
type Group struct {
	Hooks []Handler `json:"hooks"`
}

// NewHandler returns the handler that runs hookpin as command and args.
func NewHandler(command string, args ...string) Handler {
	return Handler{Type: "command", Command: command, Args: args, Timeout: hookTimeout, OnFailure: "block"}
}

// ProjectHandler returns the handler that a project commits. The client's own
// shell reads the launcher, so a call costs one shell and needs no run bit,
// and the same line works under Git Bash, where a script cannot be spawned.
//
// The launcher never returns. The rest of the line keeps a session working when
// it checks out a branch from before the launcher.
func ProjectHandler() Handler {
	return NewHandler(`set -- hook; f="$CLAUDE_PROJECT_DIR/` + LauncherPath + `"; [ -f "$f" ] && . "$f"; ` +
		`PATH="$f-local:$PATH" hookpin hook || exit 2`)
}

// Hooks returns the value of "hooks" in a settings file that runs command and args on every event.
func Hooks(command string, args []string) map[string][]Group {
	hooks := map[string][]Group{}
	for _, event := range Events() {
		hooks[event] = []Group{{Hooks: []Handler{NewHandler(command, args...)}}}
	}
	return hooks
}

// JSON returns the handler as compact JSON.
func (h Handler) JSON() string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(h) // strings and a finite number always encode
	return strings.TrimSpace(b.String())
}
