package ci

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"hookpin/internal/mcp"
	"hookpin/internal/show"
)

// stopSignals are those that a job's runner or a terminal sends to end it.
func stopSignals() []os.Signal {
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}
}

// runAgent runs argv on this process's stdio.
func (j *job) runAgent(argv []string) (int, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return j.wait(cmd)
}

// wait runs cmd, passes signals on to it, and returns its exit status as a shell reports it.
func (j *job) wait(cmd *exec.Cmd) (int, error) {
	if err := cmd.Start(); err != nil {
		return 0, show.Hint(fmt.Errorf("the agent could not be started: %w", err), "install Claude Code, or give its path after --")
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
