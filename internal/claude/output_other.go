//go:build !darwin

package claude

import (
	"fmt"
	"os"
)

// namesOf returns an open file's path, and a name that opens it again, also in a sandbox that hides that path.
// Without /proc the path is empty.
func namesOf(f *os.File) (path, openAs string) {
	openAs = fmt.Sprintf("/proc/self/fd/%d", f.Fd())
	path, _ = os.Readlink(openAs)
	return path, openAs
}
