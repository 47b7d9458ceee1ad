// Package machine says where things are on this machine: the project, hookpin's
// own folders and Claude Code's. No other package spells out such a place.
package machine

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

// Names of hookpin's files, in a project's .claude folder and in the user's configuration folder alike.
const (
	PolicyName = "hookpin.toml"
	PinsName   = "mcp-pins"
)

// A Host is the machine as seen from one project. Every path is absolute.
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
}

// Find locates everything from the environment and the working directory cwd.
// The machine-wide folders are taken to lie under system, which is empty
// everywhere but in tests.
func Find(env Env, cwd, system string) (*Machine, error) {
	home := env.Get("HOME")
	if runtime.GOOS == "windows" {
		home = env.Get("USERPROFILE")
	}
	if !filepath.IsAbs(home) {
		return nil, show.Hint(errors.New("the home folder is not known"), "set HOME (USERPROFILE on Windows) to an absolute path")
	}
	home = filepath.Clean(home)
	org, managed := machineFolders(runtime.GOOS)
	if system != "" {
		org, managed = filepath.Join(system, "hookpin"), filepath.Join(system, "claude-code")
	}
	claudeConfig := env.folder("CLAUDE_CONFIG_DIR")
	m := &Machine{
		Env:        env,
		Home:       home,
		Start:      cmp.Or(env.folder("CLAUDE_PROJECT_DIR"), filepath.Clean(cwd)),
		ConfigDir:  filepath.Join(cmp.Or(env.folder("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "hookpin"),
		StateDir:   filepath.Join(cmp.Or(env.folder("XDG_STATE_HOME"), filepath.Join(home, ".local", "state")), "hookpin"),
		OrgDir:     org,
		ClaudeDir:  cmp.Or(claudeConfig, filepath.Join(home, ".claude")),
		ClaudeJSON: filepath.Join(cmp.Or(claudeConfig, home), ".claude.json"),
		ManagedDir: managed,
	}
	if !filepath.IsAbs(m.Start) {
		return nil, show.Hint(errors.New("the project folder is not known"), "set CLAUDE_PROJECT_DIR to an absolute path")
	}
	m.Root, m.GitRoot = findRoots(m.Start)
	m.ProjectDir = filepath.Join(m.Root, ".claude")
	return m, nil
}

// machineFolders are fixed: a variable such as ProgramFiles could be set by a project.
func machineFolders(goos string) (org, managed string) {
	switch goos {
	case "darwin":
		return "/Library/Application Support/hookpin", "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\hookpin`, `C:\Program Files\ClaudeCode`
	}
	return "/etc/hookpin", "/etc/claude-code"
}

// Frozen returns h reading the project's and the user's policy and pins from
// the copies that "hookpin run" made in dir. The root is frozen too, since
// adding or deleting a policy file would move it.
func (m *Machine) Frozen(dir string) *Machine {
	frozen := *m
	frozen.RunDir = dir
	if root, err := os.ReadFile(filepath.Join(dir, "root")); err == nil {
		frozen.Root = string(root)
	}
	frozen.ProjectDir = filepath.Join(dir, "project")
	frozen.ConfigDir = filepath.Join(dir, "user")
	return &frozen
}

// InRun returns h under the "hookpin run" whose folder is given, or else the one that started Claude Code, if one did,
// so that the project's own hooks and relays see what the run's see. The variable
// can only pick one of this user's runs in this project, which a project cannot make.
func (m *Machine) InRun(given string) *Machine {
	if given != "" {
		return m.Frozen(given)
	}
	name := m.Env.Get("HOOKPIN_RUN")
	dir := filepath.Join(m.StateDir, "runs", name)
	if name == "" || strings.Trim(name, "0123456789") != "" || !files.Exists(filepath.Join(dir, "root")) {
		return m
	}
	frozen := m.Frozen(dir)
	if inside, err := filepath.Rel(frozen.Root, m.Start); err != nil || !filepath.IsLocal(inside) {
		return m
	}
	return frozen
}

// Short returns path as people write it: from the project root, or from "~".
func (m *Machine) Short(path string) string {
	if rest, ok := strings.CutPrefix(path, m.Root+string(filepath.Separator)); ok {
		return filepath.ToSlash(rest)
	}
	if rest, ok := strings.CutPrefix(path, m.Home+string(filepath.Separator)); ok {
		return "~/" + filepath.ToSlash(rest)
	}
	return path
}
