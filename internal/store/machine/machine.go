// Package machine finds what differs from one machine to the next: the project and its git work trees, hookpin's
// folders, Claude Code's folders, and the client's process. The package that reads or writes a file in one of
// these folders names that file.
package machine

import (
	"cmp"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

// ClaudeDirName is the name of Claude Code's folder, in a project and in the home folder.
const ClaudeDirName = ".claude"

// Names of hookpin's files, in a project's .claude folder and in the user's configuration folder alike.
const (
	PolicyName = "hookpin.toml"
	PinsName   = "mcp-pins"
)

// LocalPolicyName is the name of the person's own additions to a project's policy, in its .claude folder.
const LocalPolicyName = "hookpin.local.toml"

// A Machine is this machine as seen from one project. Every path is absolute.
type Machine struct {
	Env  Env
	Home string

	Start   string // where Claude Code, or the command, was started
	Root    string // the project root
	GitRoot string // the enclosing repository's work tree, if there is one

	ProjectDir string // holds the project's policy and pins
	ConfigDir  string // holds the user's policy and pins
	OrgDir     string // holds the organisation's policy
	StateDir   string // holds the audit log, session state, pin history and logins

	ClaudeDir  string // Claude Code's folder for this user
	ClaudeJSON string // Claude Code's file of user and local MCP servers
	ManagedDir string // Claude Code's folder of managed settings

	// UserLayer makes the default user policy stand in for a missing one.
	UserLayer bool
	// RunDir is set under "hookpin run": the folder of that run's frozen files.
	RunDir string
	// Copilot is set if the client is GitHub Copilot CLI, and not Claude Code.
	Copilot bool

	noPolicy bool // no project policy marks Root
}

// Find locates everything from the environment and the working directory cwd.
// The machine-wide folders are taken to lie under system, which is empty
// everywhere but in tests.
func Find(env Env, cwd, system string) (*Machine, error) {
	home := env.folder(homeVariable())
	if home == "" {
		err := errors.New("the home folder is not known")
		return nil, show.Hint(err, "set HOME (USERPROFILE on Windows) to an absolute path")
	}
	start := cmp.Or(env.folder("CLAUDE_PROJECT_DIR"), filepath.Clean(cwd))
	if !filepath.IsAbs(start) {
		err := errors.New("the project folder is not known")
		return nil, show.Hint(err, "set CLAUDE_PROJECT_DIR to an absolute path")
	}
	policyRoot, gitRoot := findRoots(start)
	orgDir, managedDir := machineWideFolders(system)
	configHome := cmp.Or(env.folder("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	stateHome := cmp.Or(env.folder("XDG_STATE_HOME"), filepath.Join(home, ".local", "state"))
	claudeConfig := env.folder("CLAUDE_CONFIG_DIR")
	m := &Machine{
		Env:        env,
		Home:       home,
		Start:      start,
		GitRoot:    gitRoot,
		ConfigDir:  filepath.Join(configHome, "hookpin"),
		OrgDir:     orgDir,
		StateDir:   filepath.Join(stateHome, "hookpin"),
		ClaudeDir:  cmp.Or(claudeConfig, filepath.Join(home, ClaudeDirName)),
		ClaudeJSON: filepath.Join(cmp.Or(claudeConfig, home), ".claude.json"),
		ManagedDir: managedDir,
	}
	if policyRoot == "" {
		return m.WithoutPolicy(), nil
	}
	return m.WithRoot(policyRoot), nil
}

func homeVariable() string {
	if runtime.GOOS == "windows" {
		return "USERPROFILE"
	}
	return "HOME"
}

// machineWideFolders returns the folders that an administrator fills. They are not
// taken from a variable such as ProgramFiles, because a project's settings can set variables.
func machineWideFolders(system string) (orgDir, managedDir string) {
	switch {
	case system != "":
		return filepath.Join(system, "hookpin"), filepath.Join(system, "claude-code")
	case runtime.GOOS == "darwin":
		return "/Library/Application Support/hookpin", "/Library/Application Support/ClaudeCode"
	case runtime.GOOS == "windows":
		return `C:\Program Files\hookpin`, `C:\Program Files\ClaudeCode`
	}
	return "/etc/hookpin", "/etc/claude-code"
}

// Short returns path as people write it: from the project root, or from "~".
func (m *Machine) Short(path string) string {
	if rest, ok := below(m.Root, path); ok {
		return rest
	}
	if rest, ok := below(m.Home, path); ok {
		return "~/" + rest
	}
	return path
}

// Long undoes Short.
func (m *Machine) Long(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(m.Home, rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(m.Root, path)
}

// below returns what follows dir in path, with slashes. Unlike files.Inside it leaves
// the spelling alone, so that a message shows "a/../b" as it was given.
func below(dir, path string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, dir+string(filepath.Separator))
	return filepath.ToSlash(rest), ok
}

// ClientName returns what a message calls the client.
func (m *Machine) ClientName() string {
	if m.Copilot {
		return "Copilot"
	}
	return "Claude Code"
}

// InCopilot returns a copy of m whose client is GitHub Copilot CLI, which works in the folder cwd.
func (m *Machine) InCopilot(cwd string) *Machine {
	moved := *m
	moved.Copilot = true
	moved.Env = append(slices.Clip(m.Env), "CLAUDE_PID=")   // it would name a Claude Code that started Copilot
	moved.Env = append(moved.Env, "CLAUDE_CODE_SHELL=bash") // Copilot runs bash, whatever SHELL says
	if _, isBelow := files.Inside(m.Start, cwd); isBelow {
		moved.Start = filepath.Clean(cwd) // Copilot names the repository's root, but starts its servers here
	}
	return &moved
}
