package policyfile

import (
	"errors"
	"fmt"
	"path/filepath"
)

var errNotAdminOnly = errors.New("it is refused, since not only an administrator can change it")

// checkAdminOnly checks a file and each folder above it, as named and with links resolved.
func checkAdminOnly(path string) error {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	if err := checkUpwards(path); err != nil {
		return err
	}
	return checkUpwards(resolved)
}

// checkUpwards checks a file and each folder above it but the top one.
//
// Others must not be able to add to the file's own folder. They may add to one
// further up, such as /tmp, as long as they cannot remove what is there.
func checkUpwards(file string) error {
	ownFolder := filepath.Dir(file)
	for path := file; path != filepath.Dir(path); path = filepath.Dir(path) {
		othersMayAdd := path != file && path != ownFolder
		ok, err := adminOnly(path, othersMayAdd)
		if err != nil {
			return err
		}
		if !ok {
			return fmt.Errorf("%w: others can write to %s", errNotAdminOnly, path)
		}
	}
	return nil
}
