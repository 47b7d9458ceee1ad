package machine

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Env is an environment, as NAME=value strings. The last of a name counts.
type Env []string

// Lookup returns a variable's value and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	for _, entry := range slices.Backward(e) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// Get returns a variable's value, which is empty if it is not set.
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// folder returns a variable's value if that is an absolute path.
func (e Env) folder(name string) string {
	if path := e.Get(name); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return ""
}
