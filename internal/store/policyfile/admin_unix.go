//go:build unix

package policyfile

import (
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// adminOnly reports whether only root can change path. Of a folder further
// above, it is enough that only root can remove what root put there.
func adminOnly(path string, above bool) (bool, error) {
	info, err := os.Stat(path)
	if err != nil {
		return false, err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || stat.Uid != 0 {
		return false, nil
	}
	const macOSAdmins = 80
	others := fs.FileMode(0o022)
	if runtime.GOOS == "darwin" && stat.Gid == macOSAdmins {
		others = 0o002
	}
	return info.Mode()&others == 0 || above && info.Mode()&fs.ModeSticky != 0, nil
}
