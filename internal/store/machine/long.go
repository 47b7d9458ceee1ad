package machine

import (
	"path/filepath"
	"strings"
)

// Long undoes Short.
func (m *Machine) Long(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(m.Home, rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(m.Root, path)
}
