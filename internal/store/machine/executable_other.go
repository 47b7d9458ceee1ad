//go:build !darwin && !windows

package machine

import (
	"os"
	"strconv"
	"strings"
)

// Executable returns a path that runs the client's program, and the name of that file, which is "" if not known.
// The path still leads to the running version after an upgrade has replaced the file.
func (c Client) Executable() (path, name string) {
	path = "/proc/" + strconv.Itoa(c.PID) + "/exe"
	name, _ = os.Readlink(path)
	return path, strings.TrimSuffix(name, " (deleted)")
}
