package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Lock waits for an exclusive lock on the owner-only file at path. The system
// releases the lock if the process dies.
func Lock(path string) (unlock func(), err error) {
	lock := flock.New(path, flock.SetPermissions(0o600))
	if err = lock.Lock(); errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = lock.Lock()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("locking: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}
