package relay

import (
	"os"
	"syscall"
)

// Signals returns the signals that end the relay. Windows cannot pass them to the server.
func Signals() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }
