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
	lock := flock.New(path, flock.SetPermissions(privateFile))
	err = lock.Lock()
	if errors.Is(err, fs.ErrNotExist) { // its folder is missing
		err = os.MkdirAll(filepath.Dir(path), privateFolder)
		if err == nil {
			err = lock.Lock()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("locking: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}
