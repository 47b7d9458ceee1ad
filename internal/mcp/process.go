package mcp

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

const (
	// inputGrace is how long a server gets to leave after its stdin is closed, before SIGTERM.
	inputGrace = 50 * time.Millisecond
	// stopGrace is how long a server gets to leave after SIGTERM, or to end its session.
	stopGrace = 500 * time.Millisecond
	// outputGrace is how long a server that has closed its stdout gets to exit, so that its status can be reported.
	outputGrace = 2 * time.Second
	// drainTime is how long to wait for more output from a server that has exited.
	drainTime = 200 * time.Millisecond
)

// A Process is the connection to a stdio server.
type Process struct {
	cmd    *exec.Cmd
	family *family
	exited chan struct{}

	stdin, stdout *os.File
	lines         LineReader
	mu            sync.Mutex // guards w
	w             *bufio.Writer
}

// An ExitError says that a stdio server has ended.
type ExitError struct{ State *os.ProcessState }

func (e *ExitError) Error() string { return "the server ended (" + e.State.String() + ")" }

func isExit(err error) bool {
	_, ok := errors.AsType[*ExitError](err)
	return ok
}

// Status returns the exit status as a shell reports it.
func (e *ExitError) Status() int {
	if status, ok := e.State.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		const killedBySignal = 128
		return killedBySignal + int(status.Signal())
	}
	return e.State.ExitCode()
}

func startProcess(e Endpoint, stderr io.Writer) (Conn, error) {
	program, err := lookPath(e)
	if err != nil {
		return nil, err
	}
	// The pipes are our own, since exec's would close on exit with output still unread.
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	stdout, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer theirOut.Close()
	cmd := &exec.Cmd{
		Path:      program,
		Args:      e.Command,
		Env:       append([]string{}, e.Env...), // never nil, which would pass on hookpin's own
		Dir:       e.Dir,
		Stdin:     theirIn,
		Stdout:    theirOut,
		Stderr:    stderr,
		WaitDelay: drainTime,
	}
	machine.KeepArguments(cmd)
	p := &Process{cmd: cmd, exited: make(chan struct{}), stdin: stdin, stdout: stdout, w: bufio.NewWriter(stdin)}
	p.family, err = startFamily(cmd)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the server could not be started: %w", err), stdin.Close(), stdout.Close())
	}
	p.lines = NewLineReader(output{p})
	go p.cleanUpOnExit()
	return p, nil
}

// cleanUpOnExit waits for the server to exit, ends what it has left running, and wakes a read that is waiting.
func (p *Process) cleanUpOnExit() {
	_ = p.cmd.Wait()
	p.family.kill()
	close(p.exited)
	_ = p.stdout.SetReadDeadline(time.Now().Add(drainTime))
}

// lookPath finds the program as the client would: on the server's PATH, not ours.
func lookPath(e Endpoint) (string, error) {
	if len(e.Command) == 0 {
		return "", errors.New("the server has no command")
	}
	name := e.Command[0]
	dirs := []string{""}
	hint := "check the path in the server's entry, and that the file may be run"
	if !strings.ContainsAny(name, "/"+string(filepath.Separator)) {
		dirs = filepath.SplitList(machine.Env(e.Env).Get("PATH"))
		hint = "install it, or put its folder on PATH"
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(e.Dir, path))
		}
		if program, err := exec.LookPath(path); err == nil {
			return program, nil
		}
	}
	if len(e.Command) == 1 && strings.Contains(name, " ") {
		// The rest of the line could hold a secret.
		name, _, _ = strings.Cut(name, " ")
		name += " …"
		hint = `"command" is only the program: if the rest are its arguments, move them to "args"`
	}
	return "", show.Hint(fmt.Errorf("the program %q was not found", name), hint)
}

// output reads a server's stdout, which a daemon that left the family may hold open for ever.
type output struct{ *Process }

func (o output) Read(b []byte) (int, error) {
	if o.hasExited() {
		_ = o.stdout.SetReadDeadline(time.Now().Add(drainTime))
	}
	return o.stdout.Read(b)
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// awaitExit returns when the server has exited, or after d.
func (p *Process) awaitExit(d time.Duration) {
	select {
	case <-p.exited:
	case <-time.After(d):
	}
}

// Send writes m to the server's stdin.
func (p *Process) Send(m Message) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return WriteLine(p.w, m.Raw)
}

// Receive returns the next line of the server's stdout, and at last an [*ExitError].
func (p *Process) Receive() (string, error) {
	line, err := p.lines.Next()
	if err == nil || errors.Is(err, errTooLarge) {
		return line, err
	}
	p.awaitExit(outputGrace)
	if !p.hasExited() {
		return "", errors.New("the server closed its standard output")
	}
	return "", &ExitError{p.cmd.ProcessState}
}

// CloseInput tells the server that nothing more will be sent.
func (p *Process) CloseInput() {
	p.family.noteStrays()
	_ = p.stdin.Close()
}

// Signal passes a signal to the server.
func (p *Process) Signal(sig os.Signal) {
	p.family.noteStrays()
	_ = p.cmd.Process.Signal(sig)
}

// Stop ends the server and all that it started, leaving its last output to be received.
func (p *Process) Stop() {
	p.CloseInput()
	p.awaitExit(inputGrace)
	if !p.hasExited() {
		p.family.terminate()
		p.awaitExit(stopGrace)
	}
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// Close is Stop, after which nothing is received.
func (p *Process) Close() {
	p.Stop()
	_ = p.stdout.Close()
}
