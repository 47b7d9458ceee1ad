//go:build unix

package machine

import (
	"context"
	"os/exec"
)

// ShellCommand returns the command that gives a script to the system's shell.
func ShellCommand(ctx context.Context, script string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", script)
}

// KeepArguments has work to do only on Windows.
func KeepArguments(*exec.Cmd) {}
