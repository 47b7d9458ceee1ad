//go:build unix

package relay

import (
	"io/fs"
	"os"
	"os/signal"
	"syscall"
)

// Parent returns the client that started this process.
func Parent() Client {
	passedOn := []os.Signal{
		os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2,
	}
	signals := make(chan os.Signal, len(passedOn))
	signal.Notify(signals, passedOn...)
	return Client{In: pollableStdin(), Out: os.Stdout, Err: os.Stderr, Signals: signals}
}

// pollableStdin keeps a waiting read from holding a thread, which can delay the
// other direction by milliseconds. A terminal, or a socket that is also the
// output, is shared and stays as it is.
func pollableStdin() *os.File {
	in, err := os.Stdin.Stat()
	if err != nil {
		return os.Stdin
	}
	out, _ := os.Stdout.Stat()
	isPipeOrSocket := in.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0
	if !isPipeOrSocket || os.SameFile(in, out) {
		return os.Stdin
	}
	if err := syscall.SetNonblock(syscall.Stdin, true); err != nil {
		return os.Stdin
	}
	return os.NewFile(uintptr(syscall.Stdin), "stdin")
}
