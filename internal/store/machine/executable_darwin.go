package machine

import (
	"path/filepath"
)

// Executable returns a path that runs the client's program, and the name of that file. Both are "" if not known.
func (c Client) Executable() (path, name string) {
	path, _, _ = c.readStart()
	if !filepath.IsAbs(path) {
		return "", ""
	}
	return path, path
}
