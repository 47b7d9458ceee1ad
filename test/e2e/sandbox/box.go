//go:build linux

package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	systemPath = "/usr/local/bin:/usr/bin:/bin"
	nobody     = 65534 // the id of the unprivileged user and group
	// commandLimit only ends a command that hangs.
	commandLimit = 5 * time.Minute
)

// T is the part of testing.TB that a Box uses.
type T interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
	Skip(args ...any)
}

// A Box is one person's machine: a home folder with a git repository in it,
// and a Model for Claude Code to talk to. A path given to its methods may be
// absolute, start with "~/", or be relative to Project.
type Box struct {
	Home    string
	Project string   // has a space in it, as many real ones do
	Bin     string   // first on PATH; removing a program from it uninstalls that program
	Dir     string   // where commands start; Project at first
	Env     []string // the commands' whole environment; append to it
	*Model

	t   T
	ctx context.Context
}

// New returns a fresh Box, which is removed when the test ends.
func New(t T) *Box {
	t.Helper()
	if !Inside() {
		t.Fatalf("sandbox.New needs sandbox.Main")
	}
	ctx, cancel := context.WithCancel(context.Background())
	b := &Box{Model: new(Model), t: t, ctx: ctx}
	dir, err := os.MkdirTemp(root, "box")
	b.check(err)
	api := httptest.NewServer(b.Model)
	t.Cleanup(func() {
		cancel()
		api.Close()
		_ = os.RemoveAll(dir)
	})
	b.Home = dir + "/home"
	b.Bin = dir + "/bin"
	b.Project = b.Home + "/my project"
	b.Dir = b.Project
	temp := dir + "/tmp"
	b.check(errors.Join(os.MkdirAll(b.Project, 0o755), os.Mkdir(b.Bin, 0o755), os.Mkdir(temp, 0o755)))
	programs, err := os.ReadDir(BinDir)
	b.check(err)
	for _, program := range programs {
		b.check(os.Symlink(filepath.Join(BinDir, program.Name()), filepath.Join(b.Bin, program.Name())))
	}
	b.Env = []string{
		"HOME=" + b.Home,
		"PATH=" + b.Bin + ":" + npmDir + "/node_modules/.bin:" + systemPath,
		"SHELL=/bin/bash",
		"TMPDIR=" + temp,
		"CLAUDE_CODE_TMPDIR=" + temp,
		"XDG_RUNTIME_DIR=" + temp,
		"ANTHROPIC_API_KEY=dummy",
		"ANTHROPIC_BASE_URL=" + api.URL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"ENABLE_TOOL_SEARCH=false", // every definition is in the first request
	}
	b.Write("~/.gitconfig", "[user]\nname = Pat\nemail = pat@example.com\n[init]\ndefaultBranch = main\n")
	b.Must("git", "init", "--quiet")
	return b
}

func (b *Box) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("%v", err)
	}
}

// Path returns the absolute form of path.
func (b *Box) Path(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(b.Home, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(b.Project, path)
}

// Write writes a file and its folders. Content that starts with "#!" is executable.
func (b *Box) Write(path, content string) {
	b.t.Helper()
	mode := fs.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	b.check(os.MkdirAll(filepath.Dir(b.Path(path)), 0o755))
	b.check(os.WriteFile(b.Path(path), []byte(content), mode))
}

// WriteEtc writes a file that root owns, such as "hookpin/hookpin.toml", under
// the scratch /etc. All boxes see it until the test ends, so that test must not be parallel.
func (b *Box) WriteEtc(path, content string) {
	b.t.Helper()
	if !startedByRoot() {
		b.t.Skip("only root can make a file that root owns")
	}
	path = filepath.Join("/etc", path)
	b.Write(path, content)
	b.t.Cleanup(func() { b.Remove(path) })
}

// Read returns a file's content.
func (b *Box) Read(path string) string {
	b.t.Helper()
	data, err := os.ReadFile(b.Path(path))
	b.check(err)
	return string(data)
}

// Exists reports whether there is a file or folder at path.
func (b *Box) Exists(path string) bool {
	_, err := os.Lstat(b.Path(path))
	return err == nil
}

// Remove removes a file or folder.
func (b *Box) Remove(path string) {
	b.t.Helper()
	b.check(os.RemoveAll(b.Path(path)))
}

// Command prepares a program from the Box's PATH. It is killed when the test ends.
func (b *Box) Command(argv ...string) *exec.Cmd {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, commandLimit)
	b.t.Cleanup(cancel)
	// env looks the program up on the Box's PATH, and becomes it.
	cmd := exec.CommandContext(ctx, "/usr/bin/env", argv...)
	cmd.Dir = b.Dir
	cmd.Env = b.Env
	cmd.WaitDelay = 5 * time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// Claude Code does not accept bypassPermissions from root.
	if startedByRoot() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		b.handOver()
	} else {
		mapUser(cmd.SysProcAttr, nobody)
	}
	return cmd
}

// handOver gives the files that the test has written to the unprivileged user.
func (b *Box) handOver() {
	_ = filepath.WalkDir(filepath.Dir(b.Home), func(path string, _ fs.DirEntry, _ error) error {
		_ = os.Lchown(path, nobody, nobody) // A running client's files come and go.
		return nil
	})
}

// A Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Run runs a command to its end.
func (b *Box) Run(argv ...string) Result {
	b.t.Helper()
	var stdout, stderr strings.Builder
	cmd := b.Command(argv...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	if cmd.ProcessState == nil {
		b.check(err) // It could not be started.
	}
	return Result{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// Must runs a command that has to succeed, and returns its output.
func (b *Box) Must(argv ...string) string {
	b.t.Helper()
	result := b.Run(argv...)
	if result.Code != 0 {
		b.t.Fatalf("%q exited with %d:\n%s%s", argv, result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// Running returns the command lines that hold text, among the processes that have this Box's HOME.
func (b *Box) Running(text string) []string {
	var found []string
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		env, _ := os.ReadFile(process + "/environ")
		argv, _ := os.ReadFile(process + "/cmdline")
		line := strings.ReplaceAll(string(argv), "\x00", " ")
		if strings.Contains(string(env), "HOME="+b.Home+"\x00") && strings.Contains(line, text) {
			found = append(found, line)
		}
	}
	return found
}
