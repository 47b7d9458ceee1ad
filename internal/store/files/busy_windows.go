package files

import (
	"errors"
	"math/rand/v2"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// Windows refuses to replace a file that another process has open, and to open one that is being replaced.
// Other hooks, editors and virus scanners hold a file only for a moment, so these functions wait for them.

const (
	busyWait = 2 * time.Second
	// A file that is being replaced and one that may never be opened give the same error.
	deniedWait = 100 * time.Millisecond
	maxPause   = 10 * time.Millisecond
)

func openFile(path string, flag int) (f *os.File, err error) {
	err = whileBusy(deniedWait, func() error {
		f, err = os.OpenFile(path, flag, privateFile)
		return err
	})
	return f, err
}

func rename(from, to string) error {
	return whileBusy(busyWait, func() error { return os.Rename(from, to) })
}

// whileBusy repeats try while the file is in use, for busyWait, or while access is denied, for ifDenied.
func whileBusy(ifDenied time.Duration, try func() error) error {
	start := time.Now()
	for {
		err := try()
		isInUse := errors.Is(err, windows.ERROR_SHARING_VIOLATION) && time.Since(start) < busyWait
		isDenied := errors.Is(err, windows.ERROR_ACCESS_DENIED) && time.Since(start) < ifDenied
		if !isInUse && !isDenied {
			return err
		}
		time.Sleep(rand.N(maxPause)) //nolint:gosec // It only keeps two waiting processes out of step.
	}
}
