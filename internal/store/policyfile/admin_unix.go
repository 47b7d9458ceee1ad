//go:build unix

package policyfile

import (
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

const (
	rootUser        = 0
	macOSAdminGroup = 80

	groupWrite fs.FileMode = 0o020
	worldWrite fs.FileMode = 0o002
)

// adminOnly reports whether only root can change path. If othersMayAdd,
// it is enough that only root can remove what root put in that folder.
func adminOnly(path string, othersMayAdd bool) (bool, error) {
	info, err := os.Stat(path)
	if err != nil {
		return false, err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && rootOnly(stat, info.Mode(), othersMayAdd), nil
}

// rootOnly is adminOnly for a file's owners and mode.
func rootOnly(stat *syscall.Stat_t, mode fs.FileMode, othersMayAdd bool) bool {
	if stat.Uid != rootUser {
		return false
	}
	if othersMayAdd && mode&fs.ModeSticky != 0 {
		return true
	}
	if mode&worldWrite != 0 {
		return false
	}
	groupIsAdmins := runtime.GOOS == "darwin" && stat.Gid == macOSAdminGroup
	return mode&groupWrite == 0 || groupIsAdmins
}
