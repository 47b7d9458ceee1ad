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
	for _, name := range []string{path, resolved} {
		for depth := 0; name != filepath.Dir(name); name, depth = filepath.Dir(name), depth+1 {
			if ok, err := adminOnly(name, depth > 1); err != nil {
				return err
			} else if !ok {
				return fmt.Errorf("%w: others can write to %s", errNotAdminOnly, name)
			}
		}
	}
	return nil
}
