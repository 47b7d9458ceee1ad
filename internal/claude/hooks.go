package claude

import (
	"encoding/json"
	"fmt"
	"path/filepath"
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

	// Copilot CLI runs one of these in place of Command. Claude Code ignores them.
	Bash       string `json:"bash,omitempty"`
	PowerShell string `json:"powershell,omitempty"`
}

// A Group is handlers with no matcher, which therefore see every tool.
type Group struct {
	Hooks []Handler `json:"hooks"`
}

// NewHandler returns the handler that runs hookpin as command and args.
func NewHandler(command string, args ...string) Handler {
	return Handler{Type: "command", Command: command, Args: args, Timeout: hookTimeout, OnFailure: "block"}
}

// ProjectHandler returns the handler that a project registers. The client's own
// shell reads the launcher, so a call costs one shell and needs no run bit.
func ProjectHandler() Handler { return NewHandler(forEitherShell(projectSh, projectPowerShell)) }

// SubfolderHandler returns the copy of ProjectHandler for SubfolderSettings. Claude Code takes the two for one.
// Copilot CLI would run both and ask every question twice, and it needs no copy in a subfolder.
func SubfolderHandler() Handler {
	h := ProjectHandler()
	h.Bash = "exit 0"
	h.PowerShell = "exit 0"
	return h
}

// projectSh reads the first launcher that it finds, which never returns.
const projectSh = `set -- hook; d=$CLAUDE_PROJECT_DIR; f=$d/` + LauncherPath + `; [ -f "$f" ] && . "$f"; ` +
	// From a subfolder, go up to the repository's top and no further.
	`until [ -e "$d/.git" ] || [ "$d" = "${d%/*}" ]; do d=${d%/*}; done; ` +
	// In a linked work tree, the settings came from the main checkout. Its path may be relative to the tree.
	`[ -f "$d/.git" ] && read -r _ g <"$d/.git" && ` +
	`case $g in .*/.git/worktrees/*) d=$d/$g;; */.git/worktrees/*) d=$g;; esac; ` +
	// Anyone can make a repository of a shared folder such as /tmp, so the launcher must be this user's.
	`f=${d%/.git/worktrees/*}/` + LauncherPath + `; [ -O "$f" ] && . "$f"; ` +
	// The local settings outlast the checkout of a branch from before hookpin. That has no pins either,
	// so it is guarded as any project is by a user's own hook, which holds no prompt for that.
	`PATH=$PATH:~/.local/bin:~/go/bin:/opt/homebrew/bin:/usr/local/bin; [ -O "$f-local" ] && PATH=$PATH:$f-local; ` +
	`command -v hookpin >/dev/null && exec hookpin hook --user; ` +
	`echo 'hookpin is not installed, but .claude/settings*.json registers it' >&2; exit 2`

// projectPowerShell looks no further than the start folder, since on Windows the client loads no settings from above.
const projectPowerShell = `try { & ($env:CLAUDE_PROJECT_DIR + '/` + LauncherPath + `.ps1') hook } ` +
	`catch { hookpin hook --user }; ` + blockOnFailure

// blockOnFailure ends a PowerShell script. Whatever goes wrong before hookpin has run leaves the variable unset.
const blockOnFailure = `if ($LASTEXITCODE -ne 0) { exit 2 }`

// forEitherShell returns one line that runs the first script in sh and the second in PowerShell, which is the
// client's shell on Windows without Git Bash. The two read the quotes of the harmless "set" differently: PowerShell
// sees a comment from "<#" to "#>", and sh sees one from "#>" on.
func forEitherShell(sh, powerShell string) string {
	return `set \'' <#'; ` + sh + ` #>; ` + powerShell
}

// UserHandler returns the handler that runs the binary at an absolute path in all of a user's projects.
// Calls go to it with no shell between. The two events that the person meets first have one, to say if it is gone.
func UserHandler(binary, event string) Handler {
	if event != "SessionStart" && event != "UserPromptSubmit" {
		return NewHandler(binary, "hook", "--user")
	}
	const problem = "hookpin is no longer where your settings look for it. Install it, and run: hookpin init --user"
	const reply = `{"decision":"block","reason":"` + problem + `"}`
	path := filepath.ToSlash(binary)
	sh := fmt.Sprintf(`[ -x '%[1]s' ] && exec '%[1]s' hook --user; echo '%[2]s'; echo '%[3]s' >&2; exit 2`,
		strings.ReplaceAll(path, "'", `'\''`), reply, problem)
	powerShell := fmt.Sprintf(`try { & '%s' hook --user } catch { '%s'; [Console]::Error.WriteLine('%s') }; %s`,
		strings.ReplaceAll(path, "'", "''"), reply, problem, blockOnFailure)
	return NewHandler(forEitherShell(sh, powerShell))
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
