//go:build unix

package relay

import (
	"os"
	"syscall"
)

// Signals returns the signals that are passed to the server.
func Signals() []os.Signal {
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}
}
