package ci

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"hookpin/internal/mcp"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// stopSignals are those that a job's runner or a terminal sends to end it.
func stopSignals() []os.Signal {
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}
}

// runAgent runs argv on this process's stdio, and returns its exit status.
func (j *job) runAgent(argv []string) (int, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if j.agent.initialization == nil {
		cmd.Stdin = os.Stdin
		return j.runProcess(cmd)
	}

	stdin, err := j.agentsStdin()
	if err != nil {
		return 0, err
	}
	// With a reader in cmd.Stdin, the run would outlast the agent until the SDK closed its end.
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	go func() {
		_, _ = io.Copy(pipe, stdin) // it fails only once the agent or the SDK has left
		_ = pipe.Close()
	}()
	return j.runProcess(cmd)
}

// runProcess runs cmd, passes signals on to it, and returns its exit status as a shell reports it.
func (j *job) runProcess(cmd *exec.Cmd) (int, error) {
	machine.KeepArguments(cmd)
	if err := cmd.Start(); err != nil {
		err = fmt.Errorf("the agent could not be started: %w", err)
		return 0, show.Hint(err, "install Claude Code, or give its path after --")
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case signal := <-j.signals:
			// On Windows this fails, but there the console tells the agent itself.
			_ = cmd.Process.Signal(signal)
		case err := <-ended:
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				return (&mcp.ExitError{State: exit.ProcessState}).Status(), nil
			}
			return 0, err
		}
	}
}
