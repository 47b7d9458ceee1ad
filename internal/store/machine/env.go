package machine

import (
	"path/filepath"

	"hookpin/internal/parse/environ"
)

// Env is an environment, as NAME=value strings. If a name occurs twice, the later value counts.
type Env []string

// Lookup returns a variable's value and whether it is set.
func (e Env) Lookup(name string) (string, bool) { return environ.Lookup(e, name) }

// Get returns a variable's value, which is empty if it is not set.
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// folder returns a variable's value if that is an absolute path, and "" otherwise.
func (e Env) folder(name string) string {
	if path := e.Get(name); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return ""
}
