package claude

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

// A Program is a Claude Code that hookpin can put questions to. The zero Program answers none.
type Program struct {
	Path string
	// Search is the PATH that it runs with, since a package manager's wrapper needs one.
	Search string
}

// ErrNoProgram is the answer of the zero Program.
var ErrNoProgram = errors.New(`there is no "claude" on PATH, outside the project`)

// FindProgram returns the "claude" on PATH, leaving out whatever the project may have put there.
func (s Settings) FindProgram(m *machine.Machine) Program {
	if s.projectSetPath(m) {
		return Program{}
	}
	dirs := slices.DeleteFunc(filepath.SplitList(m.Env.Get("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || m.LeadsIntoProject(dir)
	})
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, "claude")); err == nil && !m.LeadsIntoProject(path) {
			return Program{Path: path, Search: strings.Join(dirs, string(filepath.ListSeparator))}
		}
	}
	return Program{}
}

// ProgramOfHook returns the client that runs this hook, or else the one on PATH.
func (s Settings) ProgramOfHook(m *machine.Machine) Program {
	if client := m.Client(); client.Announced { // the client sets that variable last, so a project cannot
		path, name := client.Executable()
		// The native installer names each binary for its version.
		isVersioned := strings.HasSuffix(filepath.ToSlash(filepath.Dir(name)), "/claude/versions")
		if isVersioned || IsProgramName(name) {
			return Program{Path: path}
		}
	}
	return s.FindProgram(m)
}

// IsProgramName reports whether a path ends in the name of Claude Code's program.
func IsProgramName(path string) bool {
	return slices.Contains([]string{"claude", "claude.exe", "claude.cmd"}, strings.ToLower(filepath.Base(path)))
}

// projectSetPath reports whether this process may have its PATH from the project's settings.
func (s Settings) projectSetPath(m *machine.Machine) bool {
	underClient := m.Env.Get("CLAUDECODE") != "" || m.Client().Announced
	for _, file := range s.All() {
		if !OfProject(file.Source) {
			continue
		}
		for name, value := range members(file.Get("env")) {
			mayBeInForce := underClient || value.Str == m.Env.Get("PATH")
			if strings.EqualFold(name.Str, "PATH") && mayBeInForce {
				return true
			}
		}
	}
	return false
}

// offline returns the variables under which the client connects to nothing. With a real key or login it would
// fetch the organisation's settings, or renew a token, even when told to leave out what is not essential.
func offline() map[string]string {
	return map[string]string{
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
		"CLAUDE_CODE_ENABLE_TELEMETRY":             "0",
		"CLAUDE_CODE_USE_BEDROCK":                  "0",
		"CLAUDE_CODE_USE_VERTEX":                   "0",
		"CLAUDE_CODE_USE_FOUNDRY":                  "0",
		"CLAUDE_CODE_OAUTH_TOKEN":                  "none",
		"ANTHROPIC_API_KEY":                        "none",
		"ANTHROPIC_BASE_URL":                       "about:blank",
	}
}

// run runs the program in dir, offline, and returns what it printed.
func (p Program) run(ctx context.Context, dir string, env machine.Env, args ...string) (string, error) {
	if p.Path == "" {
		return "", ErrNoProgram
	}
	cmd := exec.CommandContext(ctx, p.Path, args...)
	machine.KeepArguments(cmd)
	cmd.Dir = dir
	cmd.Env = slices.Clone(env)
	for name, value := range offline() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	// An interrupt lets the client end the hooks that it started. After WaitDelay it is killed.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if ctx.Err() != nil {
		return "", fmt.Errorf("%s %s did not end in time", p.Path, args[0])
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		message, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		return "", fmt.Errorf("%s %s ended with %w: %.300s", p.Path, args[0], err, message)
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil // it has ended well, and only something that it started still has its output open
	}
	return string(output), err
}

// runAlone runs the program in a new folder that holds only the given project settings, with a configuration
// folder of its own. It passes on no variable but those with which a wrapper finds its program.
func (p Program) runAlone(ctx context.Context, m *machine.Machine, settings string, args ...string) (string, error) {
	if p.Path == "" {
		return "", ErrNoProgram
	}
	scratch, err := os.MkdirTemp("", "hookpin-trial-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	err = errors.Join(
		files.WritePrivate(filepath.Join(scratch, trialFile), []byte(settings)),
		// Otherwise the client would also load the local settings of a repository around the temp folder.
		os.Mkdir(filepath.Join(scratch, trialProject, ".git"), 0o700),
	)
	if err != nil {
		return "", err
	}
	env := machine.Env{"PATH=" + p.Search, "CLAUDE_CONFIG_DIR=" + scratch, "npm_config_cache=" + scratch}
	for _, name := range []string{"HOME", "USERPROFILE", "SystemRoot"} {
		env = append(env, name+"="+m.Env.Get(name))
	}
	return p.run(ctx, filepath.Join(scratch, trialProject), env, args...)
}

// Version returns the first word that "claude --version" prints.
func (p Program) Version(ctx context.Context, m *machine.Machine) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, AskTimeout)
	defer cancel()
	output, err := p.runAlone(ctx, m, "", "--version")
	version, _, _ := strings.Cut(strings.TrimSpace(output), " ")
	return version, err
}
