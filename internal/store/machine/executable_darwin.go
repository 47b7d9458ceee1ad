package machine

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Executable returns a path that runs the client's program, and the name of that file. Both are "" if not known.
func (c Client) Executable() (path, name string) {
	const countSize = 4 // the path follows the number of words
	answer, err := unix.SysctlRaw("kern.procargs2", c.PID)
	if err != nil || len(answer) < countSize {
		return "", ""
	}
	path, _, _ = strings.Cut(string(answer[countSize:]), "\x00")
	if !filepath.IsAbs(path) {
		return "", ""
	}
	return path, path
}
